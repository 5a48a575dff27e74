package broker

import (
	"maps"
	"slices"

	"proceed-mcp/state/approval"
	"proceed-mcp/state/home"
	"proceed-mcp/state/ledger"
)

// events records each change to the owners and the rules. Those are files that anybody with the folder can edit,
// so it compares what they are with what was last recorded.
type events struct {
	*step
	owners       map[string]approval.Ties
	rulesVersion string
	// started is false until what changed while no broker ran has been recorded.
	started bool
}

func newEvents(s *step, recorded []approval.Event) *events {
	e := &events{step: s, owners: map[string]approval.Ties{}}
	for _, event := range recorded {
		e.apply(event)
	}
	return e
}

func (e *events) apply(event approval.Event) {
	switch event.Kind {
	case approval.EventOwnerAdded, approval.EventOwnerChanged:
		e.owners[event.Owner] = event.Ties
	case approval.EventOwnerRemoved:
		delete(e.owners, event.Owner)
	case approval.EventRulesChanged:
		e.rulesVersion = event.RulesVersion
	}
}

func (e *events) record(event approval.Event) {
	e.apply(event)
	event.AtStart = !e.started
	e.out.record(ledger.Changed(approval.Change{Event: &event, At: e.now}))
	e.out.urgent = true // nobody waits for it, and nothing else may be written for days
}

func (e *events) noteOwners(current map[string]approval.Ties) {
	// Every new folder has this one, so it is not worth a line until it changes.
	if _, known := e.owners[home.DefaultOwner]; !known && !e.started {
		if _, exists := current[home.DefaultOwner]; exists {
			e.owners[home.DefaultOwner] = approval.Ties{}
		}
	}
	for _, id := range slices.Sorted(maps.Keys(current)) {
		e.noteOwner(id, current[id])
	}
	for _, id := range slices.Sorted(maps.Keys(e.owners)) {
		if _, exists := current[id]; !exists {
			e.record(approval.Event{Kind: approval.EventOwnerRemoved, Owner: id})
		}
	}
}

func (e *events) noteOwner(id string, ties approval.Ties) {
	switch before, known := e.owners[id]; {
	case !known:
		e.record(approval.Event{Kind: approval.EventOwnerAdded, Owner: id, Ties: ties})
	case before.Person != ties.Person || !slices.Equal(before.Approvers, ties.Approvers):
		e.record(approval.Event{Kind: approval.EventOwnerChanged, Owner: id, Ties: ties})
	}
}

func (e *events) noteRules(m rulesChecked) {
	if m.version != e.rulesVersion {
		e.record(approval.Event{Kind: approval.EventRulesChanged, RulesVersion: m.version, Count: m.count})
	}
}
