package git

import "context"

// CreateRef makes a ref such as refs/heads/topic. It fails if the ref exists.
func (r *Repository) CreateRef(ctx context.Context, ref, commit string) error {
	_, err := r.output(ctx, "update-ref", "-m", "proceed-mcp undo", ref, commit, "")
	return err
}

// PushStash puts a stash's commit on top of the stashes.
func (r *Repository) PushStash(ctx context.Context, commit, message string) error {
	_, err := r.output(ctx, "update-ref", "--create-reflog", "-m", message, "refs/stash", commit)
	return err
}
