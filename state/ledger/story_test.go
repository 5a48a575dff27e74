package ledger_test

import (
	"crypto/sha256"
	"fmt"
	"reflect"
	"slices"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"proceed-mcp/state/approval"
	"proceed-mcp/state/fault"
	"proceed-mcp/state/journal"
	"proceed-mcp/state/journal/journaltest"
	"proceed-mcp/state/ledger"
)

const (
	dawn = approval.Instant(1_800_000_000_000)
	day  = 24 * time.Hour
)

var laptop = approval.Owner{ID: "laptop", Key: "0123456789abcdef"}

func reserve(name string, now approval.Instant) *approval.Request {
	ticket := approval.TicketFrom(sha256.Sum256([]byte(name)), sha256.Sum256([]byte("secret "+name)))
	return approval.Reserve(laptop, ticket, "My laptop", now)
}

func question(action string) approval.Question {
	return approval.Question{Origin: approval.FromTool, ClientRequestID: "call-1", Action: action, LifetimeMillis: time.Hour.Milliseconds()}
}

func ask(r *approval.Request, q approval.Question, now approval.Instant) {
	r.Ask(approval.Screened{Question: q}, approval.Terms{}, now)
}

func post(message string, closed bool) approval.Post {
	to := approval.Recipient{Channel: "telegram", Bot: "8100000001", Account: "7000000001"}
	return approval.Post{Address: approval.Address{Recipient: to, Message: message}, Closed: closed}
}

// contents is all that a ledger can tell.
type contents struct {
	Recovered ledger.Recovered
	History   []*approval.Request
	Latest    []approval.ID
}

// story writes records, and works out beside them, without the ledger, what a ledger that has them must tell.
type story struct {
	batches [][]journal.Record
	// after[n] is the contents after n batches.
	after []contents

	open     []journal.Record
	facts    ledger.Recovered
	asked    []*approval.Request
	reserved []*approval.Request
	finished []approval.ID
	// removed has the people who were removed after each request had asked them.
	removed map[approval.ID][]string
}

func newStory() *story { return &story{after: []contents{{}}, removed: map[approval.ID][]string{}} }

func (s *story) reserve(name string, now approval.Instant) *approval.Request {
	r := reserve(name, now)
	s.open, s.reserved = append(s.open, ledger.Reserved(r)), append(s.reserved, r)
	return r
}

func (s *story) ask(r *approval.Request, q approval.Question, now approval.Instant) *approval.Request {
	ask(r, q, now)
	return s.record(r)
}

func (s *story) record(r *approval.Request) *approval.Request {
	s.open, s.asked = append(s.open, ledger.Asked(r)), append(s.asked, r)
	return r
}

func (s *story) update(r *approval.Request) {
	s.open = append(s.open, ledger.Updated(r))
	if r.Outcome != nil && !r.Origin.IsMessage() && !slices.Contains(s.finished, r.ID) {
		s.finished = slices.Insert(s.finished, 0, r.ID)
	}
}

func (s *story) change(change approval.Change) {
	s.open, s.facts.Team = append(s.open, ledger.Changed(change)), s.facts.Team.Apply(change)
	for _, r := range s.asked {
		if slices.Contains(r.Quorum.People, change.Leave) {
			s.removed[r.ID] = append(s.removed[r.ID], change.Leave)
		}
	}
}

func (s *story) number(n uint64) {
	s.open, s.facts.LastNumber = append(s.open, ledger.Numbered(n)), max(n, s.facts.LastNumber)
}

func (s *story) poll(at approval.Instant) {
	latest := ledger.CatchUp{Channel: "telegram", At: at}
	s.open, s.facts.CaughtUp = append(s.open, ledger.CaughtUp(latest)), []ledger.CatchUp{latest}
}

func (s *story) commit() {
	s.batches, s.after, s.open = append(s.batches, s.open), append(s.after, s.without()), nil
}

// without is the contents so far, less some requests.
func (s *story) without(gone ...approval.ID) contents {
	c := contents{Recovered: s.facts}
	for _, r := range s.asked {
		if snapshot := *r; !slices.Contains(gone, r.ID) {
			if !r.Origin.IsMessage() {
				c.History = append(c.History, &snapshot)
			}
			if live := snapshot; !r.Settled() {
				live.Quorum.Removed = s.removed[r.ID]
				c.Recovered.Live = append(c.Recovered.Live, &live)
			}
		}
	}
	for _, r := range s.reserved {
		if snapshot := *r; !r.IsAsked() && !slices.Contains(gone, r.ID) {
			c.Recovered.Reserved = append(c.Recovered.Reserved, &snapshot)
		}
	}
	for _, id := range s.finished {
		if !slices.Contains(gone, id) && len(c.Latest) < ledger.MaxLatest {
			c.Latest = append(c.Latest, id)
		}
	}
	return c
}

func (s *story) last() contents { return s.after[len(s.after)-1] }

