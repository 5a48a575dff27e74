package card

import (
	"strconv"
	"strings"
	"unicode/utf8"

	"proceed-mcp/state/approval"
	"proceed-mcp/state/mask"
)

// SessionAction is what a session's button asks for. The values are the buttons' names.
type SessionAction string

// The actions.
const (
	StopSession    SessionAction = "stop"
	MessageSession SessionAction = "message"
	DiffSession    SessionAction = "diff"
)

const (
	// sessionPrefix takes the place of a request id's, where the id is a session's.
	sessionPrefix = "ses_"
	// maxListed keeps a list of sessions from burying the chat.
	maxListed = 10
)

// Sessions gives each session a message of its own, so that its buttons and a reply to it can mean no other.
func Sessions(sessions []approval.SessionStatus, openQuestions int, here bool, now approval.Instant) []Message {
	summary := "Open questions: " + strconv.Itoa(openQuestions) + "."
	if here {
		summary += " /here is on, so prompts stay at your desk until /away."
	}
	if len(sessions) == 0 {
		return []Message{Notice("No agent session is known.\n\n" + summary)}
	}
	return listSessions(summary, sessions, now)
}

// WhichSession answers a command that could mean several sessions.
func WhichSession(sessions []approval.SessionStatus, toStop bool, now approval.Instant) []Message {
	if toStop {
		return listSessions("Nothing is stopped yet. Tap Stop on a session, or send /stop all.", sessions, now)
	}
	return listSessions("Tap Diff on a session.", sessions, now)
}

// listSessions puts the summary above the first session.
func listSessions(summary string, sessions []approval.SessionStatus, now approval.Instant) []Message {
	if len(sessions) > maxListed {
		summary += " These are the latest " + strconv.Itoa(maxListed) + " of " + Count(len(sessions), "session") + "."
		sessions = sessions[:maxListed]
	}
	messages := make([]Message, len(sessions))
	for i := range sessions {
		var w writer
		if i == 0 {
			w.plain(summary + "\n\n")
		}
		messages[i] = w.session(&sessions[i], now)
	}
	return messages
}

func (w *writer) session(status *approval.SessionStatus, now approval.Instant) Message {
	const width = 120
	w.code(SessionTitle(status))
	w.plain("\n")
	w.title(stateSign(status.State) + " " + SessionState(status, now))
	for _, row := range [][2]string{{"Task", status.Task}, {"Step", status.Step}, {"Cause", status.Cause}} {
		if row[1] != "" {
			w.plain(row[0] + ": ")
			w.code(MaskedLine(row[1], width))
			w.plain("\n")
		}
	}
	message := w.aboutSession(status.Key)
	message.Buttons = [][]Button{{
		button("Stop", Negative, string(StopSession), status.Key),
		button("Message", "", string(MessageSession), status.Key),
		button("Diff", "", string(DiffSession), status.Key),
	}}
	return message
}

// AboutSession is a message in our own words, a reply to which goes to the session.
func AboutSession(status approval.SessionStatus, words string) Message {
	var w writer
	w.code(SessionTitle(&status))
	w.plain("\n" + words + "\n")
	return w.aboutSession(status.Key)
}

// MessagePrompt asks for the text of a message to a session.
func MessagePrompt(status approval.SessionStatus) Message {
	prompt := AboutSession(status, "Reply to this message with what to tell it. It approves nothing.")
	prompt.WantsReply = true
	return prompt
}

// aboutSession ends the message with the line that Subject reads.
func (w *writer) aboutSession(key approval.ID) Message {
	w.code(strings.Replace(key.String(), approval.RequestPrefix, sessionPrefix, 1))
	return w.message()
}

// SessionName tells sessions apart in one short line, escaped and masked.
func SessionName(session approval.Session) string {
	return SessionTitle(&approval.SessionStatus{Session: session})
}

// SessionTitle is SessionName with the branch.
func SessionTitle(status *approval.SessionStatus) string {
	return heading(status.Session, status.Branch) + " · " + Line(sessionTag(status.Session), maxTag)
}

// SessionState says what a session is doing, and since when.
func SessionState(status *approval.SessionStatus, now approval.Instant) string {
	since := duration(now.Sub(status.Since))
	var words string
	switch status.State {
	case approval.Waiting:
		words = "waiting for you for " + since
	case approval.Working:
		words = "working for " + since
	case approval.SessionBlocked:
		words = "waiting at the desk for " + since
	case approval.SessionGone:
		words = "its process was found gone " + since + " ago"
	default:
		words = string(status.State) + " " + since + " ago"
	}
	if status.TakesReply {
		words += ", and waiting for your reply"
	}
	if status.Stopping {
		words += "; it stops at its next tool call"
	}
	if status.WaitingMessages > 0 {
		words += "; " + Count(status.WaitingMessages, "message") + " for it"
	}
	return words
}

func stateSign(state approval.SessionState) string {
	switch state {
	case approval.Working:
		return "▶️"
	case approval.Waiting, approval.SessionBlocked:
		return "✋"
	case approval.Finished:
		return "✅"
	case approval.SessionStopped:
		return "⏹️"
	default:
		return "❗"
	}
}

// heading names an agent, its project and its branch in so few characters that a lock screen also shows the act.
func heading(session approval.Session, branch string) string {
	const agentWidth, projectWidth, width = 16, 20, 50
	text := Line(session.Agent, agentWidth)
	if project := lastElement(session.Project); project != "" && text != "" {
		text += " · " + Line(project, projectWidth)
	}
	if branch != "" && text != "" {
		text += " · "
		text += MaskedLine(mask.Show(branch), width-utf8.RuneCountInString(text))
	}
	return text
}

// lastElement is the end of a path that may be another system's.
func lastElement(path string) string { return path[strings.LastIndexAny(path, `/\`)+1:] }

const maxTag = 8

// sessionTag takes the end of the id, since ids that begin with the time begin alike.
func sessionTag(session approval.Session) string {
	id := []rune(session.ID)
	return string(id[max(0, len(id)-maxTag):])
}
