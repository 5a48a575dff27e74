package approval

import (
	"slices"
	"strings"

	"proceed-mcp/state/fault"
)

// Demand is what the rules ask of a question's voters.
type Demand struct {
	// Lists each name people, and a chat's groups as "@oncall". A voter must be in every one.
	Lists     [][]string
	Approvals int
	// Room is the shared channel that gets the card. Without one, each voter gets their own.
	Room string
}

// IsGroup reports whether a rule's approver is a chat's group.
func IsGroup(approver string) bool { return strings.HasPrefix(approver, "@") }

// NeedsRoster reports whether a chat must say who the voters are.
func (d Demand) NeedsRoster() bool {
	return d.Room != "" || slices.ContainsFunc(slices.Concat(d.Lists...), IsGroup)
}

// Lookup is what a chat is asked to find.
type Lookup struct {
	Room   string   `json:"room,omitzero"`
	Groups []string `json:"groups,omitempty"`
	// Requester is an account's id or e-mail address.
	Requester string `json:"requester,omitzero"`
}

// Lookup lists what the chat must find for a question with this requester, who may be empty.
func (d Demand) Lookup(requester string) Lookup {
	names := slices.Sorted(slices.Values(slices.Concat(d.Lists...)))
	lookup := Lookup{
		Room:   d.Room,
		Groups: slices.DeleteFunc(slices.Compact(names), func(name string) bool { return !IsGroup(name) }),
	}
	if ValidateNames(requester) != nil {
		lookup.Requester = requester
	}
	return lookup
}

// Roster is a chat's answer to a Lookup.
type Roster struct {
	// Chat is the channel's name, and Title is for a sentence.
	Chat, Title string
	// Room and Requester are ids.
	Room, Requester string
	// Groups holds the active members of each. An account's Name is its unique handle.
	Groups map[string][]Account
}

// Seating ties a question to the accounts of one chat, so that nobody can vote again through another.
type Seating struct {
	Chat string `json:"chat"`
	// Room is the id of the shared channel, if there is one. RoomName and Lists are as the rules gave them.
	Room     string     `json:"room,omitzero"`
	RoomName string     `json:"room_name,omitzero"`
	Lists    [][]string `json:"lists,omitempty"`
	Seats    []Seat     `json:"seats"`
}

// Seat is an account that may answer.
type Seat struct {
	Person  string `json:"person"`
	Account string `json:"account"`
}

// Holder names who answers through an account, or is empty.
func (s *Seating) Holder(chat, account string) string {
	at := slices.IndexFunc(s.Seats, func(seat Seat) bool { return seat.Account == account })
	if at < 0 || chat != s.Chat {
		return ""
	}
	return s.Seats[at].Person
}

// Accounts lists the seats' accounts.
func (s *Seating) Accounts() (accounts []string) {
	for _, seat := range s.Seats {
		accounts = append(accounts, seat.Account)
	}
	return accounts
}

// isGuest reports whether a voter is a group's member who has not paired. They go by "@" and their handle,
// which no paired person's name can be.
func isGuest(voter string) bool { return strings.HasPrefix(voter, "@") }

// seat lists every account that might vote: the paired ones on this chat, and the groups' other members.
func (r *Roster) seat(people People) (seats []Seat) {
	for _, person := range people {
		for _, account := range person.Accounts {
			if account.Channel == r.Chat {
				seats = append(seats, Seat{person.Name, account.ID})
			}
		}
	}
	var guests []Seat
	for _, members := range r.Groups {
		for _, member := range members {
			if people.Holder(r.Chat, member.ID) == "" {
				guests = append(guests, Seat{"@" + member.Name, member.ID})
			}
		}
	}
	slices.SortFunc(guests, func(a, b Seat) int {
		return strings.Compare(a.Person+" "+a.Account, b.Person+" "+b.Account)
	})
	return append(seats, slices.Compact(guests)...)
}

// expand replaces each group in a list with its members.
func (r *Roster) expand(list []string, seating *Seating) (voters []string) {
	for _, name := range list {
		if !IsGroup(name) {
			voters = append(voters, name)
		}
		for _, member := range r.Groups[name] {
			voters = append(voters, seating.Holder(r.Chat, member.ID))
		}
	}
	return voters
}

// findRequester gives the name under which a requester would vote, which is empty for one who has no seat anyway.
func (r *Roster) findRequester(requester string, seating *Seating) (string, error) {
	if ValidateNames(requester) != nil {
		return seating.Holder(r.Chat, r.Requester), nil
	}
	if !slices.ContainsFunc(seating.Seats, func(seat Seat) bool { return seat.Person == requester }) {
		return "", fault.New(fault.InvalidArgument, "this question counts %s accounts only, "+
			"and its requester %s has none that is paired; "+
			"name them by their %[1]s e-mail address or member id, or run proceed-mcp pair --name %[2]s", r.Title,
			requester)
	}
	return requester, nil
}
