package card

import (
	"fmt"
	"strings"

	"proceed-mcp/state/approval"
)

// Terminal shows the whole question, then the lines that answer it. It ends with a line break.
func Terminal(r *approval.Request, now approval.Instant) string {
	s := show(r)
	var out strings.Builder
	section := func(title, text string) {
		if text != "" {
			out.WriteString(title + "\n" + behindGutter(text))
		}
	}
	verb := "asks"
	if r.Origin.IsMessage() {
		verb = "says"
	}
	section(fmt.Sprintf("[%d] %s %s", r.Number, r.Owner.ID, verb), s.action)
	if warning := warningOf(r); warning != "" {
		fmt.Fprintf(&out, "    %s\n", warning)
	}
	section("    Facts", strings.Join(FactLines(r.Findings.Facts, r.Findings.Kept), "\n"))
	section("    Agent", s.heading)
	section("    "+claimTitle, escapeStored(r.Findings.Claim, true))
	section("    Context", s.context)
	section("    Link", s.link)
	section("    "+detailsTitle(r.Format), s.details)
	for i, long := range s.longTexts {
		section("    "+longTextTitle(i), long)
	}
	section("    Choices", numbered(s.choices))
	section("    "+ruleTitle, s.rule)
	section("    "+coversTitle, s.covers)
	if r.Offers(approval.Trust) {
		fmt.Fprintf(&out, "    %s\n", trustNotice)
	}
	section("    "+labelTitle, s.label)
	if s.masked > 0 {
		fmt.Fprintf(&out, "    %s\n", maskNotice(s.masked))
	}
	if r.Undoable() {
		fmt.Fprintf(&out, "    To undo it, run: %s\n", undoCommand(r.Snapshot.ID))
	}
	if r.IsNotice() {
		return out.String()
	}
	if r.Quorum.Needed() > 1 {
		fmt.Fprintf(&out, "    %s\n", Tally(r))
	}
	fmt.Fprintf(&out, "    %s · %s\n", timeLeft(r.ExpiresAt, now), r.ID)
	var answers []string
	for _, verb := range verbs {
		if r.Offers(verb) {
			answers = append(answers, fmt.Sprintf("%s %d%s", verb, r.Number, argumentOf(verb)))
		}
	}
	fmt.Fprintf(&out, "    Type: %s\n", strings.Join(answers, " · "))
	return out.String()
}

func argumentOf(verb approval.Verb) string {
	switch verb {
	case approval.Choose:
		return " <n>"
	case approval.Respond:
		return " <text>"
	default:
		return ""
	}
}
