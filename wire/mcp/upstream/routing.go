package upstream

import (
	"cmp"
	"context"
	"encoding/base64"
	"maps"
	"net/http"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"proceed-mcp/wire/mcp/jsonrpc"
	"proceed-mcp/wire/mcp/schema"
	"proceed-mcp/wire/mcp/servers"
)

// routingHeaders makes the headers that repeat parts of a message, which protocol version 2026-07-28 requires
// and earlier ones ignore.
func routingHeaders(message *jsonrpc.Message) http.Header {
	header := http.Header{}
	if message.Method != "" {
		header.Set("Mcp-Method", headerValue(message.Method))
	}
	field := "name"
	switch message.Method {
	case jsonrpc.CallTool, "prompts/get":
	case "resources/read":
		field = "uri"
	case "tasks/get", "tasks/update", "tasks/cancel":
		field = "taskId"
	default:
		return header
	}
	if name, ok := jsonrpc.Text(jsonrpc.Member(message.Params, field)); ok {
		header.Set("Mcp-Name", headerValue(name))
	}
	return header
}

// codeHeaderMismatch refuses a request, before it runs, for headers that differ from its body.
const codeHeaderMismatch = "-32020"

// callWithHeaders repeats in headers the arguments that the tool's schema marks.
// A stale list of tools will do, because the server refuses wrong headers before it runs the call.
func (r *remote) callWithHeaders(ctx context.Context, call *jsonrpc.Message, meta jsontext.Value, in *session) outcome {
	headers := func() http.Header {
		catalog := r.upstream.LastTools()
		if catalog == nil {
			catalog, _ = r.upstream.Tools(ctx, meta) // without a list, the server says which header the call lacks
		}
		return mirrorArguments(routingHeaders(call), call, catalog)
	}
	sent := headers()
	result := r.exchange(ctx, call, sent, in)
	if result.status != http.StatusBadRequest || string(jsonrpc.Member(result.failure, "code")) != codeHeaderMismatch {
		return result
	}
	r.upstream.ForgetTools()
	if current := headers(); !maps.EqualFunc(current, sent, slices.Equal) {
		return r.exchange(ctx, call, current, in)
	}
	return result
}

func mirrorArguments(header http.Header, call *jsonrpc.Message, catalog *servers.Catalog) http.Header {
	tool, _ := catalog.Find(jsonrpc.MemberText(call.Params, "name"))
	marked, _ := schema.Headers(tool.InputSchema) // a tool with invalid ones is not in the catalog
	for _, mark := range marked {
		value := jsonrpc.Member(call.Params, "arguments")
		for _, step := range mark.Path {
			value = jsonrpc.Member(value, step)
		}
		switch text, _ := jsonrpc.Text(value); value.Kind() {
		case '"':
			header.Set("Mcp-Param-"+mark.Name, headerValue(text))
		case '0', 't', 'f':
			header.Set("Mcp-Param-"+mark.Name, cmp.Or(jsonrpc.Key(value), string(value))) // Key spells 1e3 as 1000
		}
	}
	return header
}

// hasValidHeaders is false for a tool that protocol version 2026-07-28 tells an HTTP client to leave out.
func (r *remote) hasValidHeaders(tool servers.Tool) bool {
	_, err := schema.Headers(tool.InputSchema)
	if err == nil {
		return true
	}
	if _, warned := r.invalidTools.LoadOrStore(tool.Name, true); !warned {
		r.upstream.warn("server %q: the tool %.128q is left out, because %v", r.upstream.label, tool.Name, err)
	}
	return false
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
