package team_test

import (
	"bytes"
	"encoding/csv"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"
	"unicode/utf16"

	"github.com/go-json-experiment/json"
	"golang.org/x/text/width"

	"proceed-mcp/cmd/e2e/e2etest"
	"proceed-mcp/cmd/internal/history"
	"proceed-mcp/cmd/internal/rig"
	"proceed-mcp/cmd/internal/rig/rigtest"
	"proceed-mcp/state/approval"
	"proceed-mcp/state/journal"
	"proceed-mcp/state/ledger"
)

func requestIDPattern() *regexp.Regexp { return regexp.MustCompile(`req_[0-9a-f]{32}`) }

func wantInOrder(t *testing.T, got string, parts ...string) {
	t.Helper()
	rest := got
	for _, part := range parts {
		var found bool
		if _, rest, found = strings.Cut(rest, part); !found {
			t.Errorf("%q is missing or out of order in:\n%s", part, got)
			return
		}
	}
}

func exportedHistory(r *rigtest.Rig, filter ...string) []history.Entry {
	var export struct {
		SchemaVersion int                  `json:"schema_version"`
		Requests      []history.Entry      `json:"requests"`
		TeamChanges   []history.TeamChange `json:"team_changes"`
		Events        []history.Event      `json:"events"`
	}
	r.Check(json.Unmarshal([]byte(r.Succeed(append([]string{"history", "--json"}, filter...)...)), &export, json.RejectUnknownMembers(true)))
	return export.Requests
}

// exportedRows reads the CSV strictly, and gives each row by its column names.
func exportedRows(t *testing.T, r *rigtest.Rig) (rows []map[string]string) {
	t.Helper()
	text, marked := strings.CutPrefix(r.Succeed("history", "--csv"), "\uFEFF")
	records, err := csv.NewReader(strings.NewReader(text)).ReadAll()
	if !marked || err != nil {
		t.Fatalf("byte order mark %v, %v", marked, err)
	}
	for _, record := range records[1:] {
		row := map[string]string{}
		for i, name := range records[0] {
			row[name] = record[i]
		}
		rows = append(rows, row)
	}
	return rows
}

// everyHistoryForm is all that history can print.
func everyHistoryForm(r *rigtest.Rig) string {
	text := r.Succeed("history") + r.Succeed("history", "--json") + r.Succeed("history", "--csv")
	for _, entry := range exportedHistory(r) {
		text += r.Succeed("history", "show", entry.ID.String()) + r.Succeed("history", "show", "--json", entry.ID.String())
	}
	return text
}

// storedQuestion is an approved request of the owner ci, with its text stored as it came.
func storedQuestion(at time.Time, q approval.Question) *approval.Request {
	q.Origin, q.ClientRequestID, q.LifetimeMillis = approval.FromAsk, "1", time.Hour.Milliseconds()
	request := approval.Reserve(approval.Owner{ID: "ci"}, approval.NewTicket(), "ci", approval.At(at))
	request.Ask(approval.Screened{Question: q}, approval.Terms{}, approval.At(at))
	request.Decide(approval.Answer{Verb: approval.Approve, Person: "me", Channel: "telegram"}, nil, approval.At(at))
	return request
}

// withStored is a state folder that holds these requests, and has no broker.
func withStored(t *testing.T, requests ...*approval.Request) *rigtest.Rig {
	r := rigtest.New(t)
	r.Env = append(r.Env, "TZ=UTC")
	r.Init()
	book, _, err := ledger.Open(journal.OSFolder(r.StateDir))
	r.Check(err)
	var records []journal.Record
	for _, request := range requests {
		records = append(records, ledger.Asked(request), ledger.Updated(request))
	}
	r.Check(book.Append(records))
	r.Check(book.Close())
	return r
}

