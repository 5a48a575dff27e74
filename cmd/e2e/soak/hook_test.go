//go:build soak

package soak_test

import (
	"context"
	"strings"
	"testing"
	"time"

	"proceed-mcp/cmd/e2e/e2etest"
	"proceed-mcp/cmd/internal/rig/rigtest"
)

// This one waits out the real 30 s. The actors' tests check the same rule on a fake clock.
func TestSoakAKilledHookLosesItsCard(t *testing.T) {
	r := rigtest.Paired(t)
	hook := e2etest.StartHook(r, e2etest.HookShell("PermissionRequest", "make"), "codex")
	card := r.Card("Run: make")
	hook.Kill()
	ctx, cancel := context.WithTimeout(t.Context(), 90*time.Second)
	defer cancel()
	_, err := r.Fake.WaitClosed(ctx, card)
	r.Check(err)
	if status := r.Succeed("status", "--json"); !strings.Contains(status, `"resolution":"cancelled"`) {
		t.Error(status)
	}
}
