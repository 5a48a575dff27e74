package gate

import (
	"github.com/go-json-experiment/json/jsontext"

	"proceed-mcp/wire/rpc"
	"proceed-mcp/wire/servers"
)

// fromServer relays one message from the server.
func (r *relay) fromServer(message *rpc.Message) {
	raw := message.Raw
	switch {
	case message.Method == rpc.Progress:
		raw = r.keepRising(message)
	case message.IsResponse():
		method, held := r.calls.answered(message.ID)
		if held {
			return
		}
		// The late answer to a cancelled request may be a list too.
		if r.Server.Policy.Allowed != nil && (method == rpc.ListTools || method == "") {
			raw = r.hideTools(message)
		}
	}
	r.tell(raw)
}

// hideTools returns a page of tools/list without the tools that are not allowed.
func (r *relay) hideTools(response *rpc.Message) []byte {
	var allowed [][]byte
	err := rpc.Each(rpc.Member(response.Result, "tools"), func(_ string, entry jsontext.Value) {
		if r.Server.Policy.Allows(servers.ParseTool(entry)) {
			allowed = append(allowed, entry)
		}
	})
	if err != nil {
		return response.Raw
	}
	return rpc.Replace(response.Raw, "result", rpc.Replace(response.Result, "tools", rpc.Array(allowed)))
}
