// Package names names our own server and its tools, for code that must recognise them without the MCP SDK.
package names

// Server is what clients call the server of the five tools.
const Server = "proceed"

// The five tools.
const (
	Prepare     = "prepare_approval"
	Request     = "request_approval"
	Get         = "get_approval"
	Cancel      = "cancel_approval"
	Acknowledge = "acknowledge_approval"
)

// Tools are the five, in the order in which they are listed.
func Tools() []string { return []string{Prepare, Request, Get, Cancel, Acknowledge} }
