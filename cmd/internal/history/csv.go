package history

import (
	"bufio"
	"bytes"
	"io"
	"strconv"
	"strings"
	"unicode/utf8"

	"proceed-mcp/state/approval"
	"proceed-mcp/wire/card"
)

// csvPrinter is RFC 4180 with every text in quotes, which encoding/csv cannot be told to do:
// spreadsheets also split an unquoted cell at a semicolon.
type csvPrinter struct{}

const (
	// The byte order mark makes Excel read UTF-8.
	csvHeader = "\uFEFFrequest_id,created_at,owner_id,action,resolution,resolved_at,decided_by,approved_by," +
		"answered_by,approvals_needed,approvers,rule,rule_reason,grants,granted,grant_covers,grant_ended_at,follows," +
		"cause,undelivered,response_text,decision_id,expires_at,origin,session_label,agent,session_id,project,risk," +
		"choices,context,details,branch,requester,channel_name,voter_accounts,received\r\n"
	// maxCellBytes stays under Excel's 32,767 characters, past which a cell spills into new rows, out of its quotes.
	maxCellBytes = 32_000
)

func (csvPrinter) begin(output *bufio.Writer) io.Writer {
	_, _ = output.WriteString(csvHeader)
	return output
}

func (csvPrinter) end(*bufio.Writer, Changes) error { return nil }

func (csvPrinter) entry(text *bytes.Buffer, e *Entry) error {
	row := csvRow{Buffer: text}
	var resolvedAt, decidedBy, decisionID, grantEndedAt, follows string
	if e.ResolvedAt != nil {
		resolvedAt, decisionID = e.ResolvedAt.String(), *e.DecisionID
	}
	if e.DecidedBy != nil {
		decidedBy = string(*e.DecidedBy)
	}
	if e.GrantEndedAt != 0 {
		grantEndedAt = e.GrantEndedAt.String()
	}
	if e.Follows != (approval.ID{}) {
		follows = e.Follows.String()
	}
	var votes, accounts, grants []string
	for _, vote := range e.AnsweredBy {
		votes = append(votes, vote.Person+" "+string(vote.Answer)+" "+vote.Channel+" "+vote.At.String())
		accounts = append(accounts, vote.Account)
	}
	for _, id := range e.Grants {
		grants = append(grants, id.String())
	}
	row.bare(e.ID.String(), e.CreatedAt.String())
	row.texts(e.OwnerID, e.Action)
	row.bare(string(e.Resolution), resolvedAt, decidedBy)
	row.texts(strings.Join(e.approvedBy(), ", "), strings.Join(votes, "\n"))
	row.bare(strconv.Itoa(e.ApprovalsNeeded))
	row.texts(strings.Join(e.Approvers, ", "), e.Rule, e.RuleReason)
	row.bare(strings.Join(grants, " "), string(e.Granted))
	row.texts(e.GrantCovers)
	row.bare(grantEndedAt, follows, string(e.Cause))
	row.texts(e.Undelivered, e.ResponseText)
	row.bare(decisionID, e.ExpiresAt.String(), string(e.Origin))
	row.texts(e.Label, e.Agent, e.SessionID, e.Project, e.Risk, strings.Join(e.Choices, "\n"), e.Context, e.Details)
	row.texts(e.Branch, e.Requester, e.Channel, strings.TrimSpace(strings.Join(accounts, " ")))
	if e.Received != nil {
		row.bare(strconv.FormatBool(*e.Received))
	} else {
		row.bare("")
	}
	row.finish(e.ID)
	return nil
}

// csvRow writes one row. A text that is too long for a cell goes on in further rows, which hold only it and the id.
type csvRow struct {
	*bytes.Buffer
	column    int
	overflows []csvOverflow
}

type csvOverflow struct {
	column int
	text   string
}

// bare writes cells that need no quotes.
func (r *csvRow) bare(cells ...string) {
	for _, cell := range cells {
		r.column++
		if r.column > 1 {
			r.WriteByte(',')
		}
		r.WriteString(cell)
	}
}

// texts writes masked texts, with what cannot be seen escaped as on a card.
func (r *csvRow) texts(cells ...string) {
	for _, cell := range cells {
		r.bare("")
		if cell == "" {
			continue
		}
		if rest := r.quoted(card.MaskedText(cell)); rest != "" {
			r.overflows = append(r.overflows, csvOverflow{r.column, rest})
		}
	}
}

func (r *csvRow) finish(id approval.ID) {
	r.WriteString("\r\n")
	for _, overflow := range r.overflows {
		for rest := overflow.text; rest != ""; {
			r.WriteString(id.String() + strings.Repeat(",", overflow.column-1))
			rest = r.quoted(rest)
			r.WriteString(strings.Repeat(",", r.column-overflow.column) + "\r\n")
		}
	}
}

// quoted writes as much of a text as fits a cell, and returns the rest. An apostrophe keeps a spreadsheet from
// computing it. One also follows a semicolon or a line break, where Excel starts a cell in half the world's locales.
func (r *csvRow) quoted(text string) (rest string) {
	r.WriteByte('"')
	limit := r.Len() + maxCellBytes
	if startsFormula(strings.TrimLeft(text, " \n")) || text[0] == '\'' || looksLikeNumber(text) {
		r.WriteByte('\'')
	}
	for text != "" && r.Len() < limit {
		end := min(limit-r.Len(), len(text))
		if i := strings.IndexAny(text[:end], "\";\n"); i >= 0 {
			end = i + 1
		}
		for end < len(text) && !utf8.RuneStart(text[end]) {
			end++
		}
		r.WriteString(text[:end])
		last := text[end-1]
		text = text[end:]
		if last == '"' {
			r.WriteByte('"')
		} else if (last == ';' || last == '\n') && r.Len() < limit && startsFormula(text) {
			r.WriteByte('\'')
		}
	}
	r.WriteByte('"')
	return text
}

// startsFormula looks past quotes, which a spreadsheet that splits in the wrong place takes for an empty string.
func startsFormula(text string) bool {
	first, _ := utf8.DecodeRuneInString(strings.TrimLeft(text, `"`))
	return strings.ContainsRune("=+-@＝＋－＠", first)
}

// looksLikeNumber reports whether a spreadsheet would rewrite a text, as 007 to 7 or 1/2 to a date.
func looksLikeNumber(text string) bool {
	return strings.TrimLeft(text, "0123456789 .,:/-+%$()eE") == "" && strings.ContainsAny(text, "0123456789")
}
