package judge_test

import (
	"testing"

	"proceed-mcp/wire/workspace/workspacetest"
)

func TestAGrantToAddWorktreesDoesNotMoveABranch(t *testing.T) {
	f := workspacetest.New(t)
	f.WantOffer("git worktree add", "git worktree add -b fix trees/fix")
	f.WantOffer("exact", "git worktree add -B main trees/fix origin/main")
}