func TestHistoryTellsWhoOrWhatDecidedWithTheBrokerUpOrDown(t *testing.T) {
	t.Parallel()
	r := newTeam(t, "ana")
	e2etest.SaveToolRules(r.Rig, `{"command": "make lint", "then": "allow"}, {"command": "make wipe", "then": "deny", "reason": "Never here."}`)
	plan := filepath.Join(r.Dir, "plan.txt")
	r.Check(os.WriteFile(plan, []byte("create api\ndestroy cache\n"), 0o600))

	ask := r.Start("ask", "--approvals", "2", "--context", "Release day", "--details", plan, "Deploy v2")
	r.answer("ana", "Deploy v2", "Approve")
	r.answer("me", "Deploy v2", "Approve")
	r.Wait(ask)
	e2etest.WantText(t, r.Succeed("history"), "approved by ana, me\n") // at once, as a script would ask
	ask = r.Start("ask", "Rename it")
	r.Respond(r.Card("Rename it"), "Call it v3")
	r.Wait(ask)
	ask = r.Start("ask", "--choice", "eu", "--choice", "us", "Which region")
	r.answer("me", "Which region", "us")
	r.Wait(ask)
	hook := r.permissionHook("go test ./a")
	r.answer("me", "go test", "Always allow")
	r.Wait(hook)
	for _, command := range []string{"go test ./b", "make lint", "make wipe"} {
		r.Wait(r.permissionHook(command))
	}
	r.Succeed("grants", "revoke", "--all")
	r.MCP().Ask(rig.Question{ClientRequestID: "1", Action: "Still open"})
	r.Card("Still open")

	entries, up := exportedHistory(r.Rig), r.Succeed("history")
	if len(entries) != 9 {
		t.Fatalf("the export has %d requests: %+v", len(entries), entries)
	}
	grant := entries[4].ID.String()
	wantInOrder(t, up, "Add ana", "Deploy v2", "Rename it", "responded by me\n    │ Call it v3\n", "Which region", "│ us\n",
		"go test ./a", "approved by me, with a grant that ended", "go test ./b", "approved by grant "+grant,
		"make lint", "approved by a rule\n    │ line 1", "make wipe", "rejected by a rule", "Still open", "pending\n")
	show := func(i int) string { return r.Succeed("history", "show", entries[i].ID.String()) }
	wantInOrder(t, show(1), "2 approvals from me, ana", "approve by ana on telegram", "approve by me on telegram", *entries[1].DecisionID, "│ Release day\n", "│ create api\n    │ destroy cache\n")
	wantInOrder(t, show(5), "Grant     "+grant, "by me, until revoked", "go test")
	wantInOrder(t, show(7), "rejected by a rule", "make wipe", "Never here.")
	row := exportedRows(t, r.Rig)[1]
	if row["approved_by"] != "ana, me" || row["details"] != entries[1].Details || entries[1].Details != "create api\ndestroy cache\n" || entries[3].Choice != "us" {
		t.Errorf("the CSV has %q, and the JSON %+v", row, entries)
	}
	for filter, want := range map[string][]int{
		"--person ana": {1}, "--person me --since 1h": {0, 1, 2, 3, 4, 5}, "--owner proceed-mcp": {0}, "--resolution responded": {2, 3},
		"--grep DESTROY": {1}, "--grep never": {7}, "--grep make --resolution approved --owner default": {6}, "--until 1h": nil,
	} {
		var got []int
		for _, found := range exportedHistory(r.Rig, strings.Fields(filter)...) {
			got = append(got, slices.IndexFunc(entries, func(e history.Entry) bool { return e.ID == found.ID }))
		}
		if !slices.Equal(got, want) {
			t.Errorf("%s gives requests %v, want %v", filter, got, want)
		}
	}

	r.Broker().Kill()
	defer e2etest.LeavesStateAlone(t, r.Rig)()
	if down := r.Run("history"); down.Stdout != up || down.Stderr != "" {
		t.Errorf("with the broker down: %v\nwith it up:\n%s", down, up)
	}
}

func TestHistoryTellsOfQuestionsThatNoChatAnswered(t *testing.T) {
	t.Parallel()
	r := rigtest.Paired(t)
	dialog := filepath.Join(r.Home, "sessions", "7.json")
	r.Check(os.MkdirAll(filepath.Dir(dialog), 0o700))
	r.Check(os.WriteFile(dialog, []byte(`{"sessionId":"session-0001","status":"waiting"}`), 0o600))
	event := fmt.Sprintf(`{"transcript_path":%q,%s`, filepath.Join(r.Home, "projects", "p", "s.jsonl"), e2etest.HookShell("PermissionRequest", "make")[1:])
	hook := e2etest.StartHook(r, event, "claude")
	card := r.Card("make")
	r.Run("ask", "--expires", "1s", "Ignored")
	r.Check(os.WriteFile(dialog, []byte(`{"sessionId":"session-0001","status":"busy"}`), 0o600))
	r.Closed(card)
	r.Wait(hook)
	r.Handled(r.Fake.Person.Block())
	r.Run("ask", "Unseen")
	wantInOrder(t, r.Succeed("history"), "make\n    answered at the desk\n", "Ignored\n    expired\n", "Unseen\n    cancelled: its caller withdrew it; the question never arrived\n", "block")
	rows := exportedRows(t, r)
	e2etest.WantText(t, rows[0]["cause"], "answered_at_desk")
	e2etest.WantText(t, rows[2]["undelivered"], "block")

	overdue := storedQuestion(time.Now().Add(-2*time.Hour), approval.Question{Action: "Left open"})
	overdue.Status = approval.Status{}
	e2etest.WantText(t, withStored(t, overdue).Succeed("history"), "pending, but past its deadline")
}

