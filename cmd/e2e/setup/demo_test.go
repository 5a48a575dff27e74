package setup_test

import (
	"os"
	"strings"
	"testing"

	"proceed-mcp/cmd/e2e/e2etest"
	"proceed-mcp/cmd/internal/rig/rigtest"
)

func TestDemoTakesItsAnswerFromStdinAndLeavesNothing(t *testing.T) {
	t.Parallel()
	for _, test := range []struct {
		name, typed, says string
		code              int
	}{
		{"approve", "approve 1\n", "approved", 0},
		{"a first letter and CRLF", "a 1\r\n", "approved", 0},
		{"no final newline", "approve 1", "approved", 0},
		{"reject", "reject 1\n", "rejected", 1},
		{"respond", "respond 1 approve it tomorrow\n", "approve it tomorrow", 1},
		{"lines that name no open question", "approve\nyes\napprove 2\nreject 1\n", "rejected", 1},
		{"no input", "", "[1]", 1},
	} {
		t.Run(test.name, func(t *testing.T) {
			t.Parallel()
			r := rigtest.New(t)
			got := r.Feed(test.typed, "demo")
			if got.Code != test.code || !strings.Contains(got.Stdout, "[1]") || !strings.Contains(got.Stdout, test.says) {
				t.Errorf("want exit %d with question [1] and %q; got %v", test.code, test.says, got)
			}
			e2etest.WantText(t, got.Stdout, "2 missing: notes/ideas.md, notes/todo.md", "Restored 2 files")
			if left, err := os.ReadDir(r.Dir); err != nil || len(left) != 1 {
				t.Errorf("want only the home folder left, got %v, %v", left, err)
			}
		})
	}
}

func TestDemoIgnoresTheUsersTokenAndBroker(t *testing.T) {
	t.Parallel()
	r := rigtest.Paired(t)
	r.Check(r.Fake.WaitPoll(t.Context()))
	polls, sends := r.Fake.Count("getUpdates"), r.Fake.Count("sendMessage")
	cmd := r.Command("demo")
	cmd.Env, cmd.Stdin = r.ServeCommand().Env, strings.NewReader("approve 1\n")
	if got := r.RunCommand(cmd); got.Code != 0 {
		t.Errorf("got %v", got)
	}
	if r.Fake.Count("getUpdates") != polls || r.Fake.Count("sendMessage") != sends || len(r.Requests()) > 0 {
		t.Errorf("the demo used the real set-up: %+v", r.Fake.Calls(""))
	}
}
