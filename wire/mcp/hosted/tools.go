package hosted

import (
	"context"
	"slices"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"golang.org/x/sync/errgroup"

	"proceed-mcp/state/policy/rules"
	"proceed-mcp/wire/mcp/jsonrpc"
	"proceed-mcp/wire/mcp/schema"
	"proceed-mcp/wire/mcp/servers"
	"proceed-mcp/wire/mcp/upstream"
)

// functionTool is one tool of a local server.
type functionTool struct {
	Type        string         `json:"type"`
	Name        string         `json:"name"`
	Description string         `json:"description,omitzero"`
	Parameters  jsontext.Value `json:"parameters"`
	// Strict is written as false, because strict mode refuses most schemas and changes the rest.
	Strict bool `json:"strict"`
}

// Describer makes the tools array of a Responses API request.
type Describer struct {
	File   *servers.File
	Locals *Locals
	Rules  *rules.Set
	// List asks a remote server for its tools.
	List  func(context.Context, *servers.Target) (*servers.Catalog, error)
	Azure bool
	Warn  upstream.Warn
}

// Tools returns the array, in the order of the file.
func (d *Describer) Tools(ctx context.Context) (jsontext.Value, error) {
	described := make([][][]byte, len(d.File.Servers))
	labels, err := d.remoteLabels()
	if err != nil {
		return nil, err
	}
	listing, ctx := errgroup.WithContext(ctx)
	for i := range d.File.Servers {
		server := &d.File.Servers[i]
		listing.Go(func() (err error) {
			if local := d.Locals.byLabel(server.Label); local != nil {
				described[i], err = functions(ctx, local)
			} else if described[i], err = d.remote(ctx, server, labels[i]); err != nil {
				err = servers.Mistake(server.Label, err)
			}
			return err
		})
	}
	if err := listing.Wait(); err != nil {
		return nil, err
	}
	tools := jsonrpc.Array(slices.Concat(described...))
	// Formatting also replaces broken Unicode, which the API would refuse.
	err = tools.Format(jsontext.WithIndent("  "), jsonrpc.Lenient)
	return tools, err
}

func functions(ctx context.Context, local *local) (tools [][]byte, err error) {
	server, catalog, err := local.tools(ctx)
	if err != nil {
		return nil, err
	}
	if err := server.Policy.Check(catalog); err != nil {
		return nil, servers.Mistake(server.Label, err)
	}
	for _, tool := range catalog.Tools {
		if tool.Name == "" || !server.Policy.Allows(tool) {
			continue
		}
		description, _ := jsonrpc.Text(tool.Description)
		function := functionTool{
			Type: "function", Name: functionName(server.Label, tool.Name), Description: description,
			Parameters: schema.Parameters(tool.InputSchema),
		}
		encoded, err := json.Marshal(function, jsonrpc.Lenient)
		if err != nil {
			return nil, err
		}
		tools = append(tools, encoded)
	}
	return tools, nil
}
