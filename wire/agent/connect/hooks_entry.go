package connect

import (
	"runtime"
	"slices"
	"time"
)

// Handler is one element of a host's list of hooks.
type Handler struct {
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
	OnFailure   string   `json:"onFailure,omitzero"`
	LoopLimit   int      `json:"loop_limit,omitzero"`
}

// orBlock ends a command line for a POSIX shell. Most hosts run the tool after any failure but exit code 2.
const orBlock = " || exit 2"

// BlockOnFailure makes the shell refuse the call if the program is missing, for a host that has no setting for that.
func (h *Handler) BlockOnFailure() {
	if runtime.GOOS != "windows" {
		h.Command += orBlock
	}
}

// inBackground ends a command line for bash. The command keeps its input, and the host does not wait for it.
const inBackground = " <&0 >/dev/null 2>&1 &"

// RunInBackground is for a host that has no setting for that, and runs its hooks with bash.
func (h *Handler) RunInBackground() { h.Command += inBackground }

func (s Setup) hookWords(c Client, flags ...string) []string {
	return slices.Concat([]string{s.Program}, s.Arguments(append([]string{"hook", c.Name}, flags...)...))
}

// presenceTimeout is for a hook that only tells the broker what the session does. Some events are allowed no more.
const presenceTimeout = 3 * time.Second

// hookEntry gives the host a timeout past the hook's own, since a host goes on without a hook that times out.
func (s Setup) hookEntry(c Client, event, matcher string, flags ...string) hookEntry {
	timeout := presenceTimeout
	if at := slices.Index(flags, "--expires"); at >= 0 {
		expires, _ := time.ParseDuration(flags[at+1]) // The flags are ones that connect writes.
		timeout = expires + time.Minute
	}
	words := s.hookWords(c, flags...)
	run := Handler{Type: "command", Command: CommandLine(words, runtime.GOOS == "windows"),
		Timeout: int64(timeout.Seconds())}
	if c.AdaptHandler != nil {
		c.AdaptHandler(&run, words)
	}
	return hookEntry{Event: event, Matcher: matcher, Flags: flags, Handler: run}
}
