package policy

import (
	"cmp"
	"slices"
	"strings"
	"unicode/utf8"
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
)

const (
	maxKey = 64
	// maxQuoted is the most characters of a caller's text that a scope's words quote.
	maxQuoted = 80
	maxWords  = 240
	// maxScopes keeps an offer short enough to read. A line that needs more is offered exactly.
	maxScopes = 6
)

// Scope is one thing that a grant covers. Two scopes match if Kind and Key are equal.
type Scope struct {
	Kind ScopeKind `json:"kind"`
	// Key is short and holds no secret.
	Key string `json:"key"`
	// Words are for the person.
	Words string `json:"words"`
}

var (
	reading = Scope{ScopeRead, "project", "reading in the project"}
	editing = Scope{ScopeEdit, "project", "editing files in the project"}
)

const anyArguments = " with any arguments"

func commandScope(name string) *Scope {
	return &Scope{ScopeCommand, Digest(name), quote(name) + anyArguments}
}

// ExactScope covers one call and no other. It reads "exactly <what> `<text>`", and key tells it from all others.
func ExactScope(what, text string, key ...string) Scope {
	return Scope{ScopeExact, Digest(key...), "exactly " + what + " " + quote(text)}
}

// In adds the folder to the words of an exact scope, unless that is the top of the project.
func (s Scope) In(folder Place) Scope {
	if folder.Relative != "." {
		s.Words += " in " + quote(cmp.Or(folder.Relative, folder.Path))
	}
	return s
}

// Lasting reports whether Always allow may cover the scope.
func (s Scope) Lasting() bool { return s.Kind != ScopeExact }

func (s Scope) valid() bool {
	return listed("read edit command fetch tool exact", string(s.Kind)) &&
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

// quote puts a caller's text on one short line. It cuts the middle out of a long text.
func quote(text string) string {
	const head, tail = maxQuoted / 2, maxQuoted/2 - 1
	if kept := 8 * maxQuoted; len(text) > 2*kept {
		text = strings.ToValidUTF8(text[:kept]+"…"+text[len(text)-kept:], "")
	}
	// A backquote could pass for the end of the quotation.
	letters := []rune(strings.ReplaceAll(strings.Join(strings.Fields(text), " "), "`", "'"))
	if len(letters) > maxQuoted {
		letters = slices.Concat(letters[:head], []rune("…"), letters[len(letters)-tail:])
	}
	return "`" + string(letters) + "`"
}

// clip cuts text to at most limit characters. It cuts between words where it can,
// since half of a secret may no longer look like one to the mask.
func clip(text string, limit int) string {
	if len(text) <= limit {
		return text
	}
	count, end := 0, 0
	for i := range text {
		if count++; count == limit {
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

// spell quotes a word that has spaces, so that one such word and two separate words give different names.
func spell(word string) string {
	if word == "" || strings.ContainsAny(word, " \t'") {
		return "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
	}
	return word
}

func spellAll(words []Word) (text string) {
	for _, word := range words {
		if text += " " + spell(word.Text); len(text) > maxQuoted {
			break
		}
	}
	return text
}
