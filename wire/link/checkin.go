package link

import (
	"context"

	"proceed-mcp/state/approval"
)

// Pickup asks what the person has ordered for a session.
type Pickup struct {
	Session approval.Session `json:"session"`
	// Messages says that the caller can pass text to the model now.
	Messages bool `json:"messages,omitzero"`
	// Fingerprint names the tool call that is about to run, if one is.
	Fingerprint string `json:"fingerprint,omitzero"`

	// Token names this pickup. One that repeats it gets the same messages again, so a lost reply loses none.
	Token string `json:"token"`
	// PromptAgeMillis is the time since the session's last prompt, if that is known. The broker may have missed it.
	PromptAgeMillis int64 `json:"prompt_age_ms,omitzero"`
}

// Orders are what the person wants of a session.
type Orders struct {
	// Stop means that no tool call may run, and that the turn is to end.
	Stop bool `json:"stop,omitzero"`
	// Messages are for the model, oldest first.
	Messages []string `json:"messages,omitempty"`
	// Approved lets this one call run, which the agent's classifier had denied.
	Approved bool `json:"approved,omitzero"`
}

// Collect takes a session's orders. Hooks use package checkin, which calls this only when there may be some.
func (c *Client) Collect(ctx context.Context, pickup Pickup) (Orders, error) {
	reply, err := c.call(ctx, Call{Op: OpCollect, Pickup: &pickup})
	return reply.Orders, err
}

// SavedRules is the broker's rules file.
type SavedRules struct {
	// Text holds the last good rules. It is left out if the caller has that version.
	Text []byte `json:"text,omitempty"`
	// Error says what is wrong with the file now, if anything.
	Error string `json:"error,omitzero"`
}

// Rules fetches the broker's rules, unless they have this version.
func (c *Client) Rules(ctx context.Context, version string) (SavedRules, error) {
	reply, err := c.call(ctx, Call{Op: OpRules, RulesVersion: version})
	return reply.Rules, err
}
