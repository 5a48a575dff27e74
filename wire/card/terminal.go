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
		if text == "" {
			return
		}
		out.WriteString(title + "\n")
		for line := range strings.Lines(text) {
			out.WriteString(gutter)
			out.WriteString(strings.TrimSuffix(line, "\n"))
			out.WriteByte('\n')
		}
	}
	section(fmt.Sprintf("[%d] %s asks", r.Number, r.Owner.ID), s.action)
	section("    Context", s.context)
	section("    "+detailsTitle(r.Format), s.details)
	section("    Choices", numbered(s.choices))
	section("    "+coversTitle(), s.covers)
	section("    The caller calls itself", s.label)
	if s.masked > 0 {
		fmt.Fprintf(&out, "    %s\n", maskNotice(s.masked))
	}
	fmt.Fprintf(&out, "    %s · %s\n", timeLeft(r.ExpiresAt, now), r.ID)

	answers := "approve #"
	if len(s.choices) > 0 {
		answers = "choose # <n>"
	}
	if s.covers != "" {
		answers += " · allow #"
	}
	answers += " · reject # · respond # <text>"
	fmt.Fprintf(&out, "    Type: %s\n", strings.ReplaceAll(answers, "#", fmt.Sprint(r.Number)))
	return out.String()
}

func numbered(choices []string) string {
	var out strings.Builder
	for i, choice := range choices {
		fmt.Fprintf(&out, "%d. %s\n", i+1, choice)
	}
	return out.String()
}
