package network_test

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"proceed-mcp/cmd/e2e/e2etest"
	"proceed-mcp/cmd/internal/rig/rigtest"
	"proceed-mcp/state/approval"
	"proceed-mcp/state/fault"
)

const deploy = `{"action":"Deploy v2","context":"All tests pass.","details":"3 to add","link":"https://ci.example/jobs/7?a=1",
	"command":"make deploy","tool":{"server":"db","name":"migrate","arguments":{"to":7,"database":"prod"}},"expires_in_seconds":604800}`

func TestARetriedJobRejoinsItsCardAndActsOnce(t *testing.T) {
	t.Parallel()
	r, api := listening(t)
	first := api.put("run-7:deploy.v2", deploy, http.StatusAccepted)
	card := r.Card("Deploy v2")
	e2etest.WantText(t, card.Text, "All tests pass.", "3 to add", "https://ci.example/jobs/7?a=1", "$ make deploy",
		"migrate on db", `"prod"`)
	if _, offered := card.Button("Always allow"); offered || *first.Claimed {
		t.Fatalf("the card is %+v, and the result %s", card, first.Text)
	}
	api.wantError(api.claim("run-7:deploy.v2", http.StatusConflict), fault.DecisionMismatch, "pending")
	api.delivered("run-7:deploy.v2")
	r.Stop(r.Broker())
	r.Restart()

	for old, other := range map[string]string{"v2": "v3", "make": "just", "prod": "test", "jobs/7": "jobs/8",
		"604800": "60", "3 to": "4 to"} {
		changed := api.put("run-7:deploy.v2", strings.Replace(deploy, old, other, 1), http.StatusConflict)
		api.wantError(changed, fault.IdempotencyConflict, "key")
	}
	reordered := strings.Replace(deploy, `"to":7,"database":"prod"`, `"database": "prod", "to": 7`, 1)
	again := api.begin(http.MethodPut, "/v1/requests/run-7:deploy.v2?wait=60", reordered)
	r.Tap(card, "Approve")
	if got := again(http.StatusOK); got.ID != first.ID || got.Resolution != approval.Approved || *got.Claimed {
		t.Fatal(got.Text)
	}

	var jobs sync.WaitGroup
	var acted atomic.Int32
	for range 20 {
		jobs.Go(func() {
			if got, _ := api.Do(t.Context(), http.MethodPost, "/v1/requests/run-7:deploy.v2/claim",
				""); got.Status == http.StatusOK {
				acted.Add(1)
			}
		})
	}
	jobs.Wait()
	r.Restart()
	api.wantError(api.claim("run-7:deploy.v2", http.StatusConflict), fault.DecisionMismatch, "claimed already")
	if got := api.get("run-7:deploy.v2", http.StatusOK); acted.Load() != 1 || !*got.Claimed {
		t.Fatalf("%d jobs acted on %s", acted.Load(), got.Text)
	}
	wantOneCard(t, r, "Deploy v2")
}

func TestOnlyAnApprovalInTimeCanBeClaimed(t *testing.T) {
	t.Parallel()
	r, api := listening(t)
	api.put("rejected", `{"action":"Drop it"}`, http.StatusAccepted)
	r.Tap(r.Card("Drop it"), "Reject")
	api.awaits("rejected", approval.Rejected)

	api.put("chosen", `{"action":"Where?","choices":["east","west"]}`, http.StatusAccepted)
	r.Tap(r.Card("Where?"), "west")
	if got := api.awaits("chosen", approval.Responded); *got.Choice != "west" {
		t.Error(got.Text)
	}

	api.put("cancelled", `{"action":"Never mind"}`, http.StatusAccepted)
	card, waiting := r.Card("Never mind"), api.begin(http.MethodGet, "/v1/requests/cancelled?wait=60", "")
	api.begin(http.MethodDelete, "/v1/requests/cancelled", "")(http.StatusOK)
	e2etest.WantText(t, waiting(http.StatusOK).Text, `"cancelled"`)
	r.Closed(card)

	api.put("late", `{"action":"Be quick","expires_in_seconds":2}`, http.StatusAccepted)
	r.Tap(r.Card("Be quick"), "Approve")
	api.put("expired?wait=60", `{"action":"Be slow","expires_in_seconds":2}`, http.StatusOK)
	for _, key := range []string{"rejected", "chosen", "cancelled", "expired", "late"} {
		api.wantError(api.claim(key, http.StatusConflict), fault.DecisionMismatch, "")
	}
}

