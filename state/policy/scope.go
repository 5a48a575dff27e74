package policy

import (
	"cmp"
	"slices"
	"strings"
	"unicode/utf8"

	"proceed-mcp/state/policy/match"
)

// ScopeKind is a class of acts that a grant can cover. The values are journaled.
type ScopeKind string

// The kinds of scope.
const (
	ScopeRead    ScopeKind = "read"
	ScopeEdit    ScopeKind = "edit"
	ScopeCommand ScopeKind = "command"
	ScopeFetch   ScopeKind = "fetch"
	ScopeTool    ScopeKind = "tool"
	ScopeExact   ScopeKind = "exact"
	// ScopeSensitive comes only from an act's Sensitive.
	ScopeSensitive ScopeKind = "sensitive"
	// ScopeTrust is never an act's own scope, so a caller cannot name it.
	ScopeTrust ScopeKind = "trust"
)

const (
	maxKey = 64
	// MaxQuoted is the most characters of a caller's text that a scope's words quote.
	MaxQuoted = 80
	maxWords  = 240
	// MaxScopes keeps an offer short enough to read. A line that needs more is offered exactly.
	MaxScopes = 6
)

// Scope is one thing that a grant covers. Two scopes match if Kind and Key are equal.
type Scope struct {
	Kind ScopeKind `json:"kind"`
	// Key is short and holds no secret.
	Key string `json:"key"`
	// Words are for the person.
	Words string `json:"words"`
}

// The scopes of a whole project.
var (
	Reading = Scope{ScopeRead, "project", "reading in the project"}
	Editing = Scope{ScopeEdit, "project", "editing files in the project"}
	Trust   = Scope{ScopeTrust, "project", "all that stays in the project and is neither risky nor sensitive"}
)

const anyArguments = " with any arguments"

// CommandScope covers a command such as "go test" with any arguments.
func CommandScope(name string) *Scope {
	return &Scope{ScopeCommand, Digest(name), Quote(name) + anyArguments}
}

// FetchScope covers reading from a host.
func FetchScope(host string) *Scope {
	return &Scope{ScopeFetch, Digest(host), "fetching from " + host}
}

// HostScope covers reading on another machine through ssh.
func HostScope(host string) *Scope {
	return &Scope{ScopeCommand, Digest("ssh", "reading", host), "reading on " + Quote(host)}
}

// ToolScope covers an MCP tool with any arguments, while its definition stays the same.
func ToolScope(server, name, definition string) *Scope {
	words := "the tool " + Quote(name) + " of " + Quote(server) + anyArguments
	return &Scope{ScopeTool, Digest(server, name, definition), words}
}

// ExactScope covers one call and no other. It reads "exactly <what> `<text>`", and key tells it from all others.
func ExactScope(what, text string, key ...string) Scope {
	return Scope{ScopeExact, Digest(key...), "exactly " + what + " " + Quote(text)}
}

// In adds the folder to the words of an exact scope, unless that is the top of the project.
func (s Scope) In(folder Place) Scope {
	if folder.Relative != "." {
		s.Words += " in " + Quote(cmp.Or(folder.Relative, folder.Path))
	}
	return s
}

// Lasting reports whether Always allow may cover the scope.
func (s Scope) Lasting() bool { return s.Kind != ScopeExact }

func (s Scope) valid() bool {
	return match.Listed("read edit command fetch tool exact", string(s.Kind)) &&
		s.Key != "" && len(s.Key) <= maxKey && s.Words != "" && utf8.RuneCountInString(s.Words) <= maxWords
}

// Describe puts scopes in plain words, for a card or a list.
func Describe(scopes []Scope) string {
	var commands, others []string
	for _, scope := range scopes {
		if name, ok := strings.CutSuffix(scope.Words, anyArguments); ok && scope.Kind == ScopeCommand {
			commands = append(commands, name)
		} else {
			others = append(others, scope.Words)
		}
	}
	if last := len(commands) - 1; last >= 0 {
		names := commands[last]
		if last > 0 {
			names = strings.Join(commands[:last], ", ") + " and " + names
		}
		others = append([]string{names + anyArguments}, others...)
	}
	return strings.Join(others, "; ")
}

// Quote puts a caller's text on one short line. It cuts the middle out of a long text.
func Quote(text string) string {
	const head, tail = MaxQuoted / 2, MaxQuoted/2 - 1
	if kept := 8 * MaxQuoted; len(text) > 2*kept {
		text = strings.ToValidUTF8(text[:kept]+"…"+text[len(text)-kept:], "")
	}
	// A backquote could pass for the end of the quotation.
	letters := []rune(strings.ReplaceAll(strings.Join(strings.Fields(text), " "), "`", "'"))
	if len(letters) > MaxQuoted {
		letters = slices.Concat(letters[:head], []rune("…"), letters[len(letters)-tail:])
	}
	return "`" + string(letters) + "`"
}

// Clip cuts text to at most limit characters. It cuts between words where it can,
// since half of a secret may no longer look like one to the mask.
func Clip(text string, limit int) string {
	if len(text) <= limit {
		return text
	}
	count, end := 0, 0
	for i := range text {
		count++
		if count == limit {
			end = i
		} else if count > limit {
			if space := strings.LastIndexAny(text[:end], " \t\n"); space > 0 {
				end = space
			}
			return text[:end] + "…"
		}
	}
	return text
}
