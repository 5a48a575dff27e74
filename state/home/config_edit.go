package home

import (
	"fmt"
	"reflect"
	"slices"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/tailscale/hujson"
)

// encodeOver gives the text of a config whose owners have been edited. If the old text has comments, it changes only
// the entries that differ, so that the comments stay.
func (c *config) encodeOver(oldText []byte) ([]byte, error) {
	old, err := parseConfig(oldText)
	if err != nil {
		return nil, err
	}
	tree, err := hujson.Parse(append(oldText, '\n')) // the line break ends a comment on the last line
	if err != nil || tree.IsStandard() {
		return c.encode(), err
	}
	type operation struct {
		Op    string `json:"op"`
		Path  string `json:"path"`
		Value any    `json:"value,omitzero"`
	}
	var patch []operation
	if len(old.Owners) == 0 {
		patch = append(patch, operation{"add", "/owners", jsontext.Value("[]")})
	}
	for i, owner := range slices.Backward(old.Owners) {
		path := fmt.Sprint("/owners/", i)
		if kept := c.find(owner.ID); kept < 0 {
			patch = append(patch, operation{"remove", path, nil})
		} else if !reflect.DeepEqual(owner, c.Owners[kept]) {
			patch = append(patch, operation{"replace", path, c.Owners[kept]})
		}
	}
	for _, owner := range c.Owners {
		if old.find(owner.ID) < 0 {
			patch = append(patch, operation{"add", "/owners/-", owner})
		}
	}
	encoded, err := json.Marshal(patch)
	if err == nil {
		err = tree.Patch(encoded)
	}
	tree.Format()
	return tree.Pack(), err
}
