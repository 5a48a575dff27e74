//go:build soak

package main

import (
	"context"
	"strings"
	"testing"
	"time"

	"proceed-mcp/cmd/internal/rig/rigtest"
)

// This one waits out the real 30 s. The actors' tests check the same rule on a fake clock.
func TestSoakAKilledHookLosesItsCard(t *testing.T) {
	r := rigtest.Paired(t)
	hook := startHook(r, hookShell("PermissionRequest", "make"), "codex")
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
