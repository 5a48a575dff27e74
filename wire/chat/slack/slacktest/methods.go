package slacktest

import (
	"slices"
	"strconv"
	"strings"
)

type params = map[string]string

type method struct {
	scope string
	// arguments has blanks between the names.
	arguments string
	run       func(params) (object, *refusal)
}

func (s *Server) methods() map[string]method {
	const (
		content = "channel text blocks parse link_names "
		paging  = "channel limit cursor oldest latest inclusive include_all_metadata "
	)
	return map[string]method{
		"auth.test":                    {"", "", s.authTest},
		"apps.connections.open":        {"", "", s.openConnection},
		"bots.info":                    {"users:read", "bot", s.botInfo},
		"users.info":                   {"users:read", "user include_locale", s.userInfo},
		"users.lookupByEmail":          {"users:read.email", "email", s.userByEmail},
		"users.conversations":          {"", "types exclude_archived limit cursor", s.listRooms},
		"usergroups.list":              {"usergroups:read", "include_users", s.listGroups},
		"files.info":                   {"files:read", "file", s.fileInfo},
		"conversations.open":           {"im:write", "users return_im", s.openConversation},
		"conversations.history":        {"im:history", paging, s.history},
		"conversations.replies":        {"im:history", paging + "ts", s.replies},
		"chat.postMessage":             {"chat:write", content + "thread_ts mrkdwn unfurl_links unfurl_media", s.postMessage},
		"chat.postEphemeral":           {"chat:write", content + "user", s.postEphemeral},
		"chat.update":                  {"chat:write", content + "ts", s.update},
		"files.getUploadURLExternal":   {"files:write", "filename length", s.beginUpload},
		"files.completeUploadExternal": {"files:write", "files channel_id initial_comment blocks", s.completeUpload},
	}
}

func (s *Server) authTest(params) (object, *refusal) {
	return object{"url": "https://fake-team.example/", "team": "Fake Team", "team_id": TeamID, "user": "proceed", "user_id": s.BotUser, "bot_id": botID}, nil
}

func (s *Server) botInfo(p params) (object, *refusal) {
	if p["bot"] != botID {
		return nil, &refusal{Code: "bot_not_found"}
	}
	return object{"bot": object{"id": botID, "name": "Proceed", "app_id": AppID, "user_id": s.BotUser}}, nil
}

func (s *Server) userInfo(p params) (object, *refusal) {
	user := s.users[p["user"]]
	if user == nil {
		return nil, &refusal{Code: "user_not_found"}
	}
	return object{"user": object{
		"id": p["user"], "team_id": TeamID, "name": user.name, "real_name": "Tester " + user.name,
		"deleted": user.deactivated,
	}}, nil
}

func (s *Server) openConversation(p params) (object, *refusal) {
	switch user := s.users[p["users"]]; {
	case user == nil:
		return nil, &refusal{Code: "user_not_found"}
	case user.deactivated:
		return nil, &refusal{Code: "user_disabled"}
	}
	return object{"channel": object{"id": channelOf(p["users"])}}, nil
}

// channelOf is the id of a user's direct messages with the bot.
func channelOf(user string) string { return "D" + strings.TrimPrefix(user, "U") }

// conversationIn finds a channel that the bot can write to. Slack does not admit to a private one that it is not in.
func (s *Server) conversationIn(channel string) (*conversation, *refusal) {
	rest, direct := strings.CutPrefix(channel, "D")
	if user := s.users["U"+rest]; direct && user != nil && !user.deactivated {
		return &user.conversation, nil
	}
	if r := s.roomWith(channel); r != nil && r.hasBot {
		return &r.conversation, nil
	} else if r != nil && !r.private {
		return nil, &refusal{Code: "not_in_channel"}
	}
	return nil, &refusal{Code: "channel_not_found"}
}

