package agent

import (
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"proceed-mcp/wire/process"
)

// Ancestor finds the process that runs the hook, past a shell or two, by its program or script: "gemini" is found in
// "node --max-old-space-size=8192 /usr/bin/gemini". It is 0 if there is none.
func Ancestor(program string) int {
	isProgram := func(word string) bool {
		return slices.Contains([]string{program, program + ".js", program + ".exe"}, filepath.Base(word))
	}
	id := os.Getppid()
	for range 3 {
		words, parent := process.Command(id)
		if at := slices.IndexFunc(words, isProgram); at >= 0 && at < 3 && !slices.Contains(words[:at], "hook") {
			return id
		}
		id = parent
	}
	return 0
}

// ProcessIn is an event's Process, for a host that puts its id in a variable.
func ProcessIn(variable string) func() int {
	return func() int {
		id, _ := strconv.Atoi(os.Getenv(variable))
		return id
	}
}

// RunsOnePrompt recognises a run with -p, which a script waits for, where the host gives no other sign of it.
// The agent is the hook's parent, unless a shell stays between the two, as on Windows.
func (e *Event) RunsOnePrompt() bool {
	parent, _ := process.Command(os.Getppid())
	agent, _ := process.Command(e.Process())
	return slices.ContainsFunc(slices.Concat(parent, agent), func(word string) bool {
		return word == "-p" || word == "--prompt" || strings.HasPrefix(word, "--prompt=")
	})
}
