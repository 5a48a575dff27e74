package upstream

import (
	"cmp"
	"context"
	"encoding/base64"
	"fmt"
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

// CheckHeaders fails for a request of protocol version 2026-07-28 whose headers differ from its body.
func (u *Upstream) CheckHeaders(ctx context.Context, request *jsonrpc.Message, given http.Header) error {
	meta := jsonrpc.Member(request.Params, "_meta")
	wanted := routingHeaders(request)
	wanted.Set(VersionHeader, jsonrpc.Version(meta))
	if request.Method == jsonrpc.CallTool {
		mirrorArguments(wanted, request, u.anyTools(ctx, meta))
	}
	for name := range wanted {
		if headerText(given.Get(name)) != headerText(wanted.Get(name)) {
			return fmt.Errorf("the header %s is missing, or differs from the body", name)
		}
	}
	return nil
}

// anyTools returns a list of tools that may be stale, or nil if the server gives none.
func (u *Upstream) anyTools(ctx context.Context, meta jsontext.Value) *servers.Catalog {
	catalog := u.LastTools()
	if catalog == nil {
		catalog, _ = u.Tools(ctx, meta)
	}
	return catalog
}

// callWithHeaders repeats in headers the arguments that the tool's schema marks.
// A stale list of tools will do, because the server refuses wrong headers before it runs the call.
func (r *remote) callWithHeaders(ctx context.Context, call *jsonrpc.Message, meta jsontext.Value, in *session) outcome {
	headers := func() http.Header { return mirrorArguments(routingHeaders(call), call, r.upstream.anyTools(ctx, meta)) }
	sent := headers()
	result := r.exchange(ctx, call, sent, in)
	if result.status != http.StatusBadRequest || jsonrpc.Code(result.failure) != jsonrpc.CodeHeaderMismatch {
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

const base64Start, base64End = "=?base64?", "?="

// headerValue wraps text that HTTP would refuse or trim.
func headerValue(text string) string {
	plain := text == strings.TrimSpace(text) && !strings.HasPrefix(text, base64Start) &&
		!strings.ContainsFunc(text, func(r rune) bool { return r < ' ' || r > '~' })
	if plain {
		return text
	}
	return base64Start + base64.StdEncoding.EncodeToString([]byte(text)) + base64End
}

// headerText undoes headerValue.
func headerText(value string) string {
	encoded, starts := strings.CutPrefix(value, base64Start)
	encoded, ends := strings.CutSuffix(encoded, base64End)
	if text, err := base64.StdEncoding.DecodeString(encoded); starts && ends && err == nil {
		return string(text)
	}
	return value
}
