package cli

import (
	"context"
	"os"
	"os/signal"
	"syscall"
)

// untilInterrupted ends when the process is asked to stop.
func untilInterrupted() context.Context {
	stops := []os.Signal{os.Interrupt, syscall.SIGTERM}
	// Listening for a hang-up would undo nohup.
	if !signal.Ignored(syscall.SIGHUP) {
		stops = append(stops, syscall.SIGHUP)
	}
	// The process listens until it exits. To stop first would add a tenth to a hook's time.
	ctx, _ := signal.NotifyContext(context.Background(), stops...)
	return ctx
}

// surviveClosedOutput makes a write to a reader that has gone an error, where it would end the process.
// Ignoring the signal instead would be inherited by children.
func surviveClosedOutput() { signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE) }
