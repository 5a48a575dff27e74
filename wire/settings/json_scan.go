package settings

import (
	"bytes"
	"iter"

	"github.com/tailscale/hujson"
)

// A client's file can hold megabytes of history, and a syntax tree of it all takes 25 times that.
// So the text is checked as a stream, and parsed one level at a time where an edit goes.

// jsonPieces yields the start and end of each string, each comment, and each other byte that is not a space.
func jsonPieces(text []byte) iter.Seq2[int, int] {
	return func(yield func(int, int) bool) {
		var end int
		for start := 0; start < len(text); start = end {
			end = start + 1
			switch rest := text[start:]; rest[0] {
			case ' ', '\t', '\r', '\n':
				continue
			case '"':
				for ; end < len(text) && text[end] != '"'; end++ {
					if text[end] == '\\' {
						end++
					}
				}
				end = min(end+1, len(text))
			case '/':
				if bytes.HasPrefix(rest, []byte("//")) {
					line, _, _ := bytes.Cut(rest, []byte("\n"))
					end = start + len(line)
				} else if bytes.HasPrefix(rest, []byte("/*")) {
					inside, _, closed := bytes.Cut(rest[2:], []byte("*/"))
					end = start + len(inside) + len("/**/")
					if !closed {
						yield(start, start+1)
						return
					}
				}
			}
			if !yield(start, end) {
				return
			}
		}
	}
}

func isComment(piece []byte) bool { return len(piece) > 1 && piece[0] == '/' }

func jsonComments(text []byte) (comments []string) {
	for start, end := range jsonPieces(text) {
		if isComment(text[start:end]) {
			comments = append(comments, string(bytes.TrimSpace(text[start:end])))
		}
	}
	return comments
}

// StandardJSON turns comments and trailing commas into spaces. It copies the text only if it has any.
func StandardJSON(text []byte) []byte {
	standard, copied := text, false
	blank := func(start, end int) {
		if !copied {
			standard, copied = bytes.Clone(text), true
		}
		copy(standard[start:end], bytes.Repeat([]byte(" "), end-start))
	}
	previous := 0
	for start, end := range jsonPieces(text) {
		if isComment(text[start:end]) {
			blank(start, end)
			continue
		}
		if (text[start] == '}' || text[start] == ']') && text[previous] == ',' {
			blank(previous, previous+1)
		}
		previous = start
	}
	return standard
}

// parseLevel parses valid text, but leaves the objects and arrays inside its value as literals.
func parseLevel(text []byte) (hujson.Value, error) {
	var outline []byte
	var nested []hujson.Literal
	depth, copied := 0, 0
	for start, end := range jsonPieces(text) {
		switch text[start] {
		case '{', '[':
			depth++
			if depth == 2 {
				outline, copied = append(append(outline, text[copied:start]...), "[]"...), start
			}
		case '}', ']':
			depth--
			if depth == 1 {
				nested, copied = append(nested, text[copied:end:end]), end
			}
		}
	}
	// The parser wants a line break after a closing comment.
	value, err := hujson.Parse(append(append(outline, text[copied:]...), '\n'))
	if err != nil {
		return value, err
	}
	value.AfterExtra = value.AfterExtra[:len(value.AfterExtra)-1]
	for inner := range value.All() {
		if inner != &value && inner.Value.Kind() == '[' {
			inner.Value, nested = nested[0], nested[1:]
		}
	}
	return value, nil
}
