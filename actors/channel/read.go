package channel

import (
	"strings"
	"unicode"

	"proceed-mcp/state/approval"
	"proceed-mcp/wire/card"
	"proceed-mcp/wire/chat"
)

// readTap gives an Answered or a Command.
func readTap(from Sender, tap chat.Tap) any {
	switch press, ours := card.ParsePress(tap.Data); {
	case !ours:
		return Command{From: from, Name: UnknownButton}
	case press.GrantsFrom > 0:
		return Command{From: from, Name: Grants, Skip: press.GrantsFrom}
	case press.OnSession != "":
		names := map[card.SessionAction]CommandName{
			card.StopSession: Stop, card.MessageSession: Message, card.DiffSession: Diff,
		}
		return Command{From: from, Name: names[press.OnSession], Session: press.Request}
	case press.Restore:
		return Command{From: from, Name: Restore, Request: press.Request, Argument: press.Overwrite}
	case press.All:
		return Command{From: from, Name: RevokeAll}
	case press.Revoke:
		return Command{From: from, Name: Revoke, Grant: press.Request}
	default:
		answer := approval.Answer{Verb: press.Verb, Choice: press.Choice}
		return Answered{From: from, Request: press.Request, Answer: answer, Card: tap.Message}
	}
}

// readText gives an Answered or a Command.
func readText(from Sender, message chat.Text) any {
	word, argument := splitCommand(message.Text)
	switch name, isCommand := commandNamed(word); {
	case word == "/respond":
		request, text := CutWord(argument)
		if id, err := approval.ParseID(request); err == nil && text != "" {
			return Answered{From: from, Request: id, Answer: approval.Answer{Verb: approval.Respond, Text: text}}
		}
		return Command{From: from, Name: MalformedRespond}
	// A reply is an answer even if it starts like a command or a path, unless it is just one of ours.
	case isCommand && message.Subject != nil && argument == "":
		return Command{From: from, Name: name, RepliedTo: *message.Subject}
	case isCommand && message.Subject == nil:
		return Command{From: from, Name: name, Argument: argument}
	case message.Text == "":
		return Command{From: from, Name: NotText}
	case message.Subject != nil:
		answer := approval.Answer{Verb: approval.Respond, Text: message.Text}
		return Answered{From: from, Request: *message.Subject, Answer: answer, Card: message.Card}
	case strings.HasPrefix(word, "/") && !strings.Contains(word[1:], "/"): // a mistyped command must not reach an agent
		return Command{From: from, Name: UnknownCommand}
	default:
		return Answered{From: from, Answer: approval.Answer{Verb: approval.Respond, Text: message.Text}}
	}
}

// readGroupText gives nil for anything but a try at pairing.
func readGroupText(from Sender, message chat.GroupText) any {
	word, code := splitCommand(message.Text)
	if name, _ := commandNamed(word); name == Pair && code != "" {
		return Command{From: from, Name: PairInGroup, Argument: code}
	}
	return nil
}

func commandNamed(word string) (name CommandName, known bool) {
	name, known = map[string]CommandName{
		"/pending": Pending, "/status": Status, "/grants": Grants, "/here": Here, "/away": Away,
		"/stop": Stop, "/diff": Diff, "/help": Help, "/pair": Pair, "/start": Pair,
	}[word]
	return name, known
}

// splitCommand drops the "@bot" that some clients add to a command.
func splitCommand(text string) (word, argument string) {
	word, argument = CutWord(text)
	word, _, _ = strings.Cut(word, "@")
	return strings.ToLower(word), argument
}

// CutWord returns the first word, and the rest as typed from its first character that is not a space.
func CutWord(text string) (word, rest string) {
	text = strings.TrimLeftFunc(text, unicode.IsSpace)
	end := strings.IndexFunc(text, unicode.IsSpace)
	if end < 0 {
		return text, ""
	}
	return text[:end], strings.TrimLeftFunc(text[end:], unicode.IsSpace)
}