func TestRulesSeeWhatACallerDeclares(t *testing.T) {
	t.Parallel()
	r, api := listening(t)
	e2etest.SaveToolRules(r, `{"command":"git push","with":["-f"],"then":"deny"}, {"edit":"migrations/**","then":"deny"},
		{"tool":"db/query","arguments":{"database":"prod*"},"then":"deny","reason":"Use the replica."},
		{"command":"make test","then":"allow"}, {"tool":"db/*","then":"allow"}`)
	for n, declared := range []string{
		`"command":"cd x && sudo git push -f"`, `"command":"rm migrations/1.sql"`,
		`"tool":{"server":"db","name":"query","arguments":{"database":"production"}}`,
	} {
		if got := api.put(fmt.Sprint("denied", n), `{"action":"Do it",`+declared+`}`,
			http.StatusOK); *got.DecidedBy != approval.ByRule {
			t.Error(got.Text)
		}
	}
	// No allow rule answers, and a later rule counts although the caller has gone and the broker has restarted.
	api.put("open", `{"action":"Test it","command":"make test"}`, http.StatusAccepted)
	api.put("approved", `{"action":"Query it","tool":{"server":"db","name":"query"}}`, http.StatusAccepted)
	open := r.Card("Test it")
	r.Tap(r.Card("Query it"), "Approve")
	api.awaits("approved", approval.Approved)
	r.Broker().Kill()
	e2etest.SaveToolRules(r, `{"command":"make","then":"deny"}, {"tool":"db/query","then":"deny"}`)
	r.Tap(open, "Approve")
	r.Restart()
	api.awaits("open", approval.Rejected)
	api.wantError(api.claim("approved", http.StatusConflict), fault.DecisionMismatch, "a rule now denies")
}

func TestADeclaredCallIsMaskedAndNotLookedUpOnTheBrokersDisk(t *testing.T) {
	t.Parallel()
	r, api := listening(t)
	script := filepath.Join(r.Dir, "private.sh")
	r.Check(os.WriteFile(script, []byte("terraform destroy -auto-approve\n"), 0o600))
	const secret = "vq8Zk2mXw9LrT4pB"
	body := fmt.Sprintf(`{"action":"Sign in with %s","command":"sh '%s' && mysql -p%s",
		"tool":{"server":"a","name":"b","arguments":{"password":"x%[3]s"}}}`, api.Token, filepath.ToSlash(script), secret)
	api.put("k", body, http.StatusAccepted)
	api.put("k", body, http.StatusAccepted)
	shown := r.Card("Sign in").Text
	r.Stop(r.Broker())
	for name, text := range r.Files() {
		shown += name + text
	}
	for _, hidden := range []string{secret, api.Token[len(api.Token)-20:], "terraform"} {
		if strings.Contains(shown, hidden) {
			t.Errorf("the card or the state folder holds %q", hidden)
		}
	}
}

func TestABadBodyNamesItsFault(t *testing.T) {
	t.Parallel()
	r, api := listening(t)
	defer addsNoRecord(t, r)()
	for body, words := range map[string]string{
		``: "action", `[]`: "the body", `{"action":"a"`: "JSON", `{"action":"a"} x`: "JSON", `{"action":7}`: "action",
		`{"action":"a","action":"b"}`: "twice", `{"action":"a","Action":"b"}`: "Action", `{"action":"\ud800"}`: "Unicode",
		`{"action":"a","choices":["x"]}`: "choices", `{"action":"a","approvals":0}`: "approvals",
		`{"action":"a","approvers":[]}`:                                   "approvers",
		`{"action":"a","approvers":["nobody"]}`:                           "nobody",
		`{"action":"a","expires_in_seconds":604801}`:                      "expires_in_seconds",
		`{"action":"a","tool":{"name":"b"}}`:                              "server",
		`{"action":"a","tool":{"server":"a","name":"b","arguments":[1]}}`: "object",
		`{"action":"a","link":"http://ci.example"}`:                       "https",
		`{"action":"a","link":"https://bank.example@evil.example"}`:       "user name",
		`{"action":"a","link":"https://ci.example/a b"}`:                  "spaces",
		`{"action":"a","command":"` + r.Fake.Token + `"}`:                 "bot token",
	} {
		api.wantError(api.put("k", body, http.StatusBadRequest), fault.InvalidArgument, words)
	}
	for _, key := range []string{"a%20b", "a%2Fb", strings.Repeat("k", 129), "k?wait=-1", "k?wait=soon", "k?wait=NaN"} {
		api.put(key, `{"action":"a"}`, http.StatusBadRequest)
	}
	half := strings.Repeat("x", 600_000)
	api.wantError(api.put("k", `{"action":"a","details":"`+half+`","command":"`+half+`"}`,
		http.StatusRequestEntityTooLarge), fault.LimitExceeded, "1 MiB")
}

