package workspace_test

import (
	"strings"
	"testing"

	"proceed-mcp/state/symlinktest"
	"proceed-mcp/wire/workspace"
	"proceed-mcp/wire/workspace/workspacetest"
)

func TestLoadRules(t *testing.T) {
	f := workspacetest.New(t)
	if rules, err := workspace.LoadRules(f.State); rules != nil || err != nil {
		t.Errorf("without a file: %v, %v", rules, err)
	}
	symlinktest.Make(t, f.Home+"/dotfiles/rules.json", f.State+"/rules.json")
	if _, err := workspace.LoadRules(f.State); err == nil {
		t.Error("a broken link reads as no rules")
	}
	f.Write(f.Home+"/dotfiles/rules.json", "{\"rules\": [\n{}]}")
	if _, err := workspace.LoadRules(f.State); err == nil || !strings.Contains(err.Error(), "rules.json, line 2: ") {
		t.Errorf("a mistake: %v", err)
	}
}
