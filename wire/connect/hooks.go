package connect

import (
	"cmp"
	"path/filepath"
	"runtime"
	"strings"

	"proceed-mcp/wire/hook"
)

// handler is one entry of a host's list of hooks.
type handler struct {
	Type       string `json:"type,omitzero"`
	Name       string `json:"name,omitzero"`
	Command    string `json:"command"`
	Matcher    string `json:"matcher,omitzero"`
	Timeout    int64  `json:"timeout"`
	FailClosed bool   `json:"failClosed,omitzero"`

	host    hook.Host
	program string
}

// group is how every host but Cursor ties handlers to a matcher.
type group struct {
	Matcher string    `json:"matcher,omitzero"`
	Hooks   []handler `json:"hooks"`
}

func (s Setup) handler(host hook.Host) handler {
	words := append([]string{s.Program}, s.arguments("hook", string(host), "--expires", hookExpires)...)
	// On Windows, Claude Code runs hooks in Git Bash and the others in PowerShell.
	command := commandLine(words, runtime.GOOS == "windows" && host != hook.Claude)
	return handler{Type: "command", Command: command, Timeout: int64(hookTimeout.Seconds()), host: host, program: filepath.Base(s.Program)}
}

// on adds the handler to an event, or brings up to date the one that is there. A matcher that the person changed stays.
func (h handler) on(event, matcher string) jsonEdit {
	return func(root node) error {
		hooks, err := root.descend("hooks")
		if err != nil {
			return err
		}
		list, err := hooks.child(event, '[')
		if err != nil {
			return err
		}
		found := false
		for _, entry := range list.elements() {
			// A PreToolUse hook of ours for other tools is the person's own addition.
			if theirs := entry.text("matcher"); event == "PreToolUse" && theirs != "" && theirs != "*" && !strings.Contains(theirs, matcher) {
				continue
			}
			for _, old := range append(entry.member("hooks").elements(), entry) {
				if h.supersedes(old.text("command")) {
					found, err = true, cmp.Or(err, old.apply(h.settings()...))
				}
			}
		}
		switch {
		case found:
			return err
		case h.host == hook.Cursor:
			h.Matcher = matcher
			return list.push(h)
		default:
			return list.push(group{matcher, []handler{h}})
		}
	}
}

// supersedes knows our hook after the program has moved.
func (h handler) supersedes(command string) bool {
	program, _, runsHook := strings.Cut(command+" ", " hook "+string(h.host)+" ")
	program, _, _ = strings.Cut(program, " --")
	name := strings.TrimRight(program[strings.LastIndexAny(program, `/\`)+1:], `'"`)
	return runsHook && (strings.HasPrefix(name, "proceed-mcp") || name == h.program) || command == h.Command
}

func (h handler) settings() []setting {
	settings := []setting{{name: "command", value: h.Command}, {name: "timeout", value: h.Timeout}}
	if h.FailClosed {
		settings = append(settings, setting{name: "failClosed", value: true})
	}
	return settings
}

func commandLine(words []string, powerShell bool) string {
	const plain = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_-./:"
	apostrophe := `'\''`
	if powerShell {
		apostrophe = `''`
	}
	quoted := make([]string, len(words))
	for i, word := range words {
		if quoted[i] = filepath.ToSlash(word); strings.Trim(quoted[i], plain) != "" {
			quoted[i] = "'" + strings.ReplaceAll(quoted[i], "'", apostrophe) + "'"
		}
	}
	if powerShell && strings.HasPrefix(quoted[0], "'") {
		return "& " + strings.Join(quoted, " ")
	}
	return strings.Join(quoted, " ")
}
