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

// FastForward moves HEAD from one commit to a later one, and takes the index along. It touches no file,
// and fails rather than lose what is staged.
func (r *Repository) FastForward(ctx context.Context, from, to string) error {
	if _, err := r.output(ctx, "read-tree", "-m", "-i", from, to); err != nil {
		return err
	}
	_, err := r.output(ctx, "update-ref", "-m", "proceed-mcp undo", "HEAD", to, from)
	return err
}
