package main

import (
	"context"
	"strings"

	"proceed-mcp/wire/agent/hook"
)

// hookShortcut is a hook's command line as connect writes it. Such a hook runs before every tool call,
// and kong and the threads that listen for signals would be a fifth of its time.
type hookShortcut struct {
	hookCmd
	globalFlags
}

// parseHookShortcut leaves any other spelling, and every mistake, to kong.
func parseHookShortcut(args []string) (line hookShortcut, ok bool) {
	if len(args) < 2 || args[0] != "hook" || !hook.Host(args[1]).Known() {
		return line, false
	}
	line.Host = hook.Host(args[1])
	for at := 2; at < len(args); at++ {
		switch flag, hasValue := args[at], at+1 < len(args) && !strings.HasPrefix(args[at+1], "-"); {
		case flag == "--guard":
			line.Guard = true
		case flag == "--changes":
			line.Changes = true
		case flag == "--follow":
			line.Follow = true
		case flag == "--owner" && hasValue:
			at++
			line.Owner = args[at]
		case flag == "--state-dir" && hasValue:
			at++
			line.StateDir = &args[at]
		case flag == "--expires" && hasValue && line.Expires.UnmarshalText([]byte(args[at+1])) == nil:
			at++
		default:
			return line, false
		}
	}
	return line, true
}

// run listens for signals only once the hook waits for the broker. Until then it has no question to withdraw.
func (line hookShortcut) run(args []string) error {
	dir, err := locateState(line.StateDir)
	if err != nil {
		return hookMisuse(args, err)
	}
	ctx, interrupt := context.WithCancel(context.Background())
	defer interrupt()
	line.beforeWait = func() { context.AfterFunc(untilInterrupted(), interrupt) }
	return line.Run(ctx, dir)
}
