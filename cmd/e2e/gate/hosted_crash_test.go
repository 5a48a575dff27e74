package gate_test

import (
	"os"
	"testing"

	"proceed-mcp/cmd/e2e/e2etest"
	"proceed-mcp/cmd/internal/rig/rigtest"
)

func TestHostedLeavesAnApprovalToTheLoopThatTakesOver(t *testing.T) {
	t.Parallel()
	r := rigtest.Paired(t)
	file := e2etest.WriteServers(r, `{"servers":[{"server_label":"notes",NOTES}]}`)
	response := e2etest.HostedResponse("resp_1", e2etest.FunctionItem("a", "notes__write", "wanted"))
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

	e2etest.WantText(t, r.Feed(response, "hosted", "answer", "--servers", file).Stdout, "wrote wanted")
	e2etest.WantNotes(t, r, "wanted\n")
}
