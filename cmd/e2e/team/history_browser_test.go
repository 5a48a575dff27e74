//go:build browser

package team_test

import (
	"fmt"
	"testing"
	"time"

	"proceed-mcp/cmd/e2e/e2etest"
	"proceed-mcp/cmd/internal/rig/rigtest"
	"proceed-mcp/state/approval"
	"proceed-mcp/state/home"
	"proceed-mcp/state/journal"
	"proceed-mcp/state/ledger"
	"proceed-mcp/wire/page/pagetest"
)

func TestTheHistoryInABrowser(t *testing.T) {
	page := pageOfAnswers(rigtest.Paired(t))
	for _, width := range []int{pagetest.Phone, pagetest.Desk} {
		view := pagetest.Open(t, "history", []byte(page), width)
		e2etest.WantText(t, view.Text, "Questions by day", "Asked most", `{"command": "go test"`, "<script>alert(1)</script>")
	}
}

func TestAHundredThousandRequestsInABrowser(t *testing.T) {
	const requests = 100_000
	r := rigtest.New(t)
	r.Init()
	state, err := home.Open(r.StateDir)
	r.Check(err)
	book, _, err := ledger.Open(state.Folder())
	r.Check(err)
	var batch []journal.Record
	for n := range requests {
		at := approval.At(time.Now().Add(time.Duration(n-requests) * time.Minute))
		request := approval.Reserve(approval.Owner{ID: "ci"}, approval.NewTicket(), "ci", at)
		question := approval.Question{Origin: approval.FromAsk, Action: fmt.Sprint("Deploy api-", n%5000), LifetimeMillis: time.Hour.Milliseconds()}
		request.Ask(approval.Screened{Question: question}, approval.Terms{}, at)
		answer := approval.Answer{Verb: approval.Approve, Person: approval.DefaultPerson, Channel: "telegram"}
		if n%9 == 0 {
			answer.Verb = approval.Reject
		}
		request.Decide(answer, nil, at.Add(time.Duration(n%900)*time.Second))
		if batch = append(batch, ledger.Asked(request), ledger.Updated(request)); len(batch) == 10_000 {
			r.Check(book.Append(batch))
			batch = nil
		}
	}
	r.Check(book.Close())

	page := r.Succeed("history", "--html")
	if len(page) > 500<<10 {
		t.Errorf("the page has %d bytes", len(page))
	}
	view := pagetest.Open(t, "long-history", []byte(page), pagetest.Phone)
	e2etest.WantText(t, view.Text, "100000 requests", "11112 rejected", "the latest 500 of 100000", "--since", "earlier in")
}
