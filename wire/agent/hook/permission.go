package hook

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"proceed-mcp/state/approval"
	"proceed-mcp/state/policy"
	"proceed-mcp/wire/agent"
	"proceed-mcp/wire/link"
)

// denialWait is how long an agent waits for an answer about a denied call. The card stays open for longer.
const denialWait = 2 * time.Minute

func (t *toolCall) askPermission(ctx context.Context) (agent.Verdict, error) {
	t.outlastOpenPrompt()
	var view approval.View
	err := t.wait(ctx, t.event, func(ctx context.Context, broker Broker) (err error) {
		view, err = broker.Ask(ctx, t.prompt(t.question()))
		return err
	})
	unasked := view.DecidedBy != nil &&
		slices.Contains([]approval.Decider{approval.ByGrant, approval.ByRule}, *view.DecidedBy)
	if err == nil && view.Resolution == approval.Approved && !unasked {
		t.keepAgain(ctx)
	}
	_, isPlan := t.act.(agent.Plan)
	switch {
	case err != nil:
		return agent.Verdict{}, err
	case view.NeverArrived() && t.deskMayAnswer():
		return agent.Verdict{}, view.DeliveryError
	case view.Resolution != approval.Approved:
		return t.notApproved(view, view.Reason()), nil
	case t.call.GuardOnly && len(view.Grants) > 0:
		// The grant is for a sensitive act. The rest of the call is still for the agent's own prompts.
		return agent.Verdict{}, nil
	case isPlan:
		return agent.Verdict{Decision: agent.Allow, Input: t.event.Input}, nil
	case t.event.Reviewed && unasked:
		return agent.Verdict{}, nil // Allow would skip the host's own review, which only the person may overrule.
	default:
		return agent.Verdict{Decision: agent.Allow}, nil
	}
}

// askAboutDenial offers the person a call that the host's classifier has refused.
func (t *toolCall) askAboutDenial(ctx context.Context) (agent.Verdict, error) {
	prompt := t.prompt(t.question())
	prompt.Desk, prompt.LifetimeMillis = link.DeskDenied, approval.RetryWindow.Milliseconds()
	prompt.Call.Fingerprints = []string{t.retryFingerprint()}
	if latest := time.Now().Add(denialWait - Overrun); latest.Before(t.Deadline) {
		t.Deadline = latest
	}
	var view approval.View
	err := t.wait(ctx, t.event, func(ctx context.Context, broker Broker) (err error) {
		view, err = broker.Ask(ctx, prompt)
		return err
	})
	switch {
	case errors.Is(err, errOverdue):
		return agent.Verdict{}, nil
	case err != nil || view.Resolution != approval.Approved:
		return agent.Verdict{}, err
	default:
		return agent.Verdict{Decision: agent.Allow}, nil
	}
}

// outlastOpenPrompt keeps a card answerable while its prompt is open, unless the entry asks for less than an hour.
// A host that gives up on the hook sooner only leaves that prompt to the desk.
func (t *toolCall) outlastOpenPrompt() {
	if left := time.Until(t.Deadline); t.promptStaysOpen() && left > time.Hour-time.Minute {
		t.Deadline = time.Now().Add(max(left, agent.OpenPromptLifetime))
	}
}

// promptsBeside reports whether the guard can leave the question to the host's prompt, whose hook then asks again.
// That hook would not know of broken rules or a failed snapshot.
func (t *toolCall) promptsBeside() bool {
	return t.event.PromptsBeside && t.deskMayAnswer() && !t.call.RulesUnreadable && t.call.Facts.NoSnapshot == ""
}

func (t *toolCall) askAtDesk(because string) agent.Verdict {
	reason := "proceed-mcp wants your approval (" + t.whyAsked() + ")" + because + "."
	return agent.Verdict{Decision: agent.AskAtDesk, Reason: reason}
}

// notApproved leaves a prompt that is open at the desk as it is, unless somebody refused.
func (t *toolCall) notApproved(view approval.View, reason string) agent.Verdict {
	if view.Cause == approval.Stopped {
		return stopped()
	}
	if t.promptStaysOpen() && view.Resolution != approval.Rejected && view.Resolution != approval.Responded {
		return agent.Verdict{}
	}
	return agent.Verdict{Decision: agent.Deny, Reason: reason}
}

func (t *toolCall) promptStaysOpen() bool { return t.event.PromptOpen && t.deskMayAnswer() }

// deskMayAnswer reports whether the host can prompt for this call, and its prompt would be enough.
func (t *toolCall) deskMayAnswer() bool {
	if a := t.assessment; a != nil && (a.Verdict == policy.Deny || a.NeedsOthers()) {
		return false
	}
	_, isChoices := t.act.(agent.Choices)
	if t.event.Kind == agent.AtPrompt || isChoices {
		return true
	}
	// The hook must request the prompt. With nobody at the desk, Gemini CLI would wait on it for ever.
	return t.selective() && t.assessment != nil && t.event.PromptsOnRequest && !t.event.Unattended()
}

// withoutAnswer is the verdict when nobody could be asked.
func (t *toolCall) withoutAnswer(cause error) agent.Verdict {
	switch {
	case t.assessment != nil && t.assessment.Verdict == policy.Deny:
		return t.ruleDenial()
	case !t.deskMayAnswer():
		return refusal(cause)
	case t.event.Kind == agent.BeforeTool && t.selective() && errors.Is(cause, link.ErrHere):
		return t.askAtDesk("")
	case t.event.Kind == agent.BeforeTool && t.selective():
		return t.askAtDesk(", and asks here because " + cause.Error())
	default:
		return agent.Verdict{}
	}
}

// whyAsked says why the hook asks.
func (t *toolCall) whyAsked() string {
	switch a := t.assessment; {
	case t.call.RulesUnreadable:
		return t.rulesErr.Error()
	case a.Rule != "":
		return cmp.Or(a.Reason, a.Rule)
	case a.Risk == policy.Unkept.Words():
		return a.Risk + ": " + t.call.Facts.NoSnapshot
	default:
		return cmp.Or(a.Risk, a.Sensitive, "it may change something")
	}
}

func refusal(cause error) agent.Verdict {
	const reason = "This action is not approved, because proceed-mcp could not get an answer: %v. " +
		"Tell the person, and do not work around it."
	return agent.Verdict{Decision: agent.Deny, Reason: fmt.Sprintf(reason, cause)}
}
