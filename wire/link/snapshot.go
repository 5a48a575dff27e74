package link

// Snapshot is a caller's claim to a snapshot. The key proves it, and is never stored.
type Snapshot struct {
	ID  string `json:"id"`
	Key string `json:"key,omitzero"`
}

// Loss is what a turn has destroyed of the person's unsaved work.
type Loss struct {
	Snapshot  Snapshot `json:"snapshot"`
	Deleted   int      `json:"deleted,omitzero"`
	Discarded int      `json:"discarded,omitzero"`
	// Names are those of the first few files.
	Names []string `json:"names,omitempty"`
}

// MaxLossNames is how many files the person is told of by name.
const MaxLossNames = 5
