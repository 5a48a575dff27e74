package approval

// Snapshot names the copy of what a request's act destroys. Its content stays on the agent's machine.
type Snapshot struct {
	ID string `json:"id"`
	// Here says that the caller has proved it to be its own, and in the broker's state folder.
	Here bool `json:"here,omitzero"`
}

// Undoable reports whether there is a snapshot of something that has happened: a loss that is told of,
// or an approved act.
func (r *Request) Undoable() bool {
	return r.Snapshot.ID != "" && (r.IsNotice() || r.Resolution() == Approved)
}
