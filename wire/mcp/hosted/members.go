package hosted

import (
	"github.com/go-json-experiment/json/jsontext"

	"proceed-mcp/wire/mcp/jsonrpc"
)

// members are some members of an object, by name. A missing one is nil.
type members map[string]jsontext.Value

// pick is jsonrpc.Pick, with the result by name.
func pick(object jsontext.Value, names ...string) (members, error) {
	values, err := jsonrpc.Pick(object, names...)
	picked := make(members, len(names))
	for i, name := range names {
		picked[name] = values[i]
	}
	return picked, err
}

// text is "" for a member that is not a string.
func (m members) text(name string) string {
	text, _ := jsonrpc.Text(m[name])
	return text
}
