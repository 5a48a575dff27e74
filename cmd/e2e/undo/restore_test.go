package undo_test

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/robustio"

	"proceed-mcp/cmd/e2e/e2etest"
	"proceed-mcp/cmd/internal/rig/rigtest"
	"proceed-mcp/wire/chat/telegram/telegramtest"
)

const lossWords = "It deleted 1 unsaved file and discarded your changes to 1 file"

func (d *desk) message(text string) telegramtest.Message {
	d.t.Helper()
	return d.Message(func(m telegramtest.Message) bool { return strings.Contains(m.Text, text) })
}

func TestThePersonIsToldOnceAndRestoreBringsAllBack(t *testing.T) {
	t.Parallel()
	d := newDesk(t, rigtest.Paired(t))
	d.blunder()
	notice := d.Card(lossWords)
	e2etest.WantText(t, notice.Text, "claude", "shop", "notes/ideas.md", "app.go")
	same(t, notice.Silent, true)
	d.stop()
	d.prompt("go on")
	e2etest.AwaitStatus(d.Rig, "go on", true)
	d.Restart()

	stranger, err := d.Fake.Stranger.Tap(notice, "Restore")
	d.Check(err)
	d.Handled(stranger)
	d.wantFiles("committed", "(missing)")
	d.Tap(notice, "Restore")
	d.message("Restored 2 files")
	d.wantFiles("my changes", "my ideas")
	d.Tap(notice, "Restore")
	d.message("Nothing differs")

	sent := fmt.Sprint(d.Fake.Messages())
	same(t, strings.Count(sent, lossWords), 1)
	lacks(t, sent+d.Files()["journal.log"], "my ideas", "my changes")
}

func TestRestoreAsksBeforeItOverwritesLaterWork(t *testing.T) {
	t.Parallel()
	d := newDesk(t, rigtest.Paired(t))
	d.blunder()
	d.project.Write("app.go", "later work")
	d.Tap(d.Card(lossWords), "Restore")
	first := d.Card("Overwrite 1 file that changed since?")
	d.wantFiles("later work", "my ideas")

	d.project.Write("app.go", "still later work")
	d.Tap(first, "Overwrite")
	second := d.Message(func(m telegramtest.Message) bool { return m.ID > first.ID && m.IsCard() })
	d.wantFiles("still later work", "my ideas")
	d.Tap(second, "Overwrite")
	d.message("To take this back")
	d.wantFiles("my changes", "my ideas")
	d.mustUndo("last")
	d.wantFiles("still later work", "my ideas")
}

func TestADatabaseThatIsDeletedAndMadeAnewIsReported(t *testing.T) {
	t.Parallel()
	d := newDesk(t, rigtest.Paired(t))
	d.writeOld("dev.db", "my orders")
	d.prompt("fix the migration")
	d.pass("rm dev.db && ./migrate")
	d.project.Write("dev.db", "an empty schema")
	d.stop()
	d.Tap(d.Card("dev.db"), "Restore")
	d.Tap(d.Card("Overwrite 1 file"), "Overwrite")
	d.message("To take this back")
	same(t, d.project.Read("dev.db"), "my orders")
}

func TestOnlyAnApprovedActsCardOffersRestore(t *testing.T) {
	t.Parallel()
	d := newDesk(t, rigtest.Paired(t))
	d.Say("/away")
	guard := d.guard("git clean -fd")
	card := d.Card("git clean -fd")
	d.Tap(card, "Reject")
	d.Wait(guard)
	same(t, d.Closed(card).IsCard(), false)

	guard = d.guard("git reset --hard")
	card = d.Card("git reset --hard")
	d.Tap(card, "Approve")
	d.Wait(guard)
	d.project.Git("reset", "--hard")
	d.Tap(d.Closed(card), "Restore")
	d.message("Restored 1 file")
	d.wantFiles("my changes", "my ideas")
}

// It needs neither git nor a POSIX shell, so it runs on any Windows.
func TestFilesOutsideARepositoryComeBack(t *testing.T) {
	t.Parallel()
	r := rigtest.Paired(t)
	d := &desk{Rig: r, t: t, project: homeOf(t, r).In("shop")}
	d.writeOld("app.go", "my changes", "notes/ideas.md", "my ideas", "old notes/é.md", "my plans", "dev.db", "my data")
	original := d.project.Picture()
	call := func(tool, input string) {
		e2etest.WantVerdict(t, d.Wait(d.hook("PreToolUse", `,"tool_name":"`+tool+`","tool_input":`+input, "--guard")), "")
	}
	// On Windows a folder cannot go while the broker looks in it for secret files.
	remove := func(name string) { r.Check(robustio.RemoveAll(d.project.Path(name))) }
	d.prompt("tidy up")
	call("Write", fmt.Sprintf(`{"file_path":%q,"content":"other"}`, d.project.Path("app.go")))
	d.project.Write("app.go", "other")
	d.mustUndo("last")
	call("PowerShell", `{"command":"Remove-Item -Recurse -Force 'old notes'"}`)
	remove("old notes")
	e2etest.WantText(t, d.mustUndo("last"), "Remove-Item", "old notes/é.md")
	same(t, d.project.Picture(), original)

	d.pass("rm -rf notes")
	remove("notes")
	d.pass(": > dev.db")
	d.project.Write("dev.db", "")
	d.stop()
	d.Tap(d.Card("It deleted 2 unsaved files"), "Restore")
	d.Tap(d.Card("Overwrite 1 file"), "Overwrite")
	d.message("To take this back")
	same(t, d.project.Picture(), original)
}

func TestRestoreOnSlack(t *testing.T) {
	t.Parallel()
	d := newDesk(t, rigtest.PairedOnSlack(t))
	me := d.Slack.Person
	d.blunder()
	d.project.Write("app.go", "later work")
	d.Click(me, d.SlackCard(me, lossWords), "Restore")
	question := d.SlackCard(me, "Overwrite 1 file")
	d.wantFiles("later work", "my ideas")
	d.Click(me, question, "Overwrite")
	d.SlackText(me, question.TS, "To take this back")
	d.wantFiles("my changes", "my ideas")

	d.SlackSay(me, "away", "You are away")
	guard := d.guard("git clean -fd")
	card := d.SlackCard(me, "git clean -fd")
	d.Click(me, card, "Approve")
	d.Wait(guard)
	d.project.Remove("notes")
	d.Click(me, d.SlackClosed(card), "Restore")
	d.SlackText(me, card.TS, "Restored 1 file")
	d.wantFiles("my changes", "my ideas")
	same(t, len(d.Slack.Refusals()), 0)
}

func TestAnAgentElsewhereGetsTheCommandInstead(t *testing.T) {
	t.Parallel()
	d := newDesk(t, rigtest.Paired(t))
	exported := filepath.Join(d.Dir, "exported")
	d.Succeed("owner", "export", "default", "--to", exported)
	d.flags = []string{"--state-dir", exported}
	d.blunder()
	notice := d.message(lossWords)
	same(t, notice.IsCard(), false)
	_, command, _ := strings.Cut(notice.Text, "machine: proceed-mcp undo ")
	d.mustUndo(strings.Fields(command)[0])
	d.wantFiles("my changes", "my ideas")
}
