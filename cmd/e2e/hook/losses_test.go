package hook_test

import (
	"testing"

	"proceed-mcp/cmd/e2e/e2etest"
	"proceed-mcp/cmd/internal/rig/rigtest"
)

func TestWorkDoneWhileACardWaitsIsKeptToo(t *testing.T) {
	t.Parallel()
	r := rigtest.New(t)
	r.Init()
	r.Serve()
	r.Pair()
	shop := shopRepository(t, r, "a.txt", "committed\n", "b.txt", "committed\n")
	shop.Write("a.txt", "before the card\n")
	inShop := func(args ...string) string {
		cmd := r.Command(args...)
		cmd.Dir = shop.Root
		return r.Wait(r.Launch(cmd)).Stdout
	}
	e2etest.WantText(t, inShop("rules", "explain", "--", "git reset --hard"), "discards work", "a.txt", "would be taken")

	point := e2etest.HookPoints()["claude pretool"]
	hook := e2etest.StartHook(r, point.Running(r, "git reset --hard"), "claude", "--guard")
	card := r.Card("git reset --hard")
	e2etest.WantText(t, card.Text, "a.txt", "a snapshot is kept")
	shop.Write("b.txt", "while it waits\n")
	r.Tap(card, "Approve")
	e2etest.WantVerdict(t, r.Wait(hook), point.Allow)

	shop.Git("reset", "--hard")
	e2etest.WantText(t, inShop("rules", "explain", "--", "git reset --hard"), "leaves it to the agent", "none is needed")
	inShop("undo", "last")
	e2etest.WantText(t, shop.Read("a.txt")+shop.Read("b.txt"), "before the card", "while it waits")
}
