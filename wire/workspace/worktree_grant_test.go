package workspace_test

import "testing"

func TestAGrantToAddWorktreesDoesNotMoveABranch(t *testing.T) {
	f := newFixture(t)
	f.wantOffer("git worktree add", "git worktree add -b fix trees/fix")
	f.wantOffer("exact", "git worktree add -B main trees/fix origin/main")
}
