package history

import (
	"math"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"proceed-mcp/state/approval"
	"proceed-mcp/state/fault"
	"proceed-mcp/state/home"
	"proceed-mcp/state/ledger"
	"proceed-mcp/wire/card"
)

// quotedWidth is how much of a wrong value an error repeats.
const quotedWidth = 74

// Filter holds the flags that choose requests. They are pointers, so that an empty value,
// as an unset shell variable gives, is an error and not "everything".
type Filter struct {
	Since      *string `placeholder:"D" help:"Asked at or after this: 90d, 12h, today, 2027-01-31, or a time such as 2027-01-31T14:00."`
	Until      *string `placeholder:"D" help:"Asked up to this. A date includes its whole day."`
	Owner      *string `placeholder:"O" help:"Asked by this owner."`
	Person     *string `placeholder:"P" help:"Answered by this person, or by a grant that they made."`
	Resolution *string `placeholder:"R" enum:"pending,approved,rejected,responded,expired,cancelled" help:"One of pending, approved, rejected, responded, expired or cancelled."`
	Grep       *string `placeholder:"TEXT" help:"Holds this text, in any case. The details are searched too."`
}

// Search is a filter whose values have been checked.
type Search struct {
	Filter
	stateDir string
	// since is the first instant that matches, and until the first that no longer does.
	since, until approval.Instant
	lowerText    string
	personGrants map[approval.ID]bool
	ownerSeen    atomic.Bool
}

// Search checks the values. An age counts back from now.
func (f Filter) Search(stateDir string, now time.Time) (s *Search, err error) {
	s = &Search{Filter: f, stateDir: stateDir, since: math.MinInt64, until: math.MaxInt64}
	if f.Since != nil {
		s.since, _, err = parsePeriod("--since", *f.Since, now)
		if err != nil {
			return nil, err
		}
	}
	if f.Until != nil {
		_, s.until, err = parsePeriod("--until", *f.Until, now)
		if err != nil {
			return nil, err
		}
	}
	if s.since >= s.until {
		return nil, fault.New(fault.InvalidArgument, "--since is later than --until, "+
			"so nothing can match; --since takes the earlier time, as in --since 30d --until 7d")
	}
	if f.Grep != nil {
		s.lowerText = strings.ToLower(*f.Grep)
		if s.lowerText == "" {
			return nil, fault.New(fault.InvalidArgument, "--grep is empty; give it text, or leave it out")
		}
	}
	return s, nil
}

// findPerson refuses a name that the history does not know, since an empty list would pass for an answer.
func (s *Search) findPerson(history *ledger.History, changes []approval.Change) (err error) {
	if s.Person == nil {
		return nil
	}
	known := []string{approval.DefaultPerson} // whoever answered at a console before anybody paired
	for _, change := range changes {
		if change.Join != nil && !slices.Contains(known, change.Join.Person) {
			known = append(known, change.Join.Person)
		}
	}
	// A group's member who has not paired goes by their handle, and is known only by their votes.
	if !slices.Contains(known, *s.Person) && !strings.HasPrefix(*s.Person, "@") {
		return fault.New(fault.InvalidArgument, "nobody called %q was ever paired; --person takes one of %s",
			card.Line(*s.Person, quotedWidth), strings.Join(known, ", "))
	}
	s.personGrants, err = history.GrantsMadeBy(*s.Person)
	return err
}

// checkOwner refuses an unknown owner. A removed one may be known only by its requests, so this comes after the search.
func (s *Search) checkOwner(changes []approval.Change) error {
	isAbout := func(change approval.Change) bool { return change.Event != nil && change.Event.Owner == *s.Owner }
	if s.Owner == nil || *s.Owner != "" && slices.ContainsFunc(changes, isAbout) || s.ownerSeen.Load() ||
		*s.Owner == approval.BrokerOwner.ID {
		return nil
	}
	owners, err := (&home.Home{Dir: s.stateDir}).OwnerIDs()
	if err != nil || slices.Contains(owners, *s.Owner) {
		return err
	}
	return fault.New(fault.InvalidArgument, "there is no owner %q, now or in the history; "+
		"proceed-mcp owner list names them", card.Line(*s.Owner, quotedWidth))
}

// match returns a request's entry, or nil if the filter leaves it out.
func (s *Search) match(r *approval.Request) *Entry {
	if s.Owner != nil {
		if r.Owner.ID != *s.Owner {
			return nil
		}
		s.ownerSeen.Store(true)
	}
	if r.CreatedAt < s.since || r.CreatedAt >= s.until ||
		s.Resolution != nil && string(r.Resolution()) != *s.Resolution || s.Person != nil && !s.personAnswered(r) {
		return nil
	}
	entry := newEntry(r)
	if s.Grep == nil {
		return entry
	}
	// Only masked text is searched, so a guess at a secret tells nothing.
	texts := entry.texts()
	if slices.ContainsFunc(texts[:], func(text *string) bool { return s.foundIn(*text) }) ||
		slices.ContainsFunc(entry.Choices, s.foundIn) {
		return entry
	}
	return nil
}

func (s *Search) personAnswered(r *approval.Request) bool {
	return slices.ContainsFunc(r.Votes, func(vote approval.Vote) bool { return vote.Person == *s.Person }) ||
		r.Outcome != nil &&
			slices.ContainsFunc(r.Outcome.Grants, func(id approval.ID) bool { return s.personGrants[id] })
}

func (s *Search) foundIn(text string) bool {
	return strings.Contains(strings.ToLower(text), s.lowerText)
}
