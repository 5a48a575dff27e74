package git

import "context"

// CommitsSince lists the commits of tip that an earlier commit has not, newest first. Without one it lists all.
func (r *Repository) CommitsSince(ctx context.Context, earlier, tip string) ([]Commit, error) {
	if earlier == "" {
		return r.commits(ctx, "--end-of-options", tip)
	}
	return r.commits(ctx, "--end-of-options", tip, "^"+earlier)
}