// everyKind has each kind of record and each field of version 1. That golden journal holds it, so it must not change.
func everyKind() *story {
	s := newStory()
	s.change(approval.Change{Reset: true, Invite: approval.Invite("me", "code", dawn)})
	deploy := s.reserve("deploy", dawn)
	s.reserve("unused", dawn)
	s.commit()

	s.change(approval.Change{Reset: true, Join: &approval.Joining{Person: "me", Account: approval.Account{Channel: "telegram", ID: "7000000001"}}})
	push := reserve("push", dawn+1)
	push.Ask(approval.Screened{Question: approval.Question{
		Origin: approval.FromHook, ClientRequestID: "hook-1", Action: "Run a command", Context: "in \"~/app\"\n", Details: "git push \u202e🚀\x00",
		Format: approval.Command, LifetimeMillis: 60_000,
	}}, approval.Terms{Effect: approval.Effect{FormerOffer: &approval.FormerOffer{Scope: "scope", Covers: "this command"}}}, dawn+1)
	s.record(push)
	pick := question("Which region?")
	pick.Choices = []string{"eu", "США"}
	s.ask(deploy, pick, dawn+2)
	s.commit()

	deploy.SetPost(post("10", false))
	deploy.Number = 3
	push.Refuse(approval.Recipient{Channel: "telegram"}, "chat not found")
	s.update(deploy)
	s.update(push)
	s.number(3)
	s.number(2)
	s.commit()

	deploy.Decide(approval.Answer{Verb: approval.Choose, Person: "me", Channel: "telegram", Choice: 1}, nil, dawn+10)
	push.Decide(approval.Answer{Verb: approval.Approve, Person: "me", Channel: "terminal"}, nil, dawn+11)
	push.Outcome.Granted = approval.ForAnHour
	push.Start(dawn + 12)
	s.update(deploy)
	s.update(push)
	s.poll(dawn + 13)
	s.commit()

	deploy.SetPost(post("10", true))
	deploy.HandOver(true)
	s.update(deploy)
	s.ask(reserve("waits", dawn+20), question("Drop the table?"), dawn+20)
	s.commit()
	return s
}

func check(tb testing.TB, err error) {
	tb.Helper()
	if err != nil {
		tb.Fatal(err)
	}
}

func emptyDisk(tb testing.TB) *journaltest.Disk {
	tb.Helper()
	disk := journaltest.New()
	check(tb, journal.Create(disk))
	return disk
}

// write plays a story until a call fails, sealing now and then, and returns how many batches were acknowledged.
func (s *story) write(folder journal.Folder) (acknowledged int, err error) {
	l, _, err := ledger.Open(folder)
	if err != nil {
		return 0, err
	}
	for _, batch := range s.batches {
		if err = l.Append(batch); err == nil {
			if acknowledged++; acknowledged%2 == 0 {
				err = l.Seal()
			}
		}
		if err != nil {
			_ = l.Close()
			return acknowledged, err
		}
	}
	return acknowledged, l.Close()
}

// written is a disk that holds the whole story, sealed.
func (s *story) written(tb testing.TB) *journaltest.Disk {
	tb.Helper()
	disk := emptyDisk(tb)
	_, err := s.write(disk)
	check(tb, err)
	return disk
}

// read opens a ledger and reads all of it. It does not close it, like a broker that is killed.
func read(folder journal.Folder) (c contents, setAside string, err error) {
	l, recovered, err := ledger.Open(folder)
	if err != nil {
		return contents{}, "", err
	}
	setAside, recovered.SetAside = recovered.SetAside, ""
	c = contents{Recovered: recovered, Latest: l.Latest(ledger.MaxLatest)}
	for cursor := int64(0); ; {
		var page []*approval.Request
		if page, cursor, err = l.History(cursor); err != nil {
			return contents{}, "", err
		}
		if c.History = append(c.History, page...); cursor == 0 {
			return c, setAside, nil
		}
	}
}

// wantOneOf opens a ledger, and returns which of the allowed contents it has.
func wantOneOf(tb testing.TB, when string, folder journal.Folder, allowed ...contents) contents {
	tb.Helper()
	got, _, err := read(folder)
	if err != nil {
		tb.Fatalf("%s: %v", when, err)
	}
	if !slices.ContainsFunc(allowed, func(c contents) bool { return reflect.DeepEqual(c, got) }) {
		tb.Fatalf("%s: wrong contents (-want +got):\n%s", when, cmp.Diff(allowed[0], got))
	}
	return got
}

func wantStorageFailure(tb testing.TB, when string, err error) {
	tb.Helper()
	if !fault.Is(err, fault.StorageFailure) {
		tb.Fatalf("%s: got %v, want a storage failure", when, err)
	}
}

func describe(call int, failure error, fate journaltest.Fate) string {
	return fmt.Sprintf("call %d fails with %q, unsynced data %v", call, failure, fate)
}
