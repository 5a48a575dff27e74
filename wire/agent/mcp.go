package agent

import (
	"slices"
	"strings"

	"proceed-mcp/wire/mcp/names"
)

// maxSplits bounds the ways in which a joined name is read.
const maxSplits = 8

// ToolName is a tool of an MCP server.
type ToolName struct{ Server, Tool string }

// MCPCall calls a tool of an MCP server.
type MCPCall struct {
	Opaque
	// Names has several if the host joins server and tool with a separator that their own names may contain.
	Names []ToolName
}

// ReadJoinedName reads a tool that is named prefix, server, separator, tool.
func ReadJoinedName(e *Event, prefix, separator string) Act {
	name, ok := strings.CutPrefix(e.Tool, prefix)
	parts := strings.SplitN(name, separator, maxSplits+1)
	if !ok || len(parts) < 2 {
		return nil
	}
	call := MCPCall{Opaque: Opaque{e.Tool, e.Input}}
	for at := 1; at < len(parts); at++ {
		call.Names = append(call.Names,
			ToolName{strings.Join(parts[:at], separator), strings.Join(parts[at:], separator)})
	}
	return call
}

// IsOurs reports whether it is one of the five tools. These need no approval, since all that they do is ask.
func (m MCPCall) IsOurs() bool {
	return m.Names[0].Server == names.Server && slices.Contains(names.Tools(), m.Names[0].Tool)
}

// ServedBy is the event's call, where the host says which server and tool it is for.
func (e *Event) ServedBy(server, tool string) MCPCall {
	return MCPCall{e.Opaque(), []ToolName{{server, tool}}}
}
