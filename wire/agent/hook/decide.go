package hook

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"proceed-mcp/state/approval"
	"proceed-mcp/state/policy"
	"proceed-mcp/wire/link"
	"proceed-mcp/wire/workspace"
)

// toolCall is one call on its way to a verdict.
type toolCall struct {
	Hook
	event *event
	act   act
	// owner is looked up only if a rule names one.
	owner    string
	rules    *policy.Rules
	rulesErr error

	place place
	call  *policy.Call
	// assessment is what the rules say, as the hook reads them. It is nil before assess.
	assessment *policy.Assessment
}

// decide gives a safe verdict with an error too.
func (h Hook) decide(ctx context.Context, e *event) (decided verdict, _ error) {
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

func (t *toolCall) judge(ctx context.Context) (verdict, error) {
	e := t.event
	if t.act = e.host.dialect().act(e); t.act == nil {
		t.act = opaque{e.tool, e.input}
	}
	call, isMCP := t.act.(mcpCall)
	asked, isChoices := t.act.(choices)
	ours := isMCP && call.isOurs()
	switch {
	case e.automatic, t.selective() && (ours || isChoices || e.comesAgain):
		return verdict{}, nil
	case ours:
		return verdict{decision: allow}, nil
	case e.oversized && !t.selective():
		return verdict{}, errOversized
	}

	t.loadRules()
	folder := workspace.Open(e.folder, t.StateDir)
	// Most calls are harmless, so a first, quick assessment skips the disk reads that only grants need.
	if t.selective() && !t.asksAboutChange() {
		if t.assess(folder.ForGuard()); !t.concernsPerson() {
			return verdict{}, nil
		}
	}
	switch t.assess(folder); {
	case !t.concernsPerson():
		return verdict{}, nil
	case t.Guard && t.assessment.Verdict == policy.Deny:
		return t.refuseByRule(ctx), nil
	case e.oversized:
		return verdict{}, errOversized
	case isChoices:
		return t.askChoices(ctx, asked)
	default:
		return t.askPermission(ctx)
	}
}

func (t *toolCall) loadRules() {
	if t.rules, t.rulesErr = workspace.LoadRules(t.StateDir); !t.rules.UsesOwner() {
		return
	}
	if broker, err := t.Connect(); err == nil {
		t.owner = broker.Owner()
	}
}

// assess judges each call that the act may stand for, and keeps the one that the rules are strictest about.
func (t *toolCall) assess(folder *workspace.Workspace) {
	e := t.event
	t.place = place{folder, e.folder}
	var strictest policy.Assessment
	for i, call := range t.act.calls(t.place) {
		call.Agent, call.Session, call.Check = string(e.host), e.session, policy.Permission
		if t.Guard && e.kind == beforeTool {
			call.Check, call.Unsure = policy.Guard, t.rulesErr != nil
		}
		query := policy.Query{Owner: t.owner, Call: call}
		assessment := policy.Assess(query, t.rules)
		if t.rules.UsesAction() && !e.oversized {
			// The action is worded from the first assessment's headline, so a rule about it takes a second one.
			query.Action = t.act.draft(t.place, assessment.Headline).action
			assessment = policy.Assess(query, t.rules)
		}
		if i == 0 || strictness(assessment) > strictness(strictest) {
			t.call, strictest = call, assessment
		}
	}
	t.assessment = &strictest
}

func strictness(a policy.Assessment) int {
	switch {
	case a.Verdict == policy.Deny:
		return 3
	case needsOthers(a):
		return 2
	case a.StopsGuard():
		return 1
	default:
		return 0
	}
}

// needsOthers reports whether a rule wants more than whoever sits at the desk.
func needsOthers(a policy.Assessment) bool { return len(a.Approvers) > 0 || a.Approvals > 1 }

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

func (t *toolCall) asksAboutChange() bool { return t.Changes && t.event.mayChange }

func (t *toolCall) askPermission(ctx context.Context) (verdict, error) {
	var view approval.View
	err := t.wait(ctx, t.event, func(ctx context.Context, broker Broker) (err error) {
		view, err = broker.Ask(ctx, t.prompt(t.question()))
		return err
	})
	_, isPlan := t.act.(plan)
	switch {
	case err != nil:
		return verdict{}, err
	case view.NeverArrived() && t.deskMayAnswer():
		return verdict{}, view.DeliveryError
	case view.Resolution != approval.Approved:
		return t.notApproved(view, view.Reason()), nil
	case isPlan:
		return verdict{decision: allow, input: t.event.input}, nil
	default:
		return verdict{decision: allow}, nil
	}
}

// notApproved leaves a prompt that is open at the desk as it is, unless somebody refused.
func (t *toolCall) notApproved(view approval.View, reason string) verdict {
	if t.promptStaysOpen() && view.Resolution != approval.Rejected && view.Resolution != approval.Responded {
		return verdict{}
	}
	return verdict{decision: deny, reason: reason}
}

func (t *toolCall) promptStaysOpen() bool { return t.event.promptOpen && t.deskMayAnswer() }

// deskMayAnswer reports whether the host can prompt for this call, and its prompt would be enough.
func (t *toolCall) deskMayAnswer() bool {
	if a := t.assessment; a != nil && (a.Verdict == policy.Deny || needsOthers(*a)) {
		return false
	}
	_, isChoices := t.act.(choices)
	if t.event.kind == atPrompt || isChoices {
		return true
	}
	// The hook must request the prompt. With nobody at the desk, Gemini CLI would wait on it for ever.
	return t.selective() && t.assessment != nil && t.event.promptsOnRequest && !t.event.unattended()
}

// withoutAnswer is the verdict when nobody could be asked.
func (t *toolCall) withoutAnswer(cause error) verdict {
	switch {
	case t.assessment != nil && t.assessment.Verdict == policy.Deny:
		return t.ruleDenial()
	case !t.deskMayAnswer():
		return refusal(cause)
	case t.event.kind == beforeTool && t.selective():
		return verdict{decision: askAtDesk, reason: fmt.Sprintf("proceed-mcp wants your approval (%s), and asks here because %v.", t.whyAsked(), cause)}
	default:
		return verdict{}
	}
}

// whyAsked says why the hook asks.
func (t *toolCall) whyAsked() string {
	switch a := t.assessment; {
	case t.call.Unsure:
		return t.rulesErr.Error()
	case a.Rule != "":
		return cmp.Or(a.Reason, a.Rule)
	default:
		return cmp.Or(a.Risk, "it may change something")
	}
}

func refusal(cause error) verdict {
	return verdict{decision: deny, reason: fmt.Sprintf("This action is not approved, because proceed-mcp could not get an answer: %v. Tell the person, and do not work around it.", cause)}
}
