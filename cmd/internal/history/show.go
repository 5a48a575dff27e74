package history

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"strings"
	"time"

	"proceed-mcp/state/approval"
	"proceed-mcp/state/fault"
	"proceed-mcp/state/journal"
	"proceed-mcp/state/ledger"
	"proceed-mcp/state/policy"
	"proceed-mcp/wire/card"
)

// Show writes one request in full, for a person or as a line of JSON.
func Show(ctx context.Context, file *journal.Reader, id approval.ID, asJSON bool, output io.Writer) error {
	history, err := ledger.ReadHistory(ctx, file)
	if err != nil {
		return err
	}
	request, err := history.Request(id)
	if err != nil {
		return err
	}
	if request == nil {
		return fault.New(fault.NotFound, "there is no request %s, or it was pruned; proceed-mcp history lists them", id)
	}
	entry := newEntry(request)
	if err := entry.addGrantEnd(history); err != nil {
		return err
	}
	var page requestPage
	if asJSON {
		err = WriteVisibleJSON(&page.Buffer, entry)
		page.WriteByte('\n')
	} else {
		err = page.describe(entry, history)
	}
	if err == nil {
		_, err = page.WriteTo(output)
	}
	return err
}

// requestPage is one request in full, for a person.
type requestPage struct{ bytes.Buffer }

func (p *requestPage) row(name, format string, args ...any) {
	fmt.Fprintf(p, "%-10s%s\n", name, fmt.Sprintf(format, args...))
}

func (p *requestPage) quote(name string, texts ...string) {
	for _, text := range texts {
		if text != "" {
			p.WriteString(strings.TrimPrefix(name+"\n", "\n") + card.Quote(text))
			name = ""
		}
	}
}

func shownTime(at approval.Instant) string {
	return at.Time().Local().Format(time.DateTime + " -07:00")
}

func (p *requestPage) describe(e *Entry, history *ledger.History) error {
	p.row("Request", "%s", e.ID)
	p.row("State", "%s", e.stateWords(approval.At(time.Now())))
	p.row("Asked", "%s by %s, through %s", shownTime(e.CreatedAt), e.OwnerID, e.Origin)
	if e.Requester != "" {
		p.row("Requester", "%s", card.Escape(e.Requester))
	}
	if e.Channel != "" {
		p.row("Channel", "#%s", card.Escape(e.Channel))
	}
	if len(e.Approvers) > 0 && (e.Origin == approval.FromNotify || e.Origin == approval.FromTurn) {
		p.row("For", "%s", strings.Join(e.Approvers, ", "))
	} else if len(e.Approvers) > 0 {
		p.row("Needs", "%s from %s", card.Count(e.ApprovalsNeeded, "approval"), strings.Join(e.Approvers, ", "))
	}
	for _, vote := range e.AnsweredBy {
		p.row("Answer", "%s %s by %s on %s", shownTime(vote.At), vote.Answer, vote.Person,
			strings.TrimSuffix(vote.Channel+" ("+vote.Account+")", " ()"))
	}
	if e.ResolvedAt != nil {
		p.row("Ended", "%s as %s", shownTime(*e.ResolvedAt), *e.DecisionID)
	} else {
		p.row("Expires", "%s", shownTime(e.ExpiresAt))
	}
	if e.Follows != (approval.ID{}) {
		p.row("Follows", "%s, the same call at an earlier check", e.Follows)
	}
	for _, id := range e.Grants {
		if err := p.describeGrant(id, history); err != nil {
			return err
		}
	}
	p.quote("The grant that it made covers", e.GrantCovers)
	p.quote("Why it never arrived", e.Undelivered)
	p.quote("Rule", e.Rule, e.RuleReason)
	p.quote("Risk", e.Risk)
	p.quote("Sensitive", e.Sensitive)
	p.quote("Response", e.ResponseText)
	p.quote("Agent", strings.TrimSpace(e.Agent+" "+e.SessionID))
	p.quote("Project", e.Project)
	p.quote("Branch", e.Branch)
	if e.Label != e.OwnerID {
		p.quote("Label", e.Label)
	}
	p.quote("Action", e.Action)
	p.quote("Context", e.Context)
	p.quote("Choices", e.Choices...)
	p.quote("Details", e.Details)
	return nil
}

func (p *requestPage) describeGrant(id approval.ID, history *ledger.History) error {
	p.row("Grant", "%s", id)
	grant, err := history.Grant(id)
	if err != nil || grant == nil {
		return err
	}
	p.row("", "made %s by %s, %s", shownTime(grant.MadeAt), grant.Maker(nil), grantSpanWords(grant.Span))
	end, err := history.GrantEnd(id)
	if end != 0 {
		p.row("", "ended %s", shownTime(end))
	}
	p.quote("", approval.Masked(policy.Describe(grant.Scopes)))
	return err
}