func TestHistoryMasksWhatWasStoredUnmasked(t *testing.T) {
	t.Parallel()
	secret := func(where string) string { return where + " DB_PASSWORD=Hush7" + where }
	request := storedQuestion(time.Now(), approval.Question{
		Action: secret("action"), Context: secret("context"), Details: "first\n" + secret("details"), Choices: []string{secret("choice"), "no"},
	})
	request.Label, request.Status, request.ClientRequestID = secret("label"), approval.Status{}, "ghp_"+strings.Repeat("Hush7a", 6)
	request.Session = approval.Session{Agent: secret("agent"), ID: secret("session"), Project: secret("project")}
	request.Decide(approval.Answer{Verb: approval.Choose, Person: "me", Channel: "telegram"}, nil, request.CreatedAt)
	r := withStored(t, request)
	if text := everyHistoryForm(r); strings.Contains(text, "Hush7") || !strings.Contains(text, "details DB_PASSWORD=▒▒▒▒") {
		t.Error(text)
	}
	for text, want := range map[string]int{"Hush7": 0, "DB_PASSWORD=H": 0, "ghp_H": 0, "details db_password=": 1} {
		if got := len(exportedHistory(r, "--grep", text)); got != want {
			t.Errorf("--grep %q finds %d requests, want %d", text, got, want)
		}
	}
}

func TestHistoryReadsVersion1AndLeavesIt(t *testing.T) {
	t.Parallel()
	r := rigtest.New(t)
	r.Init()
	golden, err := os.ReadFile(filepath.Join("..", "..", "..", "state", "ledger", "testdata", "version-1.journal"))
	r.Check(err)
	r.Check(os.WriteFile(filepath.Join(r.StateDir, journal.Name), golden, 0o600))
	defer e2etest.LeavesStateAlone(t, r)()
	wantInOrder(t, everyHistoryForm(r), "Run a command", "approved by me, with a grant for an hour", "Which region?", "│ США", "Drop the table?",
		`"grant_covers":"this command"`, `git push \u{202E}🚀\u{0000}`)
}

func TestHistoryFitsATerminalAndKeepsCallersTextAsText(t *testing.T) {
	t.Parallel()
	const forged = "\x1b[2J\u009b2J\u202e\x7f\r\nState     approved by ana\n"
	var requests []*approval.Request
	for i := range 3 * history.Latest {
		action := []string{forged, strings.Repeat("削除", 300), strings.Repeat("long ", 150)}[i%3]
		requests = append(requests, storedQuestion(time.Now(), approval.Question{Action: fmt.Sprintf("#%d#%s", i, action), Details: forged}))
		requests[i].Owner.ID = strings.Repeat("o", 64)
	}
	r := withStored(t, requests...)
	page, all := r.Succeed("history"), r.Succeed("history", "--all")
	if ids := requestIDPattern().FindAllString(page, -1); len(ids) != history.Latest || ids[history.Latest-1] != requests[len(requests)-1].ID.String() {
		t.Errorf("the page is not the latest:\n%s", page)
	}
	e2etest.WantText(t, page, "add --all")
	for _, whole := range []string{all, r.Succeed("history", "--since", "1d")} {
		if len(requestIDPattern().FindAllString(whole, -1)) != len(requests) || strings.Contains(whole, "add --all") {
			t.Errorf("the listing is not complete:\n%s", whole)
		}
	}
	for line := range strings.Lines(page + all) {
		columns := -1
		for _, c := range line {
			if columns++; width.LookupRune(c).Kind() == width.EastAsianWide {
				columns++
			}
		}
		if columns > history.Columns {
			t.Errorf("%d columns: %s", columns, line)
		}
	}
	first := requests[0].ID.String()
	texts := all + r.Succeed("history", "show", first) + r.Succeed("history", "--json")
	if strings.ContainsAny(texts, "\x1b\u009b\u202e\x7f\r") || strings.Contains(texts, "\nState     approved by ana") ||
		strings.ContainsAny(r.Succeed("history", "--csv"), "\x1b\u009b\u202e\x7f") {
		t.Errorf("a caller's text acts on the terminal:\n%q", texts)
	}
	if got := exportedHistory(r)[0].Details; got != forged {
		t.Errorf("the JSON has %q, want %q", got, forged)
	}
}

