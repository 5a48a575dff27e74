package claude

import (
	"context"
	"fmt"

	"github.com/go-json-experiment/json/jsontext"

	"proceed-mcp/wire/agent"
)

// reply leaves out unused members, since hosts refuse ones that they do not expect.
type reply struct {
	Continue   *bool  `json:"continue,omitzero"`
	StopReason string `json:"stopReason,omitzero"`
	Specific   struct {
		Event    string `json:"hookEventName"`
		Decision struct {
			Behavior  agent.Decision `json:"behavior"`
			Message   string         `json:"message,omitzero"`
			Input     jsontext.Value `json:"updatedInput,omitzero"`
			Interrupt bool           `json:"interrupt,omitzero"`
		} `json:"decision,omitzero"`
		Permission agent.Decision `json:"permissionDecision,omitzero"`
		Reason     string         `json:"permissionDecisionReason,omitzero"`
		Input      jsontext.Value `json:"updatedInput,omitzero"`
		Context    string         `json:"additionalContext,omitzero"`
		Retry      bool           `json:"retry,omitzero"`
	} `json:"hookSpecificOutput"`
}

func (Agent) Reply(e *agent.Event, v agent.Verdict) jsontext.Value {
	var r reply
	s := &r.Specific
	switch {
	case v.Decision == agent.Abstain && v.Message == "", e.Kind == agent.CallDenied && v.Decision != agent.Allow:
		return nil
	case e.Kind == agent.CallDenied:
		s.Event, s.Retry = permissionDenied, true
	case e.Kind == agent.AtPrompt:
		s.Event = permissionRequest
		s.Decision.Behavior, s.Decision.Message = v.Decision, v.Reason
		s.Decision.Input, s.Decision.Interrupt = v.Input, v.Stop
	default:
		// An unknown event gets this form too, since a PreToolUse hook that says nothing lets the tool run.
		s.Event, s.Permission, s.Reason, s.Input = preToolUse, v.Decision, v.Reason, v.Input
		if v.Message != "" {
			s.Context = agent.MessagePreface + v.Message
		}
		if v.Stop {
			r.Continue, r.StopReason = new(false), agent.StoppedNotice
		}
	}
	return agent.Encode(r)
}

// Turn leaves the desk free: the hook runs in the background, and its exit code wakes the agent.
// The model gets the text as a hook's, so the text says where it comes from.
func (Agent) Turn(e *agent.Event, s agent.Streams) agent.Turn {
	if !e.AwaitsReply {
		return agent.Turn{Deliver: func(_ context.Context, text string) error {
			var r reply
			r.Specific.Event, r.Specific.Context = e.Name, agent.MessagePreface+text
			return agent.PrintLine(s.Out, agent.Encode(r))
		}}
	}
	const preface = "This is no error. The user set up proceed-mcp to send them your last message while they are " +
		"away, and to pass on their reply as your next instruction. It grants no permission.\n\n"
	wake := func(_ context.Context, text string) error {
		_, err := fmt.Fprintln(s.Err, preface+text)
		return err
	}
	return agent.Turn{Message: e.LongText("last_assistant_message"), Wakes: true, Deliver: wake}
}
