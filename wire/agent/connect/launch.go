package connect

import (
	"cmp"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"proceed-mcp/state/home"
	"proceed-mcp/state/policy/shell"
)

// launch is a command line in the form that connect writes: the program, words, --state-dir, perhaps --owner,
// and the rest.
type launch struct {
	program, stateDir, owner string
	words, rest              []string
}

// Arguments adds the state folder and the owner to a command of ours.
func (s Setup) Arguments(command ...string) []string {
	command = append(slices.Clip(command), "--state-dir", s.StateDir)
	if s.Owner != "" {
		command = append(command, "--owner", s.Owner)
	}
	return command
}

// stateFlag is for a command that the person is to type. The usual folder needs none.
func stateFlag(dir string) []string {
	userHome, _ := os.UserHomeDir()
	if dir == cmp.Or(os.Getenv("PROCEED_STATE_DIR"), filepath.Join(userHome, home.DefaultDirName)) {
		return nil
	}
	return []string{"--state-dir", dir}
}

// launchOf reads such a command line, with any paths and owner. Any other gives nil.
func launchOf(command []string) *launch {
	at := slices.Index(command, "--state-dir")
	if at < 2 || at == len(command)-1 || !filepath.IsAbs(command[0]) {
		return nil
	}
	found := &launch{program: command[0], words: command[1:at], stateDir: command[at+1], rest: command[at+2:]}
	if len(found.rest) >= 2 && found.rest[0] == "--owner" {
		found.owner, found.rest = found.rest[1], found.rest[2:]
	}
	return found
}

// isProgram reports whether a path names this program, under its usual name, its present one or a former one.
func (s Setup) isProgram(path string) bool {
	names := []string{"proceed-mcp", "proceed-mcp.exe", baseName(s.Program), baseName(s.formerProgram)}
	return s.anyProgram || slices.Contains(names, baseName(path))
}

// runs reports whether a command starts this program with these words, in whatever way.
func (s Setup) runs(command []string, words ...string) bool {
	separates := func(r rune) bool { return unicode.IsSpace(r) || strings.ContainsRune("'\"`|&;()<>", r) }
	rest := strings.FieldsFunc(strings.Join(command, " "), separates)
	at := slices.IndexFunc(rest, func(word string) bool {
		return strings.HasPrefix(baseName(word), "proceed-mcp") || baseName(word) != "" && s.isProgram(word)
	})
	for _, word := range words {
		if at < 0 {
			break
		}
		rest = rest[at+1:]
		at = slices.Index(rest, word)
	}
	return at >= 0
}

// baseName takes both separators, since a hook's command on Windows may have either.
func baseName(path string) string { return path[strings.LastIndexAny(path, `/\`)+1:] }

// CommandLine quotes words for a shell.
func CommandLine(words []string, powerShell bool) string {
	quoted := make([]string, len(words))
	for i, word := range words {
		quoted[i] = shell.Quote(filepath.ToSlash(word), powerShell)
	}
	if powerShell && strings.HasPrefix(quoted[0], "'") {
		return "& " + strings.Join(quoted, " ")
	}
	return strings.Join(quoted, " ")
}

// shellWords undoes CommandLine. Any other command gives nothing.
func shellWords(command string) (words []string) {
	firstWord := regexp.MustCompile(`^(?:[\w./:-]+|'(?:'\\''|''|[^'])*')(?: |$)`)
	for rest := strings.TrimPrefix(command, "& "); rest != ""; {
		word := firstWord.FindString(rest)
		if word == "" {
			return nil
		}
		rest, word = rest[len(word):], strings.TrimSuffix(word, " ")
		if word[0] == '\'' {
			word = strings.NewReplacer(`'\''`, "'", "''", "'").Replace(word[1 : len(word)-1])
		}
		words = append(words, word)
	}
	return words
}

// isStale reports whether a path of the command is gone, and ours is another.
func (s Setup) isStale(started *launch) bool {
	return started.program != s.Program && !Exists(started.program) ||
		started.stateDir != s.StateDir && !Exists(started.stateDir)
}
