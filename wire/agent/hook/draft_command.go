package hook

import (
	"cmp"
	"strings"

	"proceed-mcp/state/approval"
	"proceed-mcp/wire/agent"
)

// maxLeadIn is how many bytes may precede a line's main command, so that a lock screen still shows it.
const maxLeadIn = 20

func commandDraft(c agent.Command, at place, headline string) draft {
	verb := "Run"
	if c.Purpose != "" {
		verb = "With " + heading(c.Purpose, 60) + ", run"
	}
	d := draft{action: verb + ": " + c.Line, notes: append(at.in(c.Folder).folderNote(), c.Lines()...)}
	line := strings.TrimSpace(c.Line)
	headline = cmp.Or(headline, line)
	start := strings.Index(line, headline)
	if start >= 0 && start <= maxLeadIn && heading(c.Line, maxHeading) == c.Line {
		return d
	}
	part := heading(headline, maxHeading)
	if !strings.HasSuffix(line, headline) && !strings.HasSuffix(part, "…") {
		part += " …"
	}
	if start != 0 {
		part = "… " + part
	}
	d.action, d.details, d.format = verb+" a longer command: "+part, c.Line, approval.Command
	return d
}
