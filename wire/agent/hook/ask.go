package hook

import (
	"context"
	"slices"
	"time"

	"proceed-mcp/state/approval"
	"proceed-mcp/state/policy"
	"proceed-mcp/wire/link"
)

// recordTimeout is how long a denial waits for the broker to note it.
const recordTimeout = 2 * time.Second

func (t *toolCall) question() approval.Question {
	d := t.act.draft(t.place, t.assessment.Headline)
	if t.call.Unsure {
		d.notes = slices.Insert(d.notes, 0, "The guard asks about everything until its rules are mended: "+t.rulesErr.Error())
	}
	return d.question()
}

func (t *toolCall) prompt(question approval.Question) link.Prompt {
	question.Origin, question.LifetimeMillis = approval.FromHook, max(1, time.Until(t.Deadline).Milliseconds())
	call := *t.call
	switch t.act.(type) {
	case edit, patch, reading, fetches:
		call.Identify(t.event.input) // A grant for exactly this call covers no other content.
	}
	call.Fingerprints = t.fingerprints()
	return link.Prompt{Question: question, Label: t.event.label(), Call: &call, Desk: t.desk()}
}

func (t *toolCall) desk() link.Desk {
	switch {
	case t.promptStaysOpen():
		return link.DeskOpen
	case t.deskMayAnswer() && !t.event.unattended():
		return link.DeskFallback
	default:
		return link.NoDesk
	}
}

// fingerprints are the same for one call at the guard, the prompt and a gate, so that one approval answers all three.
func (t *toolCall) fingerprints() []string {
	var parts []string
	switch act := t.act.(type) {
	case mcpCall:
		return t.call.Fingerprints // A gate knows neither the host nor the session.
	case choices:
		return nil
	case command:
		parts = []string{"command", t.place.in(act.folder).folder, act.line}
	case patch:
		parts = []string{"patch", act.text}
	case fetch:
		parts = []string{"fetch", act.url}
	default:
		parts = []string{"input", t.event.tool, string(sorted(t.event.input))}
	}
	if t.event.identity != nil {
		parts = t.event.identity
	}
	return []string{policy.Digest(append([]string{string(t.event.host), t.event.session}, parts...)...)}
}

// refuseByRule needs no broker, but gives one the chance to put the denial in the history.
func (t *toolCall) refuseByRule(ctx context.Context) verdict {
	if broker, err := t.Connect(); err == nil && !t.event.oversized {
		ctx, cancel := context.WithTimeout(ctx, min(recordTimeout, time.Until(t.Deadline)))
		defer cancel()
		prompt := t.prompt(t.question())
		prompt.DeniedBy = t.assessment.Rule
		_, _ = broker.Ask(ctx, prompt)
	}
	return t.ruleDenial()
}

func (t *toolCall) ruleDenial() verdict {
	denied := approval.View{Resolution: approval.Rejected, DecidedBy: new(approval.ByRule), Rule: t.assessment.Rule, RuleReason: t.assessment.Reason}
	return verdict{decision: deny, reason: denied.Reason()}
}
