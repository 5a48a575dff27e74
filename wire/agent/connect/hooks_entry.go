package connect

import (
	"runtime"
	"slices"
	"time"

	"proceed-mcp/wire/agent/hook"
)

// handler is one element of a host's list of hooks.
type handler struct {
	Type    string `json:"type,omitzero"`
	Name    string `json:"name,omitzero"`
	Command string `json:"command,omitzero"`
	// Args make Command a program that starts without a shell.
	Args        []string `json:"args,omitzero"`
	Matcher     string   `json:"matcher,omitzero"`
	Timeout     int64    `json:"timeout,omitzero"`
	TimeoutSec  int64    `json:"timeoutSec,omitzero"`
	Status      string   `json:"statusMessage,omitzero"`
	Async       bool     `json:"async,omitzero"`
	AsyncRewake bool     `json:"asyncRewake,omitzero"`
	FailClosed  bool     `json:"failClosed,omitzero"`
	LoopLimit   int      `json:"loop_limit,omitzero"`
}

func (s Setup) hookWords(host hook.Host, flags ...string) []string {
	return slices.Concat([]string{s.Program}, s.arguments(append([]string{"hook", string(host)}, flags...)...))
}

// presenceTimeout is for a hook that only tells the broker what the session does. Codex allows some of its events no more.
const presenceTimeout = 3 * time.Second

// hookEntry gives the host a timeout past the hook's own, since a host goes on without a hook that times out.
func (s Setup) hookEntry(host hook.Host, event, matcher string, flags ...string) hookEntry {
	timeout := presenceTimeout
	if at := slices.Index(flags, "--expires"); at >= 0 {
		expires, _ := time.ParseDuration(flags[at+1]) // The flags are ones that connect writes.
		timeout = expires + time.Minute
	}
	run := newHandler(host, s.hookWords(host, flags...), timeout, runtime.GOOS == "windows")
	return hookEntry{Event: event, Matcher: matcher, Flags: flags, Handler: run}
}

func newHandler(host hook.Host, words []string, timeout time.Duration, windows bool) handler {
	run := handler{Type: "command", Command: commandLine(words, windows), Timeout: int64(timeout.Seconds())}
	switch host {
	case hook.Claude:
		// On Windows its shell is Git Bash, or else PowerShell. Cursor and VS Code load these entries too and
		// know no args, so the line stays whole wherever both shells read it alike.
		if run.Command != commandLine(words, false) {
			run.Command, run.Args = words[0], words[1:]
		}
	case hook.Gemini:
		run.Name, run.Timeout = hook.ServerName, timeout.Milliseconds()
	case hook.Cursor:
		run.Type = ""
	case hook.Copilot:
		// It could start the program without a shell, but would then not show that the hook waits.
		run.Timeout, run.TimeoutSec = 0, run.Timeout
	}
	return run
}
