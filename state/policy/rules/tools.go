package rules

import (
	"slices"
	"strings"

	"proceed-mcp/state/policy"
)

// MayStopTool reports whether a deny or ask rule for a tool, an action or every call could match a call of this tool,
// whatever its arguments, owner and project. An empty tool stands for any tool of the server.
func (rs *Set) MayStopTool(server, tool string) bool {
	return rs != nil && slices.ContainsFunc(rs.rules, func(r rule) bool {
		if r.then == policy.Allow || r.hasSubject() && r.tool == "" {
			return false
		}
		ruleServer, ruleTool, _ := strings.Cut(r.tool, "/")
		if r.tool != "" && (!r.matches(ruleServer, server) || tool != "" && !r.matches(ruleTool, tool)) {
			return false
		}
		if tool != "" {
			return r.action == "" || r.matches(r.action, policy.ToolAction(server, tool))
		}
		const verb = "run " // The action is "Run <tool> on <server>".
		start, _, _ := strings.Cut(strings.ToLower(r.action), "*")
		return strings.HasPrefix(start, verb) || strings.HasPrefix(verb, start)
	})
}
