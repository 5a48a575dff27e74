package gate

import (
	"proceed-mcp/wire/mcp/jsonrpc"
	"proceed-mcp/wire/mcp/servers"
)

// fromServer relays one message from the server.
func (r *relay) fromServer(message *jsonrpc.Message) {
	raw := message.Raw
	switch {
	case message.Method == jsonrpc.Progress:
		raw = r.keepRising(message)
	case message.IsResponse():
		method, held := r.calls.answered(message.ID)
		if held {
			return
		}
		// The late answer to a cancelled request may be a list too.
		if r.Server.Policy.Allowed != nil && (method == jsonrpc.ListTools || method == "") {
			raw = servers.FilterTools(raw, r.Server.Policy.Allows)
		}
	}
	r.writeToClient(raw)
}
