package slacktest

import (
	"slices"
	"strconv"
	"strings"
)

// Room is a public or private channel.
type Room struct {
	ID, Name string
	server   *Server
}

type room struct {
	conversation
	id, name        string
	private, hasBot bool
}

type group struct {
	handle  string
	members []string
}

// Room returns the channel with that name. Everybody is in it, but the bot only once it is invited.
func (s *Server) Room(name string, private bool) Room {
	s.mu.Lock()
	defer s.mu.Unlock()
	id := "C0" + strings.ToUpper(strings.ReplaceAll(name, "-", ""))
	if s.roomWith(id) == nil {
		s.rooms = append(s.rooms, &room{id: id, name: name, private: private})
	}
	return Room{ID: id, Name: name, server: s}
}

// SetBotInvited puts the bot into the channel, or takes it out.
func (r Room) SetBotInvited(invited bool) Room {
	r.server.mu.Lock()
	defer r.server.mu.Unlock()
	r.server.roomWith(r.ID).hasBot = invited
	return r
}

// In is the same user, reading and writing in a channel.
func (u User) In(r Room) User {
	u.Channel = r.ID
	return u
}

// Email is the address in the user's profile.
func (u User) Email() string {
	return strings.ToLower(strings.TrimPrefix(u.ID, "U0")) + "@team.example"
}

// SetGroup makes a user group, or replaces its members. The handle has no @.
func (s *Server) SetGroup(handle string, members ...User) {
	s.mu.Lock()
	defer s.mu.Unlock()
	made := group{handle: handle}
	for _, member := range members {
		made.members = append(made.members, member.ID)
	}
	s.groups = append(slices.DeleteFunc(s.groups, func(g group) bool { return g.handle == handle }), made)
}

func (s *Server) roomWith(id string) *room {
	if at := slices.IndexFunc(s.rooms, func(r *room) bool { return r.id == id }); at >= 0 {
		return s.rooms[at]
	}
	return nil
}

// listGroups has no pages. It keeps deactivated members, since Slack does not say that it drops them.
func (s *Server) listGroups(p params) (object, *refusal) {
	groups := []object{}
	for _, g := range s.groups {
		shape := object{"id": "S0" + strings.ToUpper(g.handle), "handle": g.handle, "name": "The " + g.handle, "date_delete": 0}
		if p["include_users"] == "true" {
			shape["users"] = g.members
		}
		groups = append(groups, shape)
	}
	return object{"usergroups": groups}, nil
}

// listRooms gives the bot's channels. As Slack may, it gives fewer than the limit, and even an empty page, before the end.
func (s *Server) listRooms(p params) (object, *refusal) {
	scopes := map[string]string{"": "channels:read", "public_channel": "channels:read", "private_channel": "groups:read"}
	types := strings.Split(p["types"], ",")
	for _, kind := range types {
		if scopes[kind] == "" {
			return nil, &refusal{Code: "invalid_types"}
		}
		if !slices.Contains(s.scopes, scopes[kind]) {
			return nil, &refusal{Code: "missing_scope", Needed: scopes[kind]}
		}
	}
	at, _ := strconv.Atoi(p["cursor"])
	page, next := []object{}, ""
	if at < len(s.rooms) {
		r := s.rooms[at]
		if r.hasBot && (r.private && slices.Contains(types, "private_channel") || !r.private && types[0] != "private_channel") {
			page = append(page, object{"id": r.id, "name": r.name, "is_private": r.private})
		}
	}
	if at+1 < len(s.rooms) {
		next = strconv.Itoa(at + 1)
	}
	return object{"channels": page, "response_metadata": object{"next_cursor": next}}, nil
}

func (s *Server) userByEmail(p params) (object, *refusal) {
	for id, user := range s.users {
		if strings.EqualFold(User{ID: id}.Email(), p["email"]) && !user.deactivated {
			return s.userInfo(params{"user": id})
		}
	}
	return nil, &refusal{Code: "users_not_found"}
}

// fileInfo names no share until the file has been scanned.
func (s *Server) fileInfo(p params) (object, *refusal) {
	shares := object{}
	for _, m := range s.messages {
		if m.File == nil || m.File.ID != p["file"] {
			continue
		}
		kind := "private"
		if r := s.roomWith(m.Channel); r != nil && !r.private {
			kind = "public"
		}
		shares[kind] = object{m.Channel: []object{{"ts": m.TS}}}
	}
	return object{"file": object{"id": p["file"], "shares": shares}}, nil
}
