package cli

import (
	"slices"

	"github.com/alecthomas/kong"
)

type command struct {
	name, group, help string
	flags             any
}

// commands declares only the command that comes first on the line, if one does:
// reflecting on all of them would be an eighth of an adapter's start-up.
func commands(first string) []kong.Option {
	all := []command{
		{"demo", "start", "Try one round trip in this terminal, with no account.", &demoCmd{}},
		{"setup", "start", "Set everything up, from a bot token to a test question.", &setupCmd{}},
		{"serve", "start", "Run the broker, which carries questions to you and answers back.", &serveCmd{}},
		{"pair", "start", "Make the code that pairs your chat account, or a further person.", &pairCmd{}},
		{"connect", "start", "Set up a coding agent or MCP client.", &connectCmd{}},
		{"login", "start", "Sign in to a remote MCP server, for gate and hosted.", &loginCmd{}},
		{"mcp", "ask", "Serve the five approval tools over stdio.", &mcpCmd{}},
		{"gate", "ask", "Hold another MCP server's tool calls until you approve.", &gateCmd{}},
		{"hook", "ask", "Answer a coding agent's permission prompt.", &hookCmd{}},
		{"hosted", "ask", "Answer a hosted agent's approval requests.", &hostedCmd{}},
		{"ask", "ask", "Ask from a script; exit 0 only if approved.", &askCmd{}},
		{"notify", "ask", "Send a message that needs no answer.", &notifyCmd{}},
		{"status", "keep", "Show the broker's health and its requests.", &statusCmd{}},
		{"undo", "keep", "List the snapshots of this project, or put back what an agent destroyed.", &undoCmd{}},
		{"rules", "keep", "Check your rules, or see what they make of a command.", &rulesCmd{}},
		{"history", "keep", "List or export what was asked, and who decided it.", &historyCmd{}},
		{"doctor", "keep", "Check everything, and name each fix.", &doctorCmd{}},
		{"service", "keep", "Install, restart or remove the service that keeps the broker running.", &serviceCmd{}},
		{"retry", "keep", "Send a pending question again.", &retryCmd{}},
		{"init", "keep", "Make an empty state folder.", &initCmd{}},
		{"owner", "keep", "Add, list, remove or export the owners that may ask.", &ownerCmd{}},
		{"grants", "keep", "List or revoke what you have allowed.", &grantsCmd{}},
		{"people", "keep", "List the people who answer.", &peopleCmd{}},
		{"unpair", "keep", "Remove a person and their accounts.", &unpairCmd{}},
		{"logout", "keep", "Forget the login for a remote MCP server.", &logoutCmd{}},
		{"prune", "keep", "Remove old requests from the journal.", &pruneCmd{}},
		{"completion", "keep", "Print the script that completes commands in your shell.", &completionCmd{}},
	}
	if i := slices.IndexFunc(all, func(c command) bool { return c.name == first }); i >= 0 && first != "completion" {
		all = all[i : i+1]
	}
	options := []kong.Option{kong.ExplicitGroups([]kong.Group{
		{Key: "start", Title: "Get started:"},
		{Key: "ask", Title: "Ways to ask:"},
		{Key: "keep", Title: "Upkeep:"},
	})}
	for _, c := range all {
		options = append(options, kong.DynamicCommand(c.name, c.help, c.group, c.flags))
	}
	return options
}
