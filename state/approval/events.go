package approval

// Event is a change to what surrounds the questions: an owner, the rules, or the history's own length.
type Event struct {
	Kind EventKind `json:"change"`
	// Owner and its Ties are set for an owner's.
	Owner string `json:"owner_id,omitzero"`
	Ties
	// Count is how many rules there now are, or how many requests were pruned.
	Count int `json:"count,omitzero"`
	// RulesVersion names the new rules. It is empty once they are gone.
	RulesVersion string `json:"rules_version,omitzero"`
	// Before is the time before which the pruned requests had ended.
	Before Instant `json:"before,omitzero"`
	// AtStart marks what a broker found as it started, and so happened at some time before.
	AtStart bool `json:"found_at_start,omitzero"`
}

// EventKind is what changed.
type EventKind string

// The kinds.
const (
	EventOwnerAdded   EventKind = "owner_added"
	EventOwnerChanged EventKind = "owner_changed"
	EventOwnerRemoved EventKind = "owner_removed"
	EventRulesChanged EventKind = "rules_changed"
	EventPruned       EventKind = "pruned"
)
