package history

import (
	"bufio"
	"bytes"
	"fmt"
	"io"
	"strings"
	"sync/atomic"

	"proceed-mcp/state/approval"
	"proceed-mcp/wire/card"
)

// Columns is the width that a text listing fits.
const Columns = 80

const listedTime = "2006-01-02 15:04"

// textPrinter lists the history for a person, in lines that fit Columns. Callers' text is behind a gutter.
type textPrinter struct {
	now               approval.Instant
	earlier, filtered bool
	listed            atomic.Bool
}

func (*textPrinter) begin(output *bufio.Writer) io.Writer { return output }

func (t *textPrinter) entry(text *bytes.Buffer, e *Entry) error {
	const indent, ownerWidth = "    ", Columns - len(listedTime) - len("  req_  ") - 2*len(e.ID) - 1
	t.listed.Store(true)
	text.Write(e.CreatedAt.Time().Local().AppendFormat(text.AvailableBuffer(), listedTime))
	text.WriteString("  " + e.ID.String() + "  " + card.MaskedLine(e.OwnerID, ownerWidth) + "\n")
	text.WriteString(card.QuoteLine(e.Action, Columns))
	text.WriteString(indent + card.MaskedLine(e.stateWords(t.now), Columns-len(indent)-1) + "\n")
	if e.decidedBy(approval.ByRule) {
		text.WriteString(card.QuoteLine(e.Rule, Columns))
	}
	for _, why := range []string{e.ResponseText, e.Undelivered} {
		if why != "" {
			text.WriteString(card.QuoteLine(why, Columns))
		}
	}
	return nil
}

func (t *textPrinter) end(output *bufio.Writer, changes Changes) error {
	var text strings.Builder
	switch {
	case t.listed.Load():
	case t.filtered:
		text.WriteString("No request matches.\n")
	default:
		text.WriteString("Nothing has been asked.\n")
	}
	line := func(at approval.Instant, words string) {
		fmt.Fprintf(&text, "%s  %s\n", localTime(at), card.MaskedLine(words, Columns-len(listedTime)-3))
	}
	if len(changes.Team) > 0 {
		text.WriteString("\nChanges to the people that needed no approval\n")
	}
	for _, change := range changes.Team {
		line(change.At, change.Words())
	}
	if len(changes.Events) > 0 {
		text.WriteString("\nChanges to owners, rules and the history\n")
	}
	for _, event := range changes.Events {
		line(event.At, event.Words())
	}
	if t.earlier {
		fmt.Fprintf(&text, "\nThese are the latest %d. For more, add --all or a filter such as --since 7d.\n", Latest)
	}
	if t.listed.Load() && !t.filtered {
		text.WriteString("\nproceed-mcp history show <request_id> gives one in full.\n")
	}
	_, err := output.WriteString(text.String())
	return err
}

func (e *Entry) decidedBy(decider approval.Decider) bool {
	return e.DecidedBy != nil && *e.DecidedBy == decider
}

// stateWords says how a request stands and who brought that about, without caller text.
func (e *Entry) stateWords(now approval.Instant) string {
	approvers, deciders := e.approvedBy(), Deciders(e.Resolution, e.AnsweredBy)
	words := string(e.Resolution)
	switch {
	case e.Resolution == approval.Pending && now >= e.ExpiresAt:
		words = "pending, but past its deadline"
	case e.Cause == approval.AnsweredAtDesk || e.Cause == approval.MovedToDesk:
		words = e.Cause.Words()
	case e.Cause != "":
		words += ": " + e.Cause.Words()
	case e.decidedBy(approval.ByRule):
		words += " by a rule"
	case len(e.Grants) == 1:
		words += " by grant " + e.Grants[0].String()
	case len(e.Grants) > 1:
		words += " by " + card.Count(len(e.Grants), "grant")
	case e.decidedBy(approval.ByGrant):
		words += " by a grant"
	case len(deciders) > 0:
		words += " by " + strings.Join(deciders, ", ")
	}
	if e.Undelivered != "" {
		words += "; the question never arrived"
	}
	if e.lostReply != "" {
		words += "; " + e.lostReply
	}
	if e.Follows != (approval.ID{}) {
		words += " (earlier check)"
	}
	if e.GrantEndedAt != 0 {
		words += ", with a grant that ended " + localTime(e.GrantEndedAt)
	} else if e.Granted != "" {
		words += ", with a grant " + grantSpanWords(e.Granted)
	}
	if e.Resolution == approval.Approved && !*e.Received && e.Origin != approval.FromPeople {
		words += "; no caller has received it"
	}
	if e.Resolution != approval.Approved && (len(approvers) > 0 || e.ApprovalsNeeded > 1) {
		words += fmt.Sprintf("; %d of %d approvals", len(approvers), e.ApprovalsNeeded)
		if len(approvers) > 0 {
			words += ": " + strings.Join(approvers, ", ")
		}
	}
	return words
}

func grantSpanWords(span approval.GrantSpan) string {
	switch span {
	case approval.ForAlways, approval.ForProject:
		return "until revoked"
	case approval.ForSession:
		return "for the session"
	default:
		return "for an hour"
	}
}
