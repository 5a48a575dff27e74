package servers

import (
	"github.com/go-json-experiment/json/jsontext"

	"proceed-mcp/wire/mcp/jsonrpc"
)

// Tool is one entry of a server's tools/list.
type Tool struct {
	Name string
	// ReadOnly is the server's own claim.
	ReadOnly                 bool
	Description, InputSchema jsontext.Value
	// Definition is the whole entry.
	Definition jsontext.Value
}

// ParseTool reads an entry. What is missing or malformed stays zero.
func ParseTool(entry jsontext.Value) Tool {
	return Tool{
		Name:        jsonrpc.MemberText(entry, "name"),
		ReadOnly:    jsonrpc.Member(jsonrpc.Member(entry, "annotations"), "readOnlyHint").Kind() == 't',
		Description: jsonrpc.Member(entry, "description"),
		InputSchema: jsonrpc.Member(entry, "inputSchema"),
		Definition:  entry,
	}
}

// FilterTools returns a response to tools/list with only the tools to keep. It is unchanged if that is all of them.
func FilterTools(response []byte, keep func(Tool) bool) []byte {
	var kept [][]byte
	result, changed := jsonrpc.Member(response, "result"), false
	// Any other response lists none.
	_ = jsonrpc.Each(jsonrpc.Member(result, "tools"), func(_ string, entry jsontext.Value) {
		if keep(ParseTool(entry)) {
			kept = append(kept, entry)
		} else {
			changed = true
		}
	})
	if !changed {
		return response
	}
	return jsonrpc.Replace(response, "result", jsonrpc.Replace(result, "tools", jsonrpc.Array(kept)))
}

// Catalog is a server's tools, in the order listed.
type Catalog struct {
	Tools  []Tool
	byName map[string]int
}

// NewCatalog indexes tools. A name that is listed twice counts once, and is read-only only if every entry says so.
func NewCatalog(tools []Tool) *Catalog {
	catalog := &Catalog{byName: make(map[string]int, len(tools))}
	for _, tool := range tools {
		if i, repeated := catalog.byName[tool.Name]; !repeated {
			catalog.byName[tool.Name], catalog.Tools = len(catalog.Tools), append(catalog.Tools, tool)
		} else if catalog.Tools[i].ReadOnly {
			catalog.Tools[i] = tool
		}
	}
	return catalog
}

// Find returns the listed tool, or else one that has only the name. A nil catalog lists nothing.
func (c *Catalog) Find(name string) (tool Tool, listed bool) {
	if c != nil {
		if i, listed := c.byName[name]; listed {
			return c.Tools[i], true
		}
	}
	return Tool{Name: name}, false
}
