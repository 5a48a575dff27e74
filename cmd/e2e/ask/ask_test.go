package ask_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/go-json-experiment/json"

	"proceed-mcp/cmd/e2e/e2etest"
	"proceed-mcp/cmd/internal/rig/rigtest"
	"proceed-mcp/state/approval"
)

func TestAskExitsZeroOnlyIfApproved(t *testing.T) {
	t.Parallel()
	r := rigtest.Paired(t)
	approved, rejected, responded := r.Start("ask", "First?", "--context", "It is time"), r.Start("ask", "Second?"), r.Start("ask", "Third?")
	card := r.Card("It is time")
	if _, offered := card.Button("Allow"); offered {
		t.Error("ask offers a grant")
	}
	r.Tap(card, "Approve")
	r.Tap(r.Card("Second?"), "Reject")
	r.Respond(r.Card("Third?"), "approve\nbut not today")
	e2etest.WantAsked(t, r.Wait(approved), 0, "approved\n")
	e2etest.WantAsked(t, r.Wait(rejected), 1, "rejected\n")
	e2etest.WantAsked(t, r.Wait(responded), 1, "approve\nbut not today\n")
	e2etest.WantAsked(t, r.Run("ask", "Fourth?", "--expires", "1s"), 1, "expired\n")

	interrupted := r.Start("ask", "Fifth?")
	card = r.Card("Fifth?")
	e2etest.WantAsked(t, r.Stop(interrupted), 1, "")
	r.Closed(card)

	r.Stop(r.Broker())
	e2etest.WantAsked(t, r.Run("ask", "Sixth?"), 3, "")
	if result := r.Run("ask", "Sixth?", "--json"); result.Code != 3 || !strings.Contains(result.Stdout, `"code":"BROKER_UNAVAILABLE"`) {
		t.Error(result)
	}
}

func TestAskOffersChoices(t *testing.T) {
	t.Parallel()
	r := rigtest.Paired(t)
	long := strings.Repeat("щ", 40)
	ask := r.Start("ask", "Where?", "--choice", "Paris, Texas", "--choice", long, "--json")
	card := r.Card("Where?")
	button, _ := card.Button(long)
	if _, approvable := card.Button("Approve"); approvable || button.Data == "" || len(button.Data) > 64 {
		t.Fatalf("the buttons are %v", card.Buttons)
	}
	r.Tap(card, long)
	result := r.Wait(ask)
	var view approval.View
	r.Check(json.Unmarshal([]byte(result.Stdout), &view))
	if result.Code != 1 || view.Resolution != approval.Responded || *view.Choice != long || *view.ResponseText != long {
		t.Error(result)
	}
	r.Closed(card)

	ask = r.Start("ask", "Where?", "--choice", "Paris, Texas", "--choice", long)
	r.Tap(r.Card("Where?"), "Paris")
	e2etest.WantAsked(t, r.Wait(ask), 1, "Paris, Texas\n")
}

func TestAskShowsDetails(t *testing.T) {
	t.Parallel()
	r := rigtest.Paired(t)
	r.Check(os.WriteFile(filepath.Join(r.Dir, "plan.txt"), []byte("\xff\xfec\x00a\x00f\x00\xe9\x00\r\x00\n\x00!\x00"), 0o600))
	r.Start("ask", "Saved by PowerShell?", "--details", "plan.txt")
	r.Card("café\n!")

	whole := strings.Repeat("123456789012345\n", approval.MaxDetailsBytes/16)
	piped := r.Command("ask", "The most?", "--details", "-")
	piped.Stdin = strings.NewReader(whole)
	r.Launch(piped)
	r.Document(whole)

	for _, test := range []struct {
		stdin, cause string
		code         int
		args         []string
	}{
		{whole + "x", "1 MiB", 2, []string{"Too much?", "--details", "-"}},
		{whole + whole + whole, "1 MiB", 2, []string{"Far too much?", "--details", "-"}},
		{"caf\xe9", "UTF-8", 2, []string{"Latin-1?", "--details", "-"}},
		{"", "takes a file", 2, []string{"Missing?", "--details", "some words"}},
		{"", "takes a file", 2, []string{"An unset variable?", "--details", ""}},
		{"", "action", 2, []string{""}},
		{"", "2 to 8", 2, []string{"One?", "--choice", "a"}},
		{"", "1s to 24h", 2, []string{"Slow?", "--expires", "25h"}},
	} {
		if result := r.Feed(test.stdin, append([]string{"ask"}, test.args...)...); result.Code != test.code || !strings.Contains(result.Stderr, test.cause) {
			t.Errorf("%q: %v", test.args, result)
		}
	}
	if result := r.Feed(whole+"x", "ask", "Too much?", "--details", "-", "--json"); result.Code != 2 || !strings.Contains(result.Stdout, "LIMIT_EXCEEDED") {
		t.Error(result)
	}
}

func TestAnExportedOwnerAsksButAdministersNothing(t *testing.T) {
	t.Parallel()
	r := rigtest.Paired(t)
	exported := filepath.Join(r.Dir, "exported")
	r.Succeed("owner", "add", "ci", "--label", "Build server")
	r.Succeed("owner", "export", "ci", "--to", exported)
	ask := r.Start("ask", "Release?", "--state-dir", exported)
	r.Tap(r.Card("Build server"), "Approve")
	e2etest.WantAsked(t, r.Wait(ask), 0, "approved\n")
	for _, command := range []string{"status", "pair", "serve"} {
		if result := r.Run(command, "--state-dir", exported); result.Code == 0 {
			t.Errorf("%s: %v", command, result)
		}
	}
	r.Succeed("owner", "remove", "ci")
	e2etest.WantAsked(t, r.Run("ask", "Again?", "--state-dir", exported), 2, "")
}
