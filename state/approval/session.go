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

	SessionBlocked SessionState = "blocked" // at a prompt that only the desk can answer
	SessionStopped SessionState = "stopped" // from a chat
	SessionFailed  SessionState = "failed"  // its turn died of an error
	SessionGone    SessionState = "gone"    // its process ended in the middle of a turn
)

// MidTurn reports whether the session may yet make a tool call without a new instruction.
func (s SessionState) MidTurn() bool { return s == Working || s == Waiting || s == SessionBlocked }

// SessionStatus is how one session stands. Its texts are masked.
type SessionStatus struct {
	Session
	Key   ID           `json:"-"`
	Owner string       `json:"owner_id"`
	State SessionState `json:"state"`
	Since Instant      `json:"since"`
	// TakesReply says that a reply to the finished turn would reach the agent.
	TakesReply bool `json:"takes_reply,omitzero"`

	Branch string `json:"branch,omitzero"`
	// Task is the start of the last prompt, Step the latest tool call, and Cause why it failed or is blocked.
	Task            string `json:"task,omitzero"`
	Step            string `json:"step,omitzero"`
	Cause           string `json:"cause,omitzero"`
	Stopping        bool   `json:"stopping,omitzero"`
	WaitingMessages int    `json:"waiting_messages,omitzero"`
}
