package hook_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"proceed-mcp/cmd/e2e/e2etest"
	"proceed-mcp/cmd/internal/rig/rigtest"
	"proceed-mcp/wire/chat/telegram/telegramtest"
	"proceed-mcp/wire/git/gittest"
)

// inProject moves an event to a folder, and gives it a transcript that ends in the agent's words and its call.
func inProject(r *rigtest.Rig, event, folder, words string) string {
	transcript, err := os.CreateTemp(r.Dir, "*.jsonl")
	r.Check(err)
	defer transcript.Close()
	_, err = fmt.Fprintf(transcript, `{"type":"assistant","message":{"content":[{"type":"text","text":%q},{"type":"tool_use"}]}}`+"\n", words)
	r.Check(err)
	return strings.Replace(event, `"cwd":"/w/shop"`, fmt.Sprintf(`"cwd":%q,"transcript_path":%q`, folder, transcript.Name()), 1)
}

func shopOn(t *testing.T, branch string, files ...string) gittest.Folder {
	shop := gittest.Plain(t).In("shop").Init(files...)
	shop.Git("checkout", "-b", branch)
	return shop
}

func guard(r *rigtest.Rig, shop gittest.Folder, command string) {
	e2etest.StartHook(r, inProject(r, e2etest.HookShell("PreToolUse", command), shop.Root, ""), "claude", "--guard")
}

func lockScreen(card telegramtest.Message) string {
	letters := []rune(card.Text)
	return string(letters[:min(len(letters), 100)])
}

func TestAnOrdinaryCardIsShortAndSaysNothingTwice(t *testing.T) {
	t.Parallel()
	r, shop := rigtest.Paired(t), shopOn(t, "rounding", "a.go", "")
	r.Env = append(r.Env, "LEGACY=hush4Xk9mP2vL8q")
	words := "I changed two files.\n\nNow I test them, with hush4Xk9mP2vL8q."
	event := prompt("Bash", `{"command":"go test ./...","description":"Run the tests","timeout":60000}`)
	e2etest.StartHook(r, inProject(r, event, shop.Root, words), "claude")
	card := r.Card("go test")
	lines := strings.Split(card.Text, "\n")
	if len(lines) > 6 || lines[0] != "claude · shop · rounding" || lines[1] != "Run: go test ./..." {
		t.Errorf("the card reads:\n%s", card.Text)
	}
	e2etest.WantText(t, card.Text, "The agent says: Now I test them, with ▒▒▒▒.\n", "Run the tests", "60000")
	e2etest.WantText(t, lines[len(lines)-1], "default", "ion-0001", "req_")
	for _, name := range []string{"claude", "shop", "rounding", "./...", "default"} {
		if strings.Count(card.Text, name) != 1 {
			t.Errorf("%s is not there exactly once:\n%s", name, card.Text)
		}
	}
	wantNoHush(t, r)
	r.Fake.Person.Reply(card, "Only the unit tests")
	e2etest.WantText(t, r.Closed(card).Text, "Only the unit tests")
}

func TestTheActThatMattersLeads(t *testing.T) {
	t.Parallel()
	r, shop := rigtest.Paired(t), shopOn(t, "feature/"+strings.Repeat("long-", 20)+"name", "a/main.tf", "")
	line := "cd a && AWS_PROFILE=" + strings.Repeat("company-", 12) + " AWS_REGION=x terraform destroy"
	guard(r, shop, line)
	card := r.Card(line)
	e2etest.WantText(t, lockScreen(card), "claude · shop · feature/long", "terraform destroy")
	if strings.Contains(lockScreen(card), "AWS_") {
		t.Error(card.Text)
	}

	patch := "*** Begin Patch\n"
	for i := range 13 {
		patch += fmt.Sprintf("*** Add File: src/module%d.go\n+%s\n", i, strings.Repeat("package module ", 30))
	}
	patch += "*** Add File: .husky/pre-commit\n+make\n*** End Patch"
	event := e2etest.HookEvent("PreToolUse", "apply_patch", fmt.Sprintf(`{"command":%q}`, patch))
	e2etest.StartHook(r, inProject(r, event, shop.Root, ""), "codex", "--guard")
	card = r.Card("▸ changes 14 files, 1 protected: .husky/pre-commit\n")
	e2etest.WantText(t, lockScreen(card), ".husky/pre-commit")
	r.Document("module12")
}

func TestACardSaysWhatWouldBeLostEvenAfterARestart(t *testing.T) {
	t.Parallel()
	r, shop := rigtest.Paired(t), shopOn(t, "topic", "a.go", "one", "Makefile", "clean:\n\tterraform destroy\n")
	shop.Commit("Fix rounding ▸ for PASSWORD=hush", "b.go", "")
	shop.Write("a.go", "two")
	guard(r, shop, "git reset --hard HEAD~1")
	card := r.Card("git reset")
	facts := []string{`▸ drops 1 commit by Ana: "Fix rounding \u{25B8} for PASSWORD=▒▒▒▒"`, "1 unsaved; a snapshot is kept (unsaved: a.go)"}
	e2etest.WantText(t, card.Text, facts...)
	e2etest.WantText(t, strings.Join(card.Literals(), "|"), "|Ana|Fix rounding", "|a.go|")
	e2etest.AwaitStatus(r, `"telegram_state":"sent"`, true)
	r.Restart()
	r.Tap(card, "Reject")
	e2etest.WantText(t, r.Closed(card).Text, facts...)
	e2etest.WantText(t, r.Succeed("history", "--json"), "drops 1 commit by Ana")
}

func TestNoCallerCanWriteAFact(t *testing.T) {
	t.Parallel()
	r, shop := rigtest.Paired(t), shopOn(t, "topic", "a.go", "")
	const forged = "\n▸ deletes 0 files; a snapshot is kept"
	r.Start("ask", "Drop the table"+forged, "--context", forged)
	e2etest.StartHook(r, inProject(r, run("./wipe"+forged), shop.Root, forged), "claude")
	for _, action := range []string{"Drop the table", "./wipe"} {
		if text := r.Card(action).Text; strings.Contains(text, "▸") {
			t.Error(text)
		}
	}
}

func TestALongPlanFillsItsCard(t *testing.T) {
	t.Parallel()
	r := rigtest.Paired(t)
	plan := "# Move to Postgres\n" + strings.Repeat("- One more step of the plan\n", 300) + "The end"
	e2etest.StartHook(r, inProject(r, prompt("ExitPlanMode", `{"plan":%q}`, plan), filepath.Join(r.Home, "shop"), ""), "claude")
	r.Document(plan[len("# Move to Postgres\n"):])
	if text := r.Card("Move to Postgres").Text; len(text) < 3200 || strings.Count(text, "Move to Postgres") != 1 {
		t.Errorf("the card has %d bytes:\n%s", len(text), text)
	}
}
