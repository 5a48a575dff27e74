package service

import (
	"cmp"
	"context"
	"os/exec"
	"strings"
	"time"

	"proceed-mcp/state/fault"
	"proceed-mcp/state/home"
)

const commandTimeout = 30 * time.Second

// runManager calls a manager's program and returns what it printed.
func runManager(ctx context.Context, program string, args ...string) (string, error) {
	ctx, cancel := context.WithTimeout(ctx, commandTimeout)
	defer cancel()
	cmd := exec.CommandContext(ctx, program, args...)
	// Only ctx ends it: the terminal's Ctrl+C would stop a restart halfway.
	cmd.Env, cmd.SysProcAttr, cmd.WaitDelay = home.ChildEnviron(), detached(), time.Second
	output, err := cmd.CombinedOutput()
	if err != nil {
		said := strings.Join(strings.Fields(string(output)), " ")
		return "", fault.New(fault.BrokerUnavailable, "%s %s failed: %s", program, strings.Join(args, " "),
			cmp.Or(said, err.Error()))
	}
	return string(output), nil
}
