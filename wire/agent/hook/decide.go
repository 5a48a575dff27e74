package hook

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"proceed-mcp/state/approval"
	"proceed-mcp/state/home"
	"proceed-mcp/state/policy"
	"proceed-mcp/wire/agent"
	"proceed-mcp/wire/link"
	"proceed-mcp/wire/workspace"
)

var errOversized = errors.New("the tool's input is larger than the 1 MiB that a question can show; split the action into smaller ones")

// toolCall is one call on its way to a verdict.
type toolCall struct {
	Hook
	event *agent.Event
	act   agent.Act
	// rulesErr is why the rules could not be read.
	rulesErr error

	place place
	call  *policy.Call
	// assessment is what the rules say, as the hook reads them. It is nil before screen.
	assessment *policy.Assessment
}

// decide gives a safe verdict with an error too.
func (h Hook) decide(ctx context.Context, e *agent.Event) (decided agent.Verdict, _ error) {
	t := &toolCall{Hook: h, event: e}
	err := catchPanic(func() (err error) {
		decided, err = t.judge(ctx)
		return err
	})
	if err == nil {
		return decided, nil
	}
	if errors.Is(err, errHostGone) {
		h.report(e, link.Ended)
	}
	if decided = t.withoutAnswer(err); errors.Is(err, link.ErrHere) || errors.Is(err, link.ErrAnsweredAtDesk) {
		return decided, nil
	}
	return decided, err
}

// selective reports whether the hook leaves some calls to the host.
func (h Hook) selective() bool { return h.Guard || h.Changes }

func (t *toolCall) judge(ctx context.Context) (agent.Verdict, error) {
	e := t.event
	if t.act = t.Host.Act(e); t.act == nil {
		t.act = e.Opaque()
	}
	call, isMCP := t.act.(agent.MCPCall)
	asked, isChoices := t.act.(agent.Choices)
	ours := isMCP && call.IsOurs()
	switch {
	case e.Automatic, t.selective() && (ours || isChoices || e.ComesAgain):
		return agent.Verdict{}, nil
	case ours:
		return agent.Verdict{Decision: agent.Allow}, nil
	case e.Oversized && !t.selective():
		return agent.Verdict{}, errOversized
	}

	t.screen(ctx)
	switch {
	case !t.concernsPerson():
		return agent.Verdict{}, nil
	case t.Guard && t.assessment.Verdict == policy.Deny:
		return t.refuseByRule(ctx), nil
	case e.Oversized:
		return agent.Verdict{}, errOversized
	case isChoices:
		return t.askChoices(ctx, asked)
	default:
		return t.askPermission(ctx)
	}
}

// screen judges the call, holds it against the rules, and keeps a snapshot of what it would destroy.
func (t *toolCall) screen(ctx context.Context) {
	e := t.event
	folder := workspace.Open(e.Folder, t.StateDir)
	if t.selective() && !t.asksAboutChange() {
		folder = folder.ForGuard()
	}
	t.place = place{folder, e.Folder}
	screening := workspace.Screening{
		Agent: t.Host.Name(), Session: e.Session, Check: policy.Permission, Owner: t.owner, Action: t.action,
	}
	screening.Rules, t.rulesErr = workspace.LoadRules(t.StateDir)
	if t.Guard && e.Kind == agent.BeforeTool {
		screening.Check, screening.RulesUnreadable = policy.Guard, t.rulesErr != nil
	}
	screened := screening.Screen(callsOf(t.act, t.place)...)
	if len(screened.Call.Losses) > 0 {
		folder.Keep(ctx, screened, snapshotName(t.act, e, t.place))
	}
	t.call, t.assessment = screened.Call, &screened.Assessment
	if t.concernsPerson() {
		screened.CountCommits(ctx)
		t.call.Guarded = t.guarded()
	}
}

// guarded reports whether the agent has the guard and snapshots on, and this call got the snapshot that it needs.
func (t *toolCall) guarded() bool {
	limits, err := home.ReadSnapshotLimits(t.StateDir)
	if err != nil || limits.Off || t.call.Facts.NoSnapshot != "" {
		return false
	}
	return t.Guard || t.GuardInstalled != nil && t.GuardInstalled()
}

func (t *toolCall) owner() string {
	broker, err := t.Connect()
	if err != nil {
		return ""
	}
	return broker.Owner()
}

func (t *toolCall) action(headline string) string {
	if t.event.Oversized {
		return ""
	}
	return draftOf(t.act, t.place, headline).action
}

// concernsPerson reports whether the hook must ask or deny, and not leave the call to the host.
func (t *toolCall) concernsPerson() bool {
	stops := t.assessment.StopsGuard()
	if !t.selective() || t.Guard && stops {
		return true
	}
	scopes := t.assessment.Scopes
	onlyReads := len(scopes) > 0 && !slices.ContainsFunc(scopes, func(s policy.Scope) bool { return s.Kind != policy.ScopeRead })
	return t.asksAboutChange() && (stops || !onlyReads)
}

func (t *toolCall) asksAboutChange() bool { return t.Changes && t.event.MayChange }

func (t *toolCall) askPermission(ctx context.Context) (agent.Verdict, error) {
	var view approval.View
	err := t.wait(ctx, t.event, func(ctx context.Context, broker Broker) (err error) {
		view, err = broker.Ask(ctx, t.prompt(t.question()))
		return err
	})
	_, isPlan := t.act.(agent.Plan)
	switch {
	case err != nil:
		return agent.Verdict{}, err
	case view.NeverArrived() && t.deskMayAnswer():
		return agent.Verdict{}, view.DeliveryError
	case view.Resolution != approval.Approved:
		return t.notApproved(view, view.Reason()), nil
	case isPlan:
		return agent.Verdict{Decision: agent.Allow, Input: t.event.Input}, nil
	default:
		return agent.Verdict{Decision: agent.Allow}, nil
	}
}

// notApproved leaves a prompt that is open at the desk as it is, unless somebody refused.
func (t *toolCall) notApproved(view approval.View, reason string) agent.Verdict {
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
	case t.event.Kind == agent.BeforeTool && t.selective():
		return agent.Verdict{Decision: agent.AskAtDesk, Reason: fmt.Sprintf("proceed-mcp wants your approval (%s), and asks here because %v.", t.whyAsked(), cause)}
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
		return cmp.Or(a.Risk, "it may change something")
	}
}

func refusal(cause error) agent.Verdict {
	return agent.Verdict{Decision: agent.Deny, Reason: fmt.Sprintf("This action is not approved, because proceed-mcp could not get an answer: %v. Tell the person, and do not work around it.", cause)}
}
