package undo_test

import (
	"fmt"
	"strings"
	"testing"

	"proceed-mcp/cmd/internal/brokerlink"
	"proceed-mcp/cmd/internal/rig/rigtest"
	"proceed-mcp/state/approval"
	"proceed-mcp/state/home"
	"proceed-mcp/wire/link"
)

func TestAnIDAloneGetsNoSnapshotRestored(t *testing.T) {
	t.Parallel()
	d := newDesk(t, rigtest.Paired(t))
	d.pass("rm -rf notes")
	d.project.Remove("notes")
	id := d.list()[0].ID

	d.Succeed("owner", "add", "other")
	state, err := home.Open(d.StateDir)
	d.Check(err)
	other, err := brokerlink.AsOwner(state, "other")
	d.Check(err)
	defer other.Close()
	for i, key := range []string{"", "WRONG"} {
		loss := &link.Loss{Snapshot: link.Snapshot{ID: id, Key: key}, Deleted: i + 1}
		other.Report(link.Activity{Session: approval.Session{Agent: "claude", ID: "s1"}, Kind: link.Lost, Loss: loss})
		notice := d.message(fmt.Sprint("It deleted ", i+1))
		same(t, notice.IsCard(), false)
		request := notice.Text[strings.LastIndex(notice.Text, approval.RequestPrefix):]
		toast := d.Toast(d.Fake.Person.TapData(notice, "restore:"+request))
		same(t, strings.Contains(toast, "nothing was restored"), true)
	}
	d.wantFiles("my changes", "(missing)")
}
