package hook

import (
	"slices"
	"strings"

	"proceed-mcp/state/policy"
	"proceed-mcp/wire/mcp/tools"
)

// ServerName is what clients call the server of the five tools.
const ServerName = "proceed"

// maxSplits bounds the ways in which a joined name is read.
const maxSplits = 8

// toolName is a tool of an MCP server.
type toolName struct{ server, tool string }

// mcpCall calls a tool of an MCP server.
type mcpCall struct {
	opaque
	// names has several if the host joins server and tool with a separator that their own names may contain.
	names []toolName
}

// readJoinedName reads a tool that is named prefix, server, separator, tool.
func readJoinedName(e *event, prefix, separator string) act {
	name, ok := strings.CutPrefix(e.tool, prefix)
	parts := strings.SplitN(name, separator, maxSplits+1)
	if !ok || len(parts) < 2 {
		return nil
	}
	call := mcpCall{opaque: opaque{e.tool, e.input}}
	for at := 1; at < len(parts); at++ {
		call.names = append(call.names, toolName{strings.Join(parts[:at], separator), strings.Join(parts[at:], separator)})
	}
	return call
}

// isOurs reports whether it is one of the five tools. These need no approval, since all that they do is ask.
func (m mcpCall) isOurs() bool {
	return m.names[0].server == ServerName && slices.Contains(tools.Names(), m.names[0].tool)
}

// calls gives each possible name the fingerprints of all, since only the gate knows which name is right.
func (m mcpCall) calls(at place) (calls []*policy.Call) {
	var fingerprints []string
	for _, name := range m.names {
		call := at.Tool(name.server, name.tool, m.input, "")
		calls, fingerprints = append(calls, call), append(fingerprints, call.Fingerprints...)
	}
	slices.Sort(fingerprints)
	fingerprints = slices.Compact(fingerprints)
	for _, call := range calls {
		call.Fingerprints = fingerprints
	}
	return calls
}

func (m mcpCall) draft(at place, _ string) draft {
	if len(m.names) == 1 {
		m.tool = m.names[0].tool + " on " + m.names[0].server
	}
	return m.opaque.draft(at, "")
}
