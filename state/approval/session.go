package approval

import "cmp"

// Session is one run of an agent, or one gate process. All of it is the caller's own claim.
type Session struct {
	Agent   string `json:"agent,omitzero"`
	ID      string `json:"id,omitzero"`
	Project string `json:"project,omitzero"`
}

// Validate bounds the texts.
func (s Session) Validate() error {
	const maxID, maxPath = 256, 4096
	return cmp.Or(
		validateText("the agent's name", s.Agent, 0, MaxLabel),
		validateText("the session's id", s.ID, 0, maxID),
		validateText("the project's path", s.Project, 0, maxPath),
	)
}

// SessionState is what an agent is doing.
type SessionState string

// The states. Waiting means that a question of the session is open.
const (
	Working  SessionState = "working"
	Waiting  SessionState = "waiting"
	Finished SessionState = "finished"
)

// SessionStatus is how one session stands.
type SessionStatus struct {
	Session
	Owner string       `json:"owner_id"`
	State SessionState `json:"state"`
	Since Instant      `json:"since"`
	// TakesReply says that a reply to the finished turn would reach the agent.
	TakesReply bool `json:"takes_reply,omitzero"`
}
