package shell

import (
	"slices"
	"strings"

	"proceed-mcp/state/policy/match"
)

// skim looks through text that cannot be parsed, by cutting it at anything that might end a command.
// That finds what the guard and the rules would stop, and the line is granted only exactly.
func (w *Walker) skim(text string, s state) {
	w.judge.GiveUp()
	k := skimmer{Walker: w, state: s}
	for text != "" && !w.judge.Exhausted() {
		end := strings.IndexAny(text, " \t\r\n;&|(){}`<>\"'")
		if end < 0 {
			end = len(text)
		}
		k.word = append(k.word, text[:end]...)
		if end == len(text) {
			break
		}
		c, rest := text[end], text[end+1:]
		switch c {
		case '"', '\'':
			// A quote that is never closed is not searched for twice, since none of its kind follows.
			if quoted, after, closed := strings.Cut(rest, text[end:end+1]); closed &&
				(c == '\'' || !strings.Contains(quoted, "$(")) {
				k.word, rest = append(k.word, quoted...), after
			}
		case ' ', '\t', '\r', '<':
			k.endWord()
		case '>':
			if match.IsNumber(string(k.word)) {
				k.word = k.word[:0]
			}
			k.endWord()
			k.redirected = !strings.HasPrefix(rest, "&")
			rest = strings.TrimPrefix(rest, "&")
		default:
			k.endCommand(c == '|' && !strings.HasPrefix(rest, "|"))
		}
		text = rest
	}
	k.endCommand(false)
}

type skimmer struct {
	*Walker
	state
	word       []byte
	command    []Word
	redirected bool
}

func (k *skimmer) endWord() {
	text := string(k.word)
	k.word = k.word[:0]
	for _, home := range []string{"$HOME", "$env:USERPROFILE", "%USERPROFILE%"} {
		if rest, found := strings.CutPrefix(text, home); found {
			text = "~" + rest
		}
	}
	word := Word{Text: text, Unknown: strings.Contains(text, "$")}
	if strings.Contains(text, "*") {
		word.Pattern = text
	}
	switch {
	case text == "":
	case k.redirected:
		k.redirected = false
		k.judge.Write(Command{Text: "> " + text, Folders: k.folders}, word, k.input)
	case len(k.command) > 0 || !strings.Contains(text, "=") &&
		!slices.Contains([]string{"if", "then", "else", "elif", "while", "until", "do", "!"}, text):
		k.command = append(k.command, word)
	}
}

func (k *skimmer) endCommand(piped bool) {
	k.endWord()
	if len(k.command) == 0 {
		return
	}
	texts := make([]string, len(k.command))
	for i, word := range k.command {
		texts[i] = word.Text
	}
	if program := strings.ToLower(texts[0]); program == "cd" || program == "set-location" {
		k.command[0].Text = "cd"
		k.state = k.changeFolder(k.state, k.command).succeeded
	}
	output := k.judge.Run(Command{Text: strings.Join(texts, " "), Words: k.command, Folders: k.folders, Input: k.input})
	k.command, k.input = nil, (Stream{})
	if piped {
		k.input = output
		k.input.Given = true
	}
}
