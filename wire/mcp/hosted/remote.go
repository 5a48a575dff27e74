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
			return nil, servers.Mistake(server.Label, fmt.Errorf("the provider could not tell it from %q; "+
				"use only A-Z, a-z, 0-9, _ and - in server_label", d.File.Servers[other].Label))
		}
		labels[i] = label
		if label != server.Label {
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
	approval, err := d.requiredApproval(ctx, server, label)
	if err != nil {
		return nil, err
	}
	if address, err := server.Address(); err == nil && isPrivate(address.Hostname()) {
		d.Warn(`server %q has a private address; unless the agent runs on that network, set "local":true`, server.Label)
	}
	tool := remoteTool{
		Type: "mcp", Label: label, Description: server.Description, URL: server.URL,
		Allowed: encodeAllowed(server.Allowed), Approval: d.encodeApproval(server.Label, approval),
	}
	if d.Azure {
		tool.ConnectionID = server.ConnectionID
	} else if tool.Headers, err = d.File.Headers(server); err != nil {
		return nil, err
	}
	texts := append(slices.Sorted(maps.Values(tool.Headers)), tool.URL)
	if unfilled := servers.Variables(strings.Join(texts, " ")); len(unfilled) > 0 {
		d.Warn("server %q: fill in ${%s} before you send these tools", server.Label, strings.Join(unfilled, "} and ${"))
	}
	encoded, err := json.Marshal(tool, json.Deterministic(true))
	return [][]byte{encoded}, err
}

// checkTimeout bounds the check of one remote server, which may be reachable only for the provider.
const checkTimeout = 10 * time.Second

// requiredApproval is the server's policy, made to ask wherever a rule could match. The provider knows no rules.
// It fails for a name under always that selects no tool, since the real tool would run unasked.
func (d *Describer) requiredApproval(
	ctx context.Context, server *servers.Server, label string,
) (servers.Approval, error) {
	given := server.Approval
	namesTools := given.Always != nil && len(given.Always.Names) > 0
	meetsRules := given != servers.Approval{} && d.Rules.MayStopTool(label, "")
	if !namesTools && !meetsRules {
		return given, nil
	}
	catalog, err := d.listRemote(ctx, server)
	switch {
	case err == nil:
		if err := server.Check(catalog); err != nil {
			return given, err
		}
	case meetsRules:
		d.Warn("server %q: a rule may match its tools, which cannot be listed, "+
			"so only those named under never run unasked: %v", server.Label, err)
	default:
		d.Warn("server %q: the names under always could not be checked, "+
			"and a mistyped one lets its tool run unasked: %v", server.Label, err)
	}
	if !meetsRules {
		return given, nil
	}
	// The exempt tools are named, and not those that ask, so that one which the server gains later asks too.
	exempt := &servers.Filter{Names: []string{}}
	if catalog != nil {
		for _, tool := range catalog.Tools {
			if !server.Asks(tool.Name, catalog) {
				exempt.Names = append(exempt.Names, tool.Name)
			}
		}
	} else if given.Never != nil && !given.Always.ByHint() {
		exempt.Names, exempt.ReadOnly = append(exempt.Names, given.Never.Names...), given.Never.ReadOnly
	}
	exempt.Names = slices.DeleteFunc(exempt.Names, func(name string) bool {
		return d.Rules.MayStopTool(label, name) || namesTools && slices.Contains(given.Always.Names, name)
	})
	return servers.Approval{Never: exempt}, nil
}

func (d *Describer) listRemote(ctx context.Context, server *servers.Server) (*servers.Catalog, error) {
	ctx, cancel := context.WithTimeoutCause(ctx, checkTimeout, fmt.Errorf("it did not answer within %v", checkTimeout))
	defer cancel()
	target, err := d.File.Resolve(server)
	if err != nil {
		return nil, err
	}
	return d.List(ctx, target)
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

// encodeApproval writes a policy so that as little as possible depends on how the provider reads an
// empty or doubled entry.
func (d *Describer) encodeApproval(label string, approval servers.Approval) jsontext.Value {
	always, never := approval.Always, approval.Never
	if always != nil && always.Names != nil {
		always = &servers.Filter{Names: always.Names} // read_only could only let a named tool through
	}
	switch {
	case always == nil || never == nil:
	case isEmpty(always) || !always.ByHint() && never.Names != nil:
		// With both lists, all but the exempt tools ask, which the never list can say alone.
		exempt := slices.DeleteFunc(slices.Clone(never.Names), func(name string) bool {
			return slices.Contains(always.Names, name)
		})
		always, never = nil, &servers.Filter{Names: exempt, ReadOnly: never.ReadOnly}
	default:
		d.Warn("server %q: the provider decides about a tool that matches both always and never; "+
			"list names under both to be sure", label)
	}
	switch {
	case always == nil && never == nil, isEmpty(never):
		return jsonrpc.Quote("always")
	case isEmpty(always):
		return jsonrpc.Quote("never")
	}
	return jsonrpc.Object(
		jsonrpc.Field{Name: "always", Value: encode(always)},
		jsonrpc.Field{Name: "never", Value: encode(never)},
	)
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
