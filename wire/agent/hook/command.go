package hook

import (
	"cmp"
	"runtime"
	"strings"

	"proceed-mcp/state/approval"
	"proceed-mcp/state/policy"
)

// systemShellIsPowerShell is for hosts whose one shell tool runs whichever shell the system has.
const systemShellIsPowerShell = runtime.GOOS == "windows"

// maxLeadIn is how many bytes may precede a line's main command, so that a lock screen still shows it.
const maxLeadIn = 20

// command runs a command line.
type command struct {
	line       string
	powerShell bool
	// folder is empty if the line runs in the agent's own.
	folder string
	// purpose, when set, is what the host asks permission for, beyond running the line.
	purpose string
	options
}

// shellTool names the members of a host's tool for commands.
type shellTool struct {
	powerShell bool
	folder     string
	inert      []string
}

// read counts a description as inert only here. For another tool it may be the very text that gets published.
func (s shellTool) read(input fields) (c command, ok bool) {
	c.line, ok = input.takeText("command")
	if s.folder != "" {
		c.folder, _ = input.takeText(s.folder)
	}
	c.powerShell, c.options = s.powerShell, input.options(append(s.inert, "description", "timeout")...)
	return c, ok
}

func (s shellTool) act(input fields) act {
	if c, ok := s.read(input); ok {
		return c
	}
	return nil
}

func (c command) calls(at place) []*policy.Call {
	if at = at.in(c.folder); c.powerShell {
		return []*policy.Call{c.distinguish(at.PowerShell(c.line))}
	}
	return []*policy.Call{c.distinguish(at.Command(c.line))}
}

func (c command) draft(at place, headline string) draft {
	verb := "Run"
	if c.purpose != "" {
		verb = "With " + heading(c.purpose, 60) + ", run"
	}
	d := draft{action: verb + ": " + c.line, notes: append(at.in(c.folder).folderNote(), c.lines()...)}
	// The policy clips a long headline. It is cut anew from the line, where a secret in it is still whole.
	line := strings.TrimSpace(c.line)
	if start, clipped := strings.CutSuffix(headline, "…"); clipped {
		if _, rest, found := strings.Cut(line, start); found {
			headline = start + rest
		}
	}
	headline = cmp.Or(headline, line)
	start := strings.Index(line, headline)
	if start >= 0 && start <= maxLeadIn && heading(c.line, maxHeading) == c.line {
		return d
	}
	part := heading(headline, maxHeading)
	if !strings.HasSuffix(line, headline) && !strings.HasSuffix(part, "…") {
		part += " …"
	}
	if start != 0 {
		part = "… " + part
	}
	d.action, d.details, d.format = verb+" a longer command: "+part, c.line, approval.Command
	return d
}
