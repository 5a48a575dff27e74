package main

import (
	"os"
	"testing"

	"proceed-mcp/cmd/internal/rig/rigtest"
)

func TestHostedLeavesAnApprovalToTheLoopThatTakesOver(t *testing.T) {
	t.Parallel()
	r := rigtest.Paired(t)
	file := writeServers(r, `{"servers":[{"server_label":"notes",NOTES}]}`)
	response := hostedResponse("resp_1", functionItem("a", "notes__write", "wanted"))
	loop, output, err := os.Pipe()
	r.Check(err)
	defer output.Close()
	command := r.Command("hosted", "answer", "--servers", file)
	command.Stdout = output
	orphan := r.Launch(command)
	r.Check(orphan.Type(response))
	card := r.Card("wanted")

	// The loop crashes, and its child lives on.
	r.Check(orphan.Stdin.Close())
	r.Check(loop.Close())
	r.Tap(card, "Approve")
	r.Wait(orphan)

	wantText(t, r.Feed(response, "hosted", "answer", "--servers", file).Stdout, "wrote wanted")
	wantNotes(t, r, "wanted\n")
}