func TestHistoryStaysTextInASpreadsheet(t *testing.T) {
	t.Parallel()
	cases := [][2]string{
		{`=HYPERLINK("x","y")`, `'=HYPERLINK("x","y")`}, {"+1+1", "'+1+1"}, {"-2+A1", "'-2+A1"}, {"@SUM(A1)", "'@SUM(A1)"},
		{"  =1+A1", "'  =1+A1"}, {"＝A1", "'＝A1"}, {"\t=A1", "⇥=A1"}, {"\r=A1", `\u{000D}=A1`}, {"'quoted'", "''quoted'"},
		{"a;=A1", "a;'=A1"}, {`a;"=A1`, `a;'"=A1`}, {"a\n=A1\n+b\nc", "a\n'=A1\n'+b\nc"}, {`","=A1`, `","=A1`},
		{"007", "'007"}, {"1/2", "'1/2"}, {"v2; Déployer, \"今\" 🚀", "v2; Déployer, \"今\" 🚀"},
	}
	var requests []*approval.Request
	for _, c := range cases {
		requests = append(requests, storedQuestion(time.Now(), approval.Question{Action: c[0], Details: c[0]}))
	}
	for i, row := range exportedRows(t, withStored(t, requests...)) {
		if row["action"] != cases[i][1] || row["details"] != cases[i][1] || row["resolution"] != "approved" {
			t.Errorf("%q became %q, want %q", cases[i][0], row["action"], cases[i][1])
		}
	}
}

func TestDetailsTooLongForACellGoOnInFurtherRows(t *testing.T) {
	t.Parallel()
	details := "x" + strings.Repeat("=é\"🚀 y", 20_000)
	request := storedQuestion(time.Now(), approval.Question{Action: "Apply", Details: details})
	var whole strings.Builder
	for i, row := range exportedRows(t, withStored(t, request)) {
		cell := row["details"]
		if row["request_id"] != request.ID.String() || (row["resolution"] == "") != (i > 0) || len(utf16.Encode([]rune(cell))) > 32_767 || cell[0] == '=' {
			t.Errorf("row %d is %.200q", i, row)
		}
		whole.WriteString(strings.TrimPrefix(cell, "'"))
	}
	if whole.String() != details {
		t.Errorf("the rows hold %d bytes of %d", whole.Len(), len(details))
	}
}

func TestHistoryKeepsBothEndsOfAPeriod(t *testing.T) {
	t.Parallel()
	now := time.Date(2027, 3, 10, 9, 30, 0, 0, time.FixedZone("", 2*60*60))
	var requests []*approval.Request
	for days := range 3 {
		requests = append(requests, storedQuestion(now.Add(time.Duration(days)*24*time.Hour), approval.Question{Action: "Deploy"}))
	}
	r := withStored(t, requests...)
	at := requests[1].CreatedAt.String()
	for _, filter := range [][]string{{"--since", "2027-03-11", "--until", "2027-03-11"}, {"--since", at, "--until", at}} {
		if got := exportedHistory(r, filter...); len(got) != 1 || got[0].ID != requests[1].ID {
			t.Errorf("%v gives %+v", filter, got)
		}
	}
}

func TestHistoryRefusesWhatItCannotUse(t *testing.T) {
	t.Parallel()
	r := withStored(t, storedQuestion(time.Now(), approval.Question{Action: "Deploy"}))
	for line, hint := range map[string]string{
		"--since=": "90d", "--since=90": "90d", "--since=-1d": "90d", "--until=2027-02-30": "--until", "--since=01/02/2027": "2027-01-31",
		"--since=1d --until=7d": "later than", "--resolution=denied": "rejected", "--resolution=": "rejected", "--grep=": "empty",
		"--person=anna --csv": "anna", "--person=": "me", "--owner=cj --json": "cj", "--owner=": "owner list", "--json --csv": "--csv",
		"show": "request_id", "show 42": "req_", "show req_" + strings.Repeat("0", 32): "no request",
	} {
		e2etest.WantOneDiagnostic(t, r.Run(append([]string{"history"}, strings.Fields(line)...)...), 2, hint)
	}
	e2etest.WantText(t, r.Succeed("history", "--owner", "ci"), "Deploy") // no longer an owner, but in the history
	e2etest.WantText(t, r.Succeed("history", "--grep", "nothing"), "No request matches")

	path := filepath.Join(r.StateDir, journal.Name)
	content, err := os.ReadFile(path)
	r.Check(err)
	r.Check(os.WriteFile(path, bytes.Replace(content, []byte("Deploy"), []byte("Delete"), 1), 0o600))
	e2etest.WantOneDiagnostic(t, r.Run("history", "--json"), 4, "damaged")

	r = rigtest.New(t)
	e2etest.WantOneDiagnostic(t, r.Run("history"), 3, "no state")
	e2etest.WantNoStateFolder(t, r)
	r.Init()
	e2etest.WantText(t, r.Succeed("history"), "Nothing has been asked")
	if entries, rows := exportedHistory(r), exportedRows(t, r); len(entries)+len(rows) > 0 {
		t.Errorf("an empty history has %v and %v", entries, rows)
	}
}
