package card

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"proceed-mcp/state/approval"
)

// The labels of the buttons that make a grant.
const (
	SessionLabel = "Allow for session"
	AlwaysLabel  = "Always allow"
	TrustLabel   = "Trust project"
)

// A button's data is "<name>:<request id>". Cards outlive the broker that sent them, so a name never changes.
// The other names are those of approval's verbs.
const (
	choiceName = "choice"
	revokeName = "revoke"
	allGrants  = "all"
	// A button of this name has a number in place of the id.
	grantsName = "grants"
)

// verbs are all the answers, in the order in which they are offered.
var verbs = []approval.Verb{
	approval.Approve, approval.Choose, approval.Allow, approval.Always, approval.Trust,
	approval.Reject, approval.Respond,
}

// Press is what a button asks for.
type Press struct {
	// Request names the grant for a Revoke.
	Request approval.ID
	// Verb is empty for a Revoke. Respond asks for the reply box, since a button has no text to give.
	Verb   approval.Verb
	Choice int
	// Revoke ends one grant, or with All every one.
	Revoke, All bool
	// GrantsFrom asks for the page that follows this many grants.
	GrantsFrom int
	// OnSession is set for a session's button. Request then names that session.
	OnSession SessionAction
	// Restore puts back the request's snapshot. Overwrite is the fingerprint of the changed files that it may replace.
	Restore   bool
	Overwrite string
}

// ParsePress reads a button's data, and reports whether it is one of ours.
func ParsePress(data string) (Press, bool) {
	name, rest, _ := strings.Cut(data, ":")
	if name == revokeName && rest == allGrants {
		return Press{Revoke: true, All: true}, true
	}
	if name == grantsName {
		from, err := strconv.Atoi(rest)
		return Press{GrantsFrom: from}, err == nil && from > 0
	}
	request, index, hasIndex := strings.Cut(rest, ":")
	id, err := approval.ParseID(request)
	switch verb := approval.Verb(name); {
	case name == restoreName:
		return Press{Request: id, Restore: true, Overwrite: index}, err == nil
	case err != nil || hasIndex != (name == choiceName):
		return Press{}, false
	case name == choiceName:
		choice, err := strconv.ParseUint(index, 10, 8)
		return Press{Request: id, Verb: approval.Choose, Choice: int(choice)}, err == nil
	case slices.Contains([]SessionAction{StopSession, MessageSession, DiffSession}, SessionAction(name)):
		return Press{Request: id, OnSession: SessionAction(name)}, true
	case name == revokeName:
		return Press{Request: id, Revoke: true}, true
	default:
		return Press{Request: id, Verb: verb}, verb != approval.Choose && slices.Contains(verbs, verb)
	}
}

func button(label string, tone Tone, name string, id approval.ID) Button {
	return Button{Label: label, Tone: tone, Data: name + ":" + id.String()}
}

func questionButtons(r *approval.Request) (rows [][]Button) {
	answer := func(label string, tone Tone, verb approval.Verb) Button {
		return button(label, tone, string(verb), r.ID)
	}
	switch {
	case r.IsNotice():
		return nil
	case r.Desk == approval.DeskHeld:
		return [][]Button{{answer("Reply", "", approval.Respond), answer("Let go", "", approval.Reject)}}
	case r.Origin == approval.FromTurn:
		return [][]Button{{answer("Reply", "", approval.Respond)}}
	}
	reject, respond := answer("Reject", Negative, approval.Reject), answer("Respond", "", approval.Respond)
	for i, label := range r.Choices {
		key := button(fmt.Sprintf("%d. %s", i+1, Line(label, approval.MaxChoice)), "", choiceName, r.ID)
		key.Data += ":" + strconv.Itoa(i)
		rows = append(rows, []Button{key})
	}
	if len(rows) > 0 {
		return append(rows, []Button{reject, respond})
	}
	var grants []Button
	if r.Offers(approval.Allow) {
		grants = append(grants, answer(SessionLabel, "", approval.Allow))
	}
	if r.Offers(approval.Always) {
		grants = append(grants, answer(AlwaysLabel, "", approval.Always))
	}
	if r.Offers(approval.Trust) {
		grants = append(grants, answer(TrustLabel, "", approval.Trust))
	}
	rows = [][]Button{{answer("Approve", Positive, approval.Approve), reject}}
	return slices.AppendSeq(rows, slices.Chunk(append(grants, respond), 2))
}