func TestAskWithAKeyIsTheSameQuestionAndExitsZeroOnce(t *testing.T) {
	t.Parallel()
	r, api := listening(t)
	arguments := filepath.Join(r.Dir, "arguments.json")
	r.Check(os.WriteFile(arguments, []byte("\uFEFF{\r\n \"to\": 7\r\n}\r\n"), 0o600))
	args := []string{"ask", "Migrate?", "--key", "m7", "--tool", "db/migrate", "--arguments", arguments, "--link",
		"https://ci.example/7", "--expires", "2d"}
	first := r.Launch(elsewhere(r, api.API, args...))
	card := r.Card("Migrate?")
	e2etest.WantAsked(t, r.Stop(first), 1, "")
	api.put("m7", `{"action":"Migrate?","tool":{"server":"db","name":"migrate","arguments":{"to":7}},
		"link":"https://ci.example/7","expires_in_seconds":172800}`, http.StatusAccepted)

	second := r.Start(append(args, "--json")...) // with the state folder, and no token
	r.Tap(card, "Approve")
	if got := r.Wait(second); got.Code != 0 || !strings.Contains(got.Stdout, `"claimed":true`) {
		t.Fatal(got)
	}
	third := r.RunCommand(elsewhere(r, api.API, args...))
	e2etest.WantAsked(t, third, 1, "")
	e2etest.WantText(t, third.Stderr, "claimed already")
	e2etest.WantOneDiagnostic(t, r.Run("ask", "Another?", "--key", "m7"), 2, "another question")
	e2etest.WantAsked(t, r.Run("ask", "Unset?", "--key", ""), 2, "")
	wantOneCard(t, r, "Migrate?")

	e2etest.SaveToolRules(r, `{"tool":"db/*","then":"deny"}`)
	e2etest.WantAsked(t, r.Run("ask", "Again?", "--tool", "db/migrate"), 1, "rejected\n")
}

func TestMetricsCountOutcomes(t *testing.T) {
	t.Parallel()
	r, api := listening(t)
	api.put("a", `{"action":"First"}`, http.StatusAccepted)
	api.put("b", `{"action":"Second"}`, http.StatusAccepted)
	r.Tap(r.Card("First"), "Approve")
	api.awaits("a", approval.Approved)
	e2etest.WantText(t, api.begin(http.MethodGet, "/metrics", "")(http.StatusOK).Text,
		"\nproceed_pending_requests 1\n", `proceed_outcomes_total{resolution="approved"} 1`,
		`proceed_outcomes_total{resolution="rejected"} 0`,
		`proceed_answer_seconds_bucket{le="60"} 1`, "proceed_answer_seconds_count 1", `proceed_chat_up{chat="telegram"} 1`)
}

func TestABrokerThatCanReachNobodySaysSo(t *testing.T) {
	t.Parallel()
	r := rigtest.New(t)
	address := r.ReserveAddress()
	r.Init()
	r.Serve("--listen", address)
	api := newCaller(t, r.NewAPI("http://"+address, "default"))
	api.wantError(api.put("k", `{"action":"Anybody?"}`, http.StatusServiceUnavailable), fault.NotPaired, "")
	api.get("k", http.StatusNotFound)
}
