package card

import (
	"bytes"
	"strings"

	"proceed-mcp/state/policy/match"

	"github.com/go-json-experiment/json/jsontext"
)

const (
	// Two targets cover a move or a copy.
	maxTargets = 2
	// A long path keeps more of its end, which names the file. A long URL keeps its start, which names the host.
	targetHead, targetTail = 14, 45
	maxTargetWidth         = 80
)

// targets repeats the paths and URLs among a call's arguments, wherever they stand there, so that a lock screen
// shows them. Each keeps its argument's name, because only the tool knows what it makes of one.
func targets(arguments, project string) (lines []string) {
	decoder := jsontext.NewDecoder(bytes.NewBufferString(arguments))
	if open, err := decoder.ReadToken(); err != nil || open.Kind() != '{' {
		return nil
	}
	for decoder.PeekKind() == '"' && len(lines) < maxTargets {
		token, _ := decoder.ReadToken() // a failure shows in the next read
		name := token.String()
		quoted, err := decoder.ReadValue()
		if err != nil {
			return nil
		}
		if quoted.Kind() != '"' || !namesTarget(name) {
			continue
		}
		if value, _ := jsontext.AppendUnquote(nil, quoted); len(value) > 0 {
			lines = append(lines,
				shorten(escapeStored(name+": "+briefTarget(string(value), project), true), maxTargetWidth))
		}
	}
	return lines
}

func namesTarget(name string) bool {
	name = strings.ToLower(name)
	return match.Any("*path *url *uri *filename *file_name *_file *directory *_dir", name) ||
		match.Listed("file dir folder source destination", name)
}

func briefTarget(value, project string) string {
	if rest, inside := strings.CutPrefix(value, project); inside && project != "" && len(rest) > 1 &&
		strings.ContainsAny(rest[:1], `/\`) {
		value = rest[1:]
	}
	letters := []rune(value)
	switch {
	case len(letters) <= targetHead+1+targetTail:
		return value
	case strings.Contains(value, "://"):
		return string(letters[:targetHead+targetTail]) + ellipsis
	default:
		return string(letters[:targetHead]) + ellipsis + string(letters[len(letters)-targetTail:])
	}
}

// onOneLine joins the lines of short JSON. No string in it has a line break of its own.
func onOneLine(arguments string) string {
	if len(arguments) > 2*maxInline {
		return arguments
	}
	lines := strings.Split(arguments, "\n")
	for i, line := range lines {
		lines[i] = strings.TrimLeft(line, " ")
	}
	if joined := strings.Join(lines, " "); fitsInline(joined) {
		return joined
	}
	return arguments
}

// leads reports whether a target is at the start of the arguments anyway.
func leads(arguments, target string) bool {
	name, value, _ := strings.Cut(target, ": ")
	return strings.Contains(arguments[:min(len(arguments), maxTargetWidth)], `"`+name+`": "`+value+`"`)
}
