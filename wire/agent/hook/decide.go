package hook

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"proceed-mcp/state/home"
	"proceed-mcp/state/policy"
	"proceed-mcp/wire/agent"
	"proceed-mcp/wire/link"
	"proceed-mcp/wire/workspace"
)

var errOversized = errors.New("the tool's input is larger than the 1 MiB that a question can show; split the action " +
	"into smaller ones")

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
		h.report(e, link.Ended, "")
	}
	decided = t.withoutAnswer(err)
	if errors.Is(err, link.ErrHere) || errors.Is(err, link.ErrAnsweredAtDesk) {
		return decided, nil
	}
	return decided, err
}

// selective reports whether the hook leaves some calls to the host.
func (h Hook) selective() bool { return h.Guard || h.Changes }

func (t *toolCall) judge(ctx context.Context) (agent.Verdict, error) {
	e := t.event
	t.act = t.Host.Act(e)
	if t.act == nil {
		t.act = e.Opaque()
	}
	t.place = place{Workspace: workspace.Open(e.Folder, t.StateDir), folder: e.Folder}
	call, isMCP := t.act.(agent.MCPCall)
	_, isChoices := t.act.(agent.Choices)
	ours := isMCP && call.IsOurs() && e.Kind != agent.CallDenied
	// An exempt call is not judged, but a stop or a message still reaches it.
	exempt := e.Automatic || ours || t.selective() && (isChoices || e.ComesAgain)
	if !exempt && e.Oversized && !t.selective() {
		return agent.Verdict{}, errOversized
	}
	if !exempt {
		t.screen(ctx)
	}
	asks := !exempt && t.concernsPerson()
	orders := t.collect(ctx, asks)

	switch {
	case orders.Stop && !asks && e.StopsAtPrompt != nil && e.StopsAtPrompt():
		return agent.Verdict{}, nil
	case orders.Stop:
		return stopped(), nil
	case !asks && (orders.Approved || ours && !t.selective() && !e.Automatic):
		return agent.Verdict{Decision: agent.Allow, Message: messageOf(orders)}, nil
	case !asks:
		return agent.Verdict{Message: messageOf(orders)}, nil
	default:
		return t.ask(ctx)
	}
}

// ask handles a call that concerns the person.
func (t *toolCall) ask(ctx context.Context) (agent.Verdict, error) {
	e := t.event
	asked, isChoices := t.act.(agent.Choices)
	switch {
	case t.Guard && t.assessment.Verdict == policy.Deny:
		return t.refuseByRule(ctx), nil
	case e.Oversized:
		return agent.Verdict{}, errOversized
	case isChoices:
		return t.askChoices(ctx, asked)
	case e.Kind == agent.CallDenied:
		return t.askAboutDenial(ctx)
	case t.promptsBeside() && e.MayRefuse != nil && e.MayRefuse():
		// A card would be wasted on a call that the host then refuses, and the history would call it approved.
		return t.askAtDesk(""), nil
	default:
		return t.askPermission(ctx)
	}
}

// screen judges the call, holds it against the rules, and keeps a snapshot of what it would destroy.
func (t *toolCall) screen(ctx context.Context) {
	e := t.event
	if t.selective() && !t.asksAboutChange() {
		t.place.Workspace = t.place.ForGuard()
	}
	screening := workspace.Screening{
		Agent: t.Host.Name(), Session: e.Session, Check: policy.Permission, Owner: t.owner, Action: t.action,
	}
	screening.Rules, t.rulesErr = t.Checkin.Rules()
	if t.Guard && e.Kind == agent.BeforeTool {
		screening.Check, screening.RulesUnreadable = policy.Guard, t.rulesErr != nil
		screening.GuardOnly = !t.asksAboutChange()
	}
	screened := screening.Screen(callsOf(t.act, t.place)...)
	// A file of servers can be large, so the guard reads it only for a call that it will ask about.
	if (!screening.GuardOnly || screened.StopsGuard()) && t.findDefinitions() {
		screened = screening.Screen(callsOf(t.act, t.place)...)
	}
	t.keepSnapshots(ctx, screened)
	t.call, t.assessment = screened.Call, &screened.Assessment
	if t.concernsPerson() {
		screened.CountCommits(ctx)
		t.call.Guarded = t.guarded()
	}
}

// findDefinitions reports whether the call is for an MCP server, whose entry it has then looked up.
func (t *toolCall) findDefinitions() bool {
	call, isMCP := t.act.(agent.MCPCall)
	if !isMCP || t.ServerDigest == nil {
		return false
	}
	t.place.definitions = map[string]string{}
	for _, name := range call.Names {
		t.place.definitions[name.Server] = t.ServerDigest(cmp.Or(t.place.Project(), t.place.folder), name.Server)
	}
	return true
}

// guarded reports whether the agent has the guard and snapshots on, and this call got the snapshot that it needs.
func (t *toolCall) guarded() bool {
	limits, err := home.ReadSnapshotLimits(t.StateDir)
	if err != nil || limits.Off || t.call.Facts.NoSnapshot != "" {
		return false
	}
	return t.hasGuard()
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
	if t.event.ReviewFollows {
		return stops && t.assessment.Rule != ""
	}
	if !t.selective() || t.Guard && stops {
		return true
	}
	return t.asksAboutChange() && (stops || !onlyReads(t.assessment.Scopes))
}

func onlyReads(scopes []policy.Scope) bool {
	doesMore := func(s policy.Scope) bool { return s.Kind != policy.ScopeRead }
	return len(scopes) > 0 && !slices.ContainsFunc(scopes, doesMore)
}

func (t *toolCall) asksAboutChange() bool { return t.Changes && t.event.MayChange }
