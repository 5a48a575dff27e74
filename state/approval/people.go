package approval

import (
	"crypto/subtle"
	"slices"
	"strings"
	"time"

	"proceed-mcp/state/fault"
)

const (
	// PairingCodeLifetime is how long a pairing code can be redeemed.
	PairingCodeLifetime = 5 * time.Minute
	// DefaultPerson is the first person's name unless they were given one.
	DefaultPerson = "me"

	maxName = 64
)

// Account is one user of one channel.
type Account struct {
	Channel string `json:"channel"`
	ID      string `json:"id"`
	// Name is what the account called itself when it paired. It proves nothing.
	Name string `json:"name,omitzero"`
}

// Person is somebody who answers, through any of their accounts.
type Person struct {
	Name     string    `json:"name"`
	Accounts []Account `json:"accounts"`
}

// People lists those who are paired, in the order of their joining. A change makes a new list.
type People []Person

// First names the person whom a question goes to by default, and whom a console stands for.
func (p People) First() string {
	if len(p) == 0 {
		return DefaultPerson
	}
	return p[0].Name
}

// Names lists who can be asked. With nobody paired, that is whoever sits at a console.
func (p People) Names() []string {
	names := []string{p.First()}
	for i := 1; i < len(p); i++ {
		names = append(names, p[i].Name)
	}
	return names
}

// Has reports whether a name is among Names.
func (p People) Has(name string) bool { return name == p.First() || p.index(name) >= 0 }

// Accounts lists a person's accounts. It is empty for a name that nobody has paired under.
func (p People) Accounts(name string) []Account {
	if i := p.index(name); i >= 0 {
		return p[i].Accounts
	}
	return nil
}

// Holder names the person whose account this is, or is empty for a stranger.
func (p People) Holder(channel, id string) string {
	for _, person := range p {
		if slices.ContainsFunc(person.Accounts, func(a Account) bool { return a.Channel == channel && a.ID == id }) {
			return person.Name
		}
	}
	return ""
}

func (p People) index(name string) int {
	return slices.IndexFunc(p, func(person Person) bool { return person.Name == name })
}

// ValidateNames checks people's names.
func ValidateNames(names ...string) error {
	for _, name := range names {
		if name == "" || len(name) > maxName || strings.TrimLeft(name, "abcdefghijklmnopqrstuvwxyz0123456789_-") != "" {
			return fault.New(fault.InvalidArgument,
				"a person's name must be 1 to %d of the characters a-z, 0-9, _ and -", maxName)
		}
	}
	return nil
}

// Invitation is the one pairing code that works. The zero value accepts none.
type Invitation struct {
	Person     string  `json:"person,omitzero"`
	CodeDigest string  `json:"code_sha256,omitzero"`
	ExpiresAt  Instant `json:"expires_at,omitzero"`
	// Only is the one account that may use a code which it has sent where others can read it.
	Only Account `json:"only,omitzero"`
}

// Invite makes the invitation that accepts only this code.
func Invite(person, code string, now Instant) *Invitation {
	return &Invitation{Person: person, CodeDigest: Digest(code), ExpiresAt: now.Add(PairingCodeLifetime)}
}

// Open reports whether some code would work.
func (i Invitation) Open(now Instant) bool { return now < i.ExpiresAt }

// Accepts reports whether this code works.
func (i Invitation) Accepts(code string, now Instant) bool {
	return i.Open(now) && subtle.ConstantTimeCompare([]byte(Digest(code)), []byte(i.CodeDigest)) == 1
}

// IsFor reports whether an account may use the code.
func (i Invitation) IsFor(channel, id string) bool {
	return i.Only == Account{} || i.Only.Channel == channel && i.Only.ID == id
}

// Team is the people and the open invitation. It is the sum of all the changes in the journal.
type Team struct {
	People     People
	Invitation Invitation
}

// Change is one step in a team's history. Its parts apply in this order.
type Change struct {
	Reset bool `json:"reset,omitzero"`
	// Invite replaces the invitation. A zero one ends it.
	Invite *Invitation `json:"invite,omitzero"`
	Join   *Joining    `json:"join,omitzero"`
	Leave  string      `json:"leave,omitzero"`
	// Event changes nobody in the team. It is here for the history.
	Event *Event `json:"event,omitzero"`
	// At is set on a change that nobody was asked about. Any other has its request in the history.
	At Instant `json:"at,omitzero"`
}

// Joining adds an account to a person, who may be new.
type Joining struct {
	Person  string  `json:"person"`
	Account Account `json:"account"`
}

// Apply returns the team after a change. An account belongs to one person, so a second joining does nothing.
func (t Team) Apply(change Change) Team {
	if change.Reset {
		t = Team{}
	}
	if change.Invite != nil {
		t.Invitation = *change.Invite
	}
	if join := change.Join; join != nil && t.People.Holder(join.Account.Channel, join.Account.ID) == "" {
		t.People = slices.Clone(t.People)
		if i := t.People.index(join.Person); i >= 0 {
			t.People[i].Accounts = append(slices.Clip(t.People[i].Accounts), join.Account)
		} else {
			t.People = append(t.People, Person{Name: join.Person, Accounts: []Account{join.Account}})
		}
	}
	if i := t.People.index(change.Leave); i >= 0 {
		t.People = slices.Concat(t.People[:i], t.People[i+1:])
	}
	return t
}
