package history

import (
	"cmp"
	"fmt"
	"strings"

	"proceed-mcp/state/approval"
	"proceed-mcp/wire/card"
)

// Changes are what the history has beside requests.
type Changes struct {
	Team   []TeamChange
	Events []Event
}

// TeamChange is a pairing or a removal that nobody was asked about: the first person's, or one on a stopped broker.
type TeamChange struct {
	At      approval.Instant  `json:"at"`
	Person  string            `json:"person"`
	Change  string            `json:"change"`
	Account *approval.Account `json:"account,omitzero"`
}

func unaskedChange(change approval.Change) (TeamChange, bool) {
	if join := change.Join; join != nil {
		account := join.Account
		account.Name = approval.Masked(account.Name)
		return TeamChange{At: change.At, Person: join.Person, Change: "paired", Account: &account}, change.At != 0
	}
	return TeamChange{At: change.At, Person: change.Leave, Change: "removed"}, change.At != 0 && change.Leave != ""
}

// Words describes it for a person.
func (c TeamChange) Words() string {
	if account := c.Account; account != nil {
		return fmt.Sprintf("%s paired first, with %s account %s", c.Person, account.Channel, account.ID)
	}
	return c.Person + " was removed while the broker was stopped"
}

// Event is a change to an owner, the rules or the history's length, with the time when it was recorded.
type Event struct {
	At approval.Instant `json:"at"`
	approval.Event
}

// Words describes it for a person.
func (e Event) Words() string {
	var words string
	switch e.Kind {
	case approval.EventOwnerAdded:
		words = strings.TrimSuffix("owner "+e.Owner+" was added: "+e.Describe(), ": ")
	case approval.EventOwnerChanged:
		words = "owner " + e.Owner + " was changed: " + cmp.Or(e.Describe(), "no person or approvers")
	case approval.EventOwnerRemoved:
		words = "owner " + e.Owner + " was removed"
	case approval.EventRulesChanged:
		words = "the rules changed: now " + card.Count(e.Count, "rule")
	case approval.EventPruned:
		words = "pruned: " + card.Count(e.Count, "request") + " from before " + localTime(e.Before)
	}
	if e.AtStart {
		words += " (found at start)"
	}
	return words
}

// matchChanges treats the changes to the team as the broker's own, like the questions about it.
func (s *Search) matchChanges(stored []approval.Change) (matching Changes) {
	if s.Resolution != nil {
		return matching
	}
	for _, change := range stored {
		if change.At < s.since || change.At >= s.until {
			continue
		}
		team, unasked := unaskedChange(change)
		if unasked && s.concerns(approval.BrokerOwner.ID, team.Person, team.Person) {
			matching.Team = append(matching.Team, team)
		}
		if change.Event == nil {
			continue
		}
		event := Event{change.At, *change.Event}
		// A list that lacks pruned requests must say so, whatever it is about.
		if event.Kind == approval.EventPruned || s.concerns(cmp.Or(event.Owner, approval.BrokerOwner.ID), event.Person,
			event.Words()) {
			matching.Events = append(matching.Events, event)
		}
	}
	return matching
}

func (s *Search) concerns(owner, person, text string) bool {
	if s.Owner != nil && *s.Owner != owner {
		return false
	}
	return (s.Person == nil || *s.Person == person) && s.foundIn(text)
}
