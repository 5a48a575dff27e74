package hook

import (
	"cmp"
	"strings"

	"mvdan.cc/sh/v3/syntax"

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
	headline = withoutVariables(cmp.Or(headline, line))
	start := strings.Index(line, headline)
	if start >= 0 && start <= maxLeadIn && !strings.Contains(line[:start], "=") &&
		heading(c.Line, maxHeading) == c.Line {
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

// withoutVariables returns a command from its program on: for `A=1 env B=2 make deploy` it is `make deploy`.
func withoutVariables(command string) string {
	const maxParsed = 64 << 10
	if !strings.Contains(command, "=") || len(command) > maxParsed {
		return command
	}
	script, err := syntax.NewParser().Parse(strings.NewReader(command), "")
	if err != nil || len(script.Stmts) != 1 {
		return command
	}
	call, isCall := script.Stmts[0].Cmd.(*syntax.CallExpr)
	if !isCall {
		return command
	}
	for i, word := range call.Args {
		text := command[word.Pos().Offset():word.End().Offset()]
		name, _, assigns := strings.Cut(text, "=")
		if i == 0 && text != "env" || i > 0 && (!assigns || !syntax.ValidName(name)) {
			if strings.HasPrefix(text, "-") { // an option of env
				return command
			}
			return command[word.Pos().Offset():]
		}
	}
	return command
}
