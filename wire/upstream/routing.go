package upstream

import (
	"encoding/base64"
	"net/http"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"proceed-mcp/wire/rpc"
	"proceed-mcp/wire/servers"
)

// routing makes the headers that repeat parts of a message, which protocol version 2026-07-28 requires
// and earlier ones ignore.
func routing(message *rpc.Message) http.Header {
	header := http.Header{}
	if message.Method != "" {
		header.Set("Mcp-Method", headerValue(message.Method))
	}
	field := "name"
	switch message.Method {
	case rpc.CallTool, "prompts/get":
	case "resources/read":
		field = "uri"
	case "tasks/get", "tasks/update", "tasks/cancel":
		field = "taskId"
	default:
		return header
	}
	if name, ok := rpc.Text(rpc.Member(message.Params, field)); ok {
		header.Set("Mcp-Name", headerValue(name))
	}
	return header
}

// mirrorArguments adds the arguments that the tool's schema marks with x-mcp-header.
func mirrorArguments(header http.Header, call *rpc.Message, catalog *servers.Catalog) {
	name, _ := rpc.Text(rpc.Member(call.Params, "name"))
	tool, _ := catalog.Find(name)
	mirror(header, tool.InputSchema, rpc.Member(call.Params, "arguments"))
}

func mirror(header http.Header, schema, value jsontext.Value) {
	name, marked := rpc.Text(rpc.Member(schema, "x-mcp-header"))
	text, isText := rpc.Text(value)
	switch kind := value.Kind(); {
	case kind == '{':
		properties := rpc.Member(schema, "properties")
		schemas := map[string]jsontext.Value{}
		_ = rpc.Each(properties, func(name string, schema jsontext.Value) { schemas[name] = schema }) // a schema need not have any
		_ = rpc.Each(value, func(name string, member jsontext.Value) {                                // it was parsed before
			if schema := schemas[name]; schema != nil {
				mirror(header, schema, member)
			}
		})
	case marked && isText:
		header.Set("Mcp-Param-"+name, headerValue(text))
	case marked && (kind == '0' || kind == 't' || kind == 'f'):
		header.Set("Mcp-Param-"+name, string(value))
	}
}

// headerValue wraps text that HTTP would refuse or trim.
func headerValue(text string) string {
	const prefix, suffix = "=?base64?", "?="
	plain := text == strings.TrimSpace(text) && !strings.HasPrefix(text, prefix) &&
		!strings.ContainsFunc(text, func(r rune) bool { return r < ' ' || r > '~' })
	if plain {
		return text
	}
	return prefix + base64.StdEncoding.EncodeToString([]byte(text)) + suffix
}
