package slack

import (
	"slices"
	"strings"
	"unicode"

	"proceed-mcp/state/approval"
	"proceed-mcp/wire/card"
	"proceed-mcp/wire/chat"
)

// Slack keeps a message that starts with a slash to itself, and /status and /away are its own commands.
// So here a person types the chat's commands without the slash, and reads them without it too.

func isCommand(word string) bool {
	return slices.ContainsFunc(chat.Commands(), func(command chat.Command) bool { return command.Name == word })
}

func isCommandWithSlash(text string) bool {
	name, ok := strings.CutPrefix(strings.TrimSpace(text), "/")
	return ok && isCommand(strings.ToLower(name))
}

// withSlash makes a command of a message that can be nothing else: a command's name alone,
// stop all, pair with one more word, or respond with a request id. A phone starts it with a capital.
func withSlash(text string) string {
	// A command copied from one of our messages comes back as code.
	words := strings.Fields(strings.ReplaceAll(text, "`", ""))
	if len(words) == 0 {
		return text
	}
	switch name := strings.ToLower(strings.TrimPrefix(words[0], "/")); {
	case len(words) == 1 && isCommand(name),
		len(words) == 2 && (name == "pair" || name == "stop" && strings.EqualFold(words[1], "all")):
		return strings.Join(append([]string{"/" + name}, words[1:]...), " ")
	case len(words) > 2 && name == "respond":
		_, response, found := strings.Cut(text, words[1])
		if _, err := approval.ParseID(words[1]); err == nil && found {
			return "/respond " + words[1] + strings.TrimPrefix(response, "`")
		}
	}
	return text
}

// withBareCommands sets each command that our own words name as code, without its slash.
func withBareCommands(text string) []piece {
	var list []piece
	done := 0
	for at := range len(text) {
		if text[at] != '/' || at > 0 && text[at-1] != ' ' && text[at-1] != '\n' {
			continue
		}
		rest := text[at+1:]
		after := strings.TrimLeftFunc(rest, unicode.IsLetter)
		if name := rest[:len(rest)-len(after)]; isCommand(name) && !strings.HasPrefix(after, "/") {
			list = append(list, piece{text: text[done:at]}, piece{name, card.Code})
			done = len(text) - len(after)
		}
	}
	return append(list, piece{text: text[done:]})
}
