package e2etest

import (
	"os"
	"path/filepath"
	"slices"

	"proceed-mcp/cmd/internal/rig"
	"proceed-mcp/cmd/internal/rig/rigtest"
)

func OpenGate(r *rigtest.Rig, protocol string, flags ...string) *rigtest.Client {
	args := slices.Concat([]string{"gate", "--label", "notes"}, flags, []string{"--"}, NotesCommand("plain"))
	return r.Connect(r.Command(args...), rig.ClientOptions{Protocol: protocol})
}

func SaveToolRules(r *rigtest.Rig, rules string) {
	r.Check(os.WriteFile(filepath.Join(r.StateDir, "rules.json"), []byte(`{"rules":[`+rules+`]}`), 0o600))
}
