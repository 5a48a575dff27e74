package hosted

import (
	"context"
	"fmt"
	"maps"
	"net/netip"
	"slices"
	"strings"
	"time"
	"unicode"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"proceed-mcp/wire/mcp/jsonrpc"
	"proceed-mcp/wire/mcp/servers"
)

// remoteTool is a server that the provider calls itself.
type remoteTool struct {
	Type         string            `json:"type"`
	Label        string            `json:"server_label"`
	Description  string            `json:"server_description,omitzero"`
	URL          string            `json:"server_url"`
	Headers      map[string]string `json:"headers,omitempty"`
	ConnectionID string            `json:"project_connection_id,omitzero"`
	Allowed      jsontext.Value    `json:"allowed_tools,omitzero"`
	Approval     jsontext.Value    `json:"require_approval"`
}

// remoteLabels writes the label of each remote server as the API wants it: like a function's name, with a letter first.
func (d *Describer) remoteLabels() ([]string, error) {
	labels := make([]string, len(d.File.Servers))
	for i, server := range d.File.Servers {
		if d.Locals.byLabel(server.Label) != nil {
			continue
		}
		label := nameSafe(server.Label)
		if !unicode.IsLetter(rune(label[0])) {
			label = "mcp_" + label
		}
		label = label[:min(len(label), maxFunctionName)]
		if other := slices.Index(labels, label); other >= 0 {
			return nil, servers.Mistake(server.Label, fmt.Errorf("the provider could not tell it from %q; use only A-Z, a-z, 0-9, _ and - in server_label", d.File.Servers[other].Label))
		}
		if labels[i] = label; label != server.Label {
			d.Warn("server %q is called %q for the provider, on cards and in rules", server.Label, label)
		}
	}
	return labels, nil
}

func (d *Describer) remote(ctx context.Context, server *servers.Server, label string) ([][]byte, error) {
	if isEmpty(server.Allowed) {
		// A provider may read an empty list as no restriction.
		d.Warn("server %q is left out, because its allowed_tools is empty", server.Label)
		return nil, nil
	}
	if err := d.checkNames(ctx, server); err != nil {
		return nil, err
	}
	if address, err := server.Address(); err == nil && isPrivate(address.Hostname()) {
		d.Warn(`server %q has a private address; unless the agent runs on that network, set "local":true`, server.Label)
	}
	tool := remoteTool{Type: "mcp", Label: label, Description: server.Description, URL: server.URL, Allowed: encodeAllowed(server.Allowed), Approval: d.approval(server)}
	var err error
	if d.Azure {
		tool.ConnectionID = server.ConnectionID
	} else if tool.Headers, err = d.File.Headers(server); err != nil {
		return nil, err
	}
	if unfilled := servers.Variables(strings.Join(append(slices.Sorted(maps.Values(tool.Headers)), tool.URL), " ")); len(unfilled) > 0 {
		d.Warn("server %q: fill in ${%s} before you send these tools", server.Label, strings.Join(unfilled, "} and ${"))
	}
	encoded, err := json.Marshal(tool, json.Deterministic(true))
	return [][]byte{encoded}, err
}

// checkTimeout bounds the check of one remote server, which may be reachable only for the provider.
const checkTimeout = 10 * time.Second

// checkNames fails for a name under always that the server does not list, since the real tool would run unasked.
func (d *Describer) checkNames(ctx context.Context, server *servers.Server) error {
	if always := server.Approval.Always; always == nil || len(always.Names) == 0 {
		return nil
	}
	ctx, cancel := context.WithTimeoutCause(ctx, checkTimeout, fmt.Errorf("it did not answer within %v", checkTimeout))
	defer cancel()
	var catalog *servers.Catalog
	target, err := d.File.Resolve(server)
	if err == nil {
		catalog, err = d.List(ctx, target)
	}
	if err != nil {
		d.Warn("server %q: the names under always could not be checked, and a mistyped one lets its tool run unasked: %v", server.Label, err)
		return nil
	}
	return server.Check(catalog)
}

func isPrivate(host string) bool {
	if ip, err := netip.ParseAddr(host); err == nil {
		return ip.IsPrivate() || ip.IsLinkLocalUnicast()
	}
	return !strings.Contains(host, ".") || strings.HasSuffix(host, ".local") || strings.HasSuffix(host, ".internal")
}

func isEmpty(filter *servers.Filter) bool {
	return filter != nil && filter.Names != nil && len(filter.Names) == 0
}

// approval writes a policy so that as little as possible depends on how the provider reads an empty or doubled entry.
func (d *Describer) approval(server *servers.Server) jsontext.Value {
	always, never := server.Approval.Always, server.Approval.Never
	if always != nil && always.Names != nil {
		always = &servers.Filter{Names: always.Names} // read_only could only let a named tool through
	}
	switch {
	case always == nil || never == nil:
	case isEmpty(always) || !always.ByHint() && never.Names != nil:
		// With both lists, all but the exempt tools ask, which the never list can say alone.
		exempt := slices.DeleteFunc(slices.Clone(never.Names), func(name string) bool { return slices.Contains(always.Names, name) })
		always, never = nil, &servers.Filter{Names: exempt, ReadOnly: never.ReadOnly}
	default:
		d.Warn("server %q: the provider decides about a tool that matches both always and never; list names under both to be sure", server.Label)
	}
	switch {
	case always == nil && never == nil, isEmpty(never):
		return jsonrpc.Quote("always")
	case isEmpty(always):
		return jsonrpc.Quote("never")
	}
	return jsonrpc.Object(jsonrpc.Field{Name: "always", Value: encode(always)}, jsonrpc.Field{Name: "never", Value: encode(never)})
}

func encode(filter *servers.Filter) (text jsontext.Value) {
	if filter != nil {
		text, _ = json.Marshal(filter) // it was read from JSON
	}
	return text
}

// encodeAllowed writes a bare list where that says it all. Only allowed_tools has that form.
func encodeAllowed(filter *servers.Filter) (text jsontext.Value) {
	if filter == nil || filter.ByHint() {
		return encode(filter)
	}
	text, _ = json.Marshal(filter.Names) // it was read from JSON
	return text
}
