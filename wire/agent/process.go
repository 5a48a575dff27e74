package agent

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
)

// commandOf gives the words of a process and its parent's id, or nothing. Windows has neither /proc nor ps.
func commandOf(id int) (words []string, parent int) {
	folder := "/proc/" + strconv.Itoa(id)
	if line, err := os.ReadFile(folder + "/cmdline"); err == nil {
		status, _ := os.ReadFile(folder + "/status")
		_, rest, _ := strings.Cut(string(status), "\nPPid:")
		_, _ = fmt.Sscan(rest, &parent) // It stays 0 for a process that has just gone.
		return strings.Split(string(line), "\x00"), parent
	}
	line, _ := exec.Command("ps", "-ww", "-o", "ppid=", "-o", "args=", "-p", strconv.Itoa(id)).Output()
	if words = strings.Fields(string(line)); len(words) == 0 {
		return nil, 0
	}
	parent, _ = strconv.Atoi(words[0])
	return words[1:], parent
}

// Ancestor finds the process that runs the hook, past a shell or two, by its program or script: "gemini" is found in
// "node --max-old-space-size=8192 /usr/bin/gemini". It is 0 if there is none.
func Ancestor(program string) int {
	id := os.Getppid()
	for range 3 {
		words, parent := commandOf(id)
		isProgram := func(word string) bool { return strings.TrimSuffix(filepath.Base(word), ".js") == program }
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

// ParentRunsOnePrompt recognises a run with -p, which a script waits for, where the host gives no other sign of it.
func ParentRunsOnePrompt() bool {
	words, _ := commandOf(os.Getppid())
	return slices.ContainsFunc(words, func(word string) bool {
		return word == "-p" || word == "--prompt" || strings.HasPrefix(word, "--prompt=")
	})
}
