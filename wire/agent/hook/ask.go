package hook

import (
	"context"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"proceed-mcp/state/approval"
	"proceed-mcp/state/policy"
	"proceed-mcp/wire/agent"
	"proceed-mcp/wire/link"
)

// recordTimeout is how long a denial waits for the broker to note it.
const recordTimeout = 2 * time.Second

// maxCause is how much of a classifier's reason a card shows.
const maxCause = 500

func (t *toolCall) question() approval.Question {
	d := draftOf(t.act, t.place, t.assessment.Headline)
	if t.call.RulesUnreadable {
		d.notes = slices.Insert(d.notes, 0, "The guard asks about everything until its rules are fixed: "+
			t.rulesErr.Error())
	}
	switch e, a := t.event, t.assessment; {
	case e.Kind == agent.CallDenied:
		d.notes = slices.Insert(d.notes, 0, "Auto mode denied this: "+heading(e.Cause, maxCause))
	case e.Kind == agent.AtPrompt && e.Reviewed && !a.StopsGuard() && !t.isAgentsWords():
		d.notes = slices.Insert(d.notes, 0, "Auto mode did not let this run by itself.")
	}
	return d.question()
}

func (t *toolCall) prompt(question approval.Question) link.Prompt {
	question.Origin, question.LifetimeMillis = approval.FromHook, max(1, time.Until(t.Deadline).Milliseconds())
	call := *t.call
	switch t.act.(type) {
	case agent.Edit, agent.Patch, agent.Reading, agent.Fetches:
		call.Identify(t.event.Input) // A grant for exactly this call covers no other content.
	}
	call.Fingerprints = t.fingerprints()
	if agentID := t.event.Process(); agentID != 0 {
		call.Processes = []int{agentID}
	}
	prompt := link.Prompt{Question: question, Label: t.label(t.event), Call: &call, Desk: t.desk(),
		PersonOnly: t.needsPerson()}
	prompt.Snapshot = t.claim(call.Snapshot)
	if !t.isAgentsWords() {
		prompt.LastWords = t.event.LastWords
	}
	return prompt
}

// isAgentsWords is true of a plan or a question, which do nothing by themselves.
func (t *toolCall) isAgentsWords() bool {
	switch t.act.(type) {
	case agent.Plan, agent.Choices:
		return true
	default:
		return false
	}
}

// needsPerson reports whether no grant may answer a prompt. The host's classifier has given up on the call,
// or the guard has left it to the desk because it could not keep a snapshot.
func (t *toolCall) needsPerson() bool {
	return t.event.Kind == agent.AtPrompt && (t.event.Reviewed || t.call.Facts.NoSnapshot != "" && t.hasGuard())
}

func (t *toolCall) desk() link.Desk {
	switch {
	case t.promptStaysOpen():
		return link.DeskOpen
	case t.promptsBeside():
		return link.DeskBeside
	case t.deskMayAnswer() && !t.event.Unattended():
		return link.DeskFallback
	default:
		return link.NoDesk
	}
}

// fingerprints are the same for one call at the guard, the prompt and a gate, so that one approval answers all three.
func (t *toolCall) fingerprints() []string {
	var parts []string
	switch act := t.act.(type) {
	case agent.MCPCall:
		return t.call.Fingerprints // A gate knows neither the host nor the session.
	case agent.Choices:
		return nil
	case agent.Command:
		parts = []string{"command", t.place.in(act.Folder).folder, act.Line}
	case agent.Patch:
		parts = []string{"patch", act.Text}
	case agent.Fetch:
		parts = []string{"fetch", act.URL}
	default:
		parts = []string{"input", t.event.Tool, policy.Canonical(t.event.Input)}
	}
	if t.event.Identity != nil {
		parts = t.event.Identity
	}
	return []string{policy.Digest(append([]string{t.Host.Name(), t.event.Session}, parts...)...)}
}

// refuseByRule needs no broker, but gives one the chance to put the denial in the history.
func (t *toolCall) refuseByRule(ctx context.Context) agent.Verdict {
	if broker, err := t.Connect(); err == nil && !t.event.Oversized {
		ctx, cancel := context.WithTimeout(ctx, min(recordTimeout, time.Until(t.Deadline)))
		defer cancel()
		prompt := t.prompt(t.question())
		prompt.DeniedBy = t.assessment.Rule
		_, _ = broker.Ask(ctx, prompt)
	}
	return t.ruleDenial()
}

func (t *toolCall) ruleDenial() agent.Verdict {
	denied := approval.View{Resolution: approval.Rejected, DecidedBy: new(approval.ByRule), Rule: t.assessment.Rule,
		RuleReason: t.assessment.Reason}
	return agent.Verdict{Decision: agent.Deny, Reason: denied.Reason()}
}

// label names the session on a card. It takes the end of the id, since some ids begin with the time and so look alike.
func (h Hook) label(e *agent.Event) string {
	parts := []string{h.Host.Name()}
	if e.Folder != "" {
		parts = append(parts, agent.Cut(filepath.Base(e.Folder), 100))
	}
	if session := []rune(e.Session); len(session) > 0 {
		parts = append(parts, string(session[max(0, len(session)-8):]))
	}
	return strings.Join(parts, " · ")
}