// history is newest first, and leaves out the replies in threads.
func (s *Server) history(p params) (object, *refusal) {
	user, refused := s.conversationIn(p["channel"])
	if refused != nil {
		return nil, refused
	}
	newestFirst := slices.Clone(user.messages)
	slices.Reverse(newestFirst)
	return s.page(newestFirst, p)
}

// replies starts with the thread's first message.
func (s *Server) replies(p params) (object, *refusal) {
	if _, refused := s.conversationIn(p["channel"]); refused != nil {
		return nil, refused
	}
	parent := s.find(p["channel"], p["ts"])
	if parent == nil {
		return nil, &refusal{Code: "thread_not_found"}
	}
	return s.page(append([]*Message{parent}, parent.replies...), p)
}

func (s *Server) page(messages []*Message, p params) (object, *refusal) {
	if s.roomWith(p["channel"]) != nil {
		return nil, &refusal{Code: "missing_scope", Needed: "channels:history"}
	}
	if p["oldest"] != "" || p["latest"] != "" {
		return nil, &refusal{Code: "invalid_arguments", Why: "the fake pages only by cursor"}
	}
	limit, err := strconv.Atoi(p["limit"])
	if err != nil {
		limit = 100
	}
	shapes := []object{}
	from := slices.IndexFunc(messages, func(m *Message) bool { return "at:"+m.TS == p["cursor"] || p["cursor"] == "" })
	if from < 0 && p["cursor"] != "" {
		return nil, &refusal{Code: "invalid_cursor"}
	}
	for _, m := range messages[max(from, 0):] {
		if len(shapes) == limit {
			return object{"messages": shapes, "has_more": true, "response_metadata": object{"next_cursor": "at:" + m.TS}}, nil
		}
		if !m.Deleted {
			shapes = append(shapes, s.shape(m))
		}
	}
	return object{"messages": shapes, "has_more": false}, nil
}

func (s *Server) postMessage(p params) (object, *refusal) {
	// A user's id will do for a post, though for nothing else.
	if s.users[p["channel"]] != nil {
		p["channel"] = channelOf(p["channel"])
	}
	m := &Message{Channel: p["channel"], Thread: p["thread_ts"], From: s.BotUser, unfurls: p["unfurl_links"] != "false" || p["unfurl_media"] != "false"}
	if refused := s.fill(m, p); refused != nil {
		return nil, refused
	}
	s.store(m)
	s.sendEvent(s.messageEvent(m))
	if m.IsCard() && s.onCard != nil {
		go s.onCard(*m)
	}
	return object{"channel": m.Channel, "ts": m.TS, "message": s.shape(m)}, nil
}

func (s *Server) postEphemeral(p params) (object, *refusal) {
	m := &Message{Channel: p["channel"], From: s.BotUser, Ephemeral: true}
	if refused := s.fill(m, p); refused != nil {
		return nil, refused
	}
	m.For = p["user"]
	if channelOf(m.For) != m.Channel && (s.roomWith(m.Channel) == nil || s.users[m.For] == nil) {
		return nil, &refusal{Code: "user_not_in_channel"}
	}
	s.store(m)
	return object{"message_ts": m.TS}, nil
}

func (s *Server) update(p params) (object, *refusal) {
	if _, refused := s.conversationIn(p["channel"]); refused != nil {
		return nil, refused
	}
	m := s.find(p["channel"], p["ts"])
	switch {
	case m == nil:
		return nil, &refusal{Code: "message_not_found"}
	case m.From != s.BotUser:
		return nil, &refusal{Code: "cant_update_message"}
	}
	// Blocks that are left out are kept, and parsing is on unless it is turned off again.
	if _, given := p["blocks"]; !given {
		p["blocks"] = string(m.blocks)
	}
	edited := *m
	if refused := s.fill(&edited, p); refused != nil {
		return nil, refused
	}
	before := s.shape(m)
	*m = edited
	m.Edits++
	s.revisions = append(s.revisions, m)
	s.sendEvent(s.changeEvent(m, before))
	return object{"channel": m.Channel, "ts": m.TS, "text": m.Notification, "message": s.shape(m)}, nil
}
