package e2etest

import (
	"os"
	"path/filepath"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/pelletier/go-toml/v2"
	"github.com/tailscale/hujson"

	"proceed-mcp/cmd/internal/rig/rigtest"
)

func PutInHome(r *rigtest.Rig, name, text string) string {
	path := filepath.Join(r.Home, name)
	r.Check(os.MkdirAll(filepath.Dir(path), 0o700))
	r.Check(os.WriteFile(path, []byte(text), 0o600))
	return path
}

// SampleClient is a client with a file as a person might have it, from testdata/clients.
type SampleClient struct {
	Name, File, ServersKey string
	Hooks                  bool
	// gated maps each server that can be gated to its --max-wait, and left names the others.
	Gated map[string]string
	Left  []string
}

// ConnectAll adds all that the client can have, in two steps.
func (c SampleClient) ConnectAll(r *rigtest.Rig) {
	if c.Hooks {
		r.Succeed("connect", c.Name, "--hook", "--follow", "--write")
	}
	r.Succeed("connect", c.Name, "--gate", "--write")
}

// Decode reads a client's file with other parsers than connect's own.
func (c SampleClient) Decode(r *rigtest.Rig, text string) (values map[string]any) {
	if c.Name == "codex" {
		r.Check(toml.Unmarshal([]byte(text), &values))
		return values
	}
	standard, err := hujson.Standardize([]byte(text + "\n"))
	r.Check(err)
	r.Check(json.Unmarshal(standard, &values, jsontext.AllowInvalidUTF8(true)))
	return values
}

func (c SampleClient) Entry(r *rigtest.Rig, text, name string) map[string]any {
	entry, _ := c.Decode(r, text)[c.ServersKey].(map[string]any)[name].(map[string]any)
	return entry
}
