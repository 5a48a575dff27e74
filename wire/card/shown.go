// Package card decides how a question is shown, in a chat and on a console: every character
// that a caller wrote is visible, but for masked secrets, and none of it can pass for our own words.
package card

import (
	"slices"
	"strings"
	"unicode/utf8"

	"proceed-mcp/state/approval"
	"proceed-mcp/state/mask"
	"proceed-mcp/state/policy"
)

const ellipsis = "…"

// shown is the caller's text of one request, escaped and masked.
type shown struct {
	// heading names the agent, its project and its branch. It is empty for a caller that is no agent session.
	heading string
	// names are the agent and the project in full.
	names []string
	// findings are the facts and the agent's claim.
	findings writer

	action, context, details string
	// link is never cut.
	link string
	// targets repeats the paths and URLs that are in details.
	targets string
	// longTexts are the arguments that were taken out of details, to be read as text.
	longTexts, choices []string
	// covers is empty unless a grant is on offer.
	covers string
	// rule is the rule that demands the question, with its reason.
	rule string
	// label is empty when it only repeats the owner's id.
	label  string
	masked int
}

func show(r *approval.Request) *shown {
	s := &shown{heading: heading(r.Session, r.Branch), masked: r.Masking.Characters}
	s.names = []string{
		Line(r.Session.Agent, approval.MaxLabel), Line(lastElement(r.Session.Project), approval.MaxLabel),
	}
	// Whatever was not masked before it was stored is masked now.
	text, details := s.add, s.add
	if r.Masking.Applied {
		details = escapeStored
	}
	if r.HasMarks() {
		text = escapeStored
	}
	rest := r.Details
	// Strings are taken out of the JSON only if it is masked already, since a secret is often known
	// only by its name there.
	if r.Format == approval.JSON && r.Origin.Captured() && r.Masking.Applied {
		named := targets(rest, r.Session.Project)
		rest, s.longTexts = takeLongTexts(rest)
		rest = onOneLine(rest)
		named = slices.DeleteFunc(named, func(target string) bool { return leads(rest, target) })
		s.targets = strings.Join(named, "\n")
	}
	// A plan's title is in its action.
	if title, plan, _ := strings.Cut(rest, "\n"); r.Origin == approval.FromHook && strings.HasPrefix(title, "# ") &&
		strings.HasSuffix(r.Action, title[1:]) {
		rest = strings.TrimLeft(plan, "\n")
	}
	s.action, s.context, s.details = text(r.Action, false), text(r.Context, false), details(rest, false)
	s.link = escapeStored(r.Link, true)
	s.joinCommand(r)
	s.findings.facts(r.Findings.Facts, r.Findings.Kept, s.action)
	if claim := r.Findings.Claim; claim != "" {
		s.findings.plain(claimTitle + ": ")
		s.findings.code(escapeStored(claim, true))
		s.findings.plain("\n")
	}
	for i, long := range s.longTexts {
		s.longTexts[i] = details(long, false)
	}
	for _, choice := range r.Choices {
		s.choices = append(s.choices, text(choice, true))
	}
	switch {
	case r.Label == r.Owner.ID:
	case r.Origin.Captured():
		s.label = text(r.Label, true)
	default:
		s.label = s.add(r.Label, true)
	}
	if r.Offers(approval.Allow) || r.Offers(approval.Always) {
		s.covers = escapeStored(describeOffer(r), true)
	}
	s.rule = escapeStored(strings.TrimSuffix(r.Effect.Rule+" · "+r.Effect.Reason, " · "), false)
	return s
}

// joinCommand shows an ordinary command once, and not after its main part, where a lock screen loses nothing by it:
// the command is short, or starts with that part.
func (s *shown) joinCommand(r *approval.Request) {
	const lockScreen = 100
	verb, part, isPart := strings.Cut(s.action, " a longer command: ")
	if !isPart || r.Origin != approval.FromHook || r.Format != approval.Command || warningOf(r) != "" {
		return
	}
	whole := verb + ": " + s.details
	leads := !strings.HasPrefix(part, ellipsis) && units(whole) <= previewUnits
	if !strings.Contains(whole, "\n") && (leads || units(s.heading+"\n"+whole) <= lockScreen) {
		s.action, s.details = whole, ""
	}
}

// describeOffer does not quote again the command that the card shows.
func describeOffer(r *approval.Request) string {
	_, command, _ := strings.Cut(r.Action, ": ")
	if r.Format == approval.Command {
		command = r.Details
	}
	return strings.Replace(policy.Describe(r.Effect.Offer()), "the command "+policy.Quote(command), "this command", 1)
}

// add masks a text, and counts what it hid.
func (s *shown) add(text string, oneLine bool) string {
	secrets := mask.Find(text)
	for _, secret := range secrets {
		s.masked += utf8.RuneCountInString(text[secret.Start:secret.End])
	}
	return escape(text, secrets, oneLine)
}
