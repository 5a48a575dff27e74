package ledger_test

import (
	"bytes"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"proceed-mcp/state/approval"
	"proceed-mcp/state/journal"
	"proceed-mcp/state/journal/journaltest"
	"proceed-mcp/state/ledger"
	"proceed-mcp/state/mask"
	"proceed-mcp/state/policy"
)

// A journal that was ever written must open for good: add a golden file for a new format, and never replace one.
func goldenJournal(tb testing.TB, version string) []byte {
	tb.Helper()
	file, err := os.ReadFile(filepath.Join("testdata", "version-"+version+".journal"))
	check(tb, err)
	return file
}

// everyField adds to everyKind what version 2 brought. That golden journal holds it, so it must not change.
func everyField() *story {
	s := everyKind()
	for _, name := range []string{"ana", "raj"} {
		s.change(approval.Change{Join: &approval.Joining{Person: name, Account: approval.Account{Channel: "slack", ID: "U" + name, Name: "@" + name}}})
	}
	people := s.facts.Team.People
	session := approval.Session{Agent: "claude", ID: "1f3a9c07", Project: "/srv/app"}
	scopes := []policy.Scope{{Kind: policy.ScopeCommand, Key: "go test", Words: "go test"}}
	open := func(name string, origin approval.Origin, terms approval.Terms) *approval.Request {
		r, q := reserve(name, dawn+30), question(name)
		q.Origin = origin
		r.Ask(approval.Screened{Question: q}, terms, dawn+30)
		return r
	}

	voted := open("voted", approval.FromHook, approval.Terms{
		Quorum: approval.Quorum{People: people.Names(), Approvals: 2}, Session: session, Desk: approval.DeskOpen,
		Effect: approval.Effect{Risk: "force-push", Rule: "line 2", Reason: "Ask first."},
	})
	voted.Approvers, voted.Approvals, voted.Details = []string{"ana", "raj"}, 2, "PASSWORD="+mask.Mark
	voted.Masking = approval.Masking{Applied: true, Characters: 7, Digest: strings.Repeat("0f", 32)}
	s.record(voted).Decide(approval.Answer{Verb: approval.Approve, Person: "ana", Channel: "slack"}, people, dawn+31)
	voted.SetPost(approval.Post{Address: post("11", false).Address, Revision: voted.Revision})
	s.update(voted)
	s.commit()

	var grants []approval.Grant
	for _, verb := range []approval.Verb{approval.Always, approval.Allow} {
		r := s.record(open(string(verb), approval.FromHook, approval.Terms{Session: session, Effect: approval.Effect{Scopes: scopes, Coverable: true}}))
		r.Decide(approval.Answer{Verb: verb, Person: "me", Channel: "telegram"}, people, dawn+32)
		s.update(r)
		grants = append(grants, r.MadeGrant(people))
		s.open = append(s.open, ledger.Granted(r.MadeGrant(people)))
	}
	covered, followed := s.record(open("covered", approval.FromHook, approval.Terms{})), s.record(open("followed", approval.FromGate, approval.Terms{}))
	covered.UseGrants([]approval.ID{grants[0].ID}, dawn+33)
	followed.Follow(covered, people, dawn+34)
	s.update(covered)
	s.update(followed)
	s.open = append(s.open, ledger.GrantUsed(grants[0].ID, 1), ledger.GrantUsed(grants[0].ID, 2), ledger.Revoked(grants[1].ID, dawn+35))
	grants[0].Uses = 2
	s.facts.Grants = grants[:1]
	s.commit()

	unseen := s.record(open("unseen", approval.FromPeople, approval.Terms{Change: &approval.Change{Leave: "raj"}}))
	unseen.Cancel(approval.TooFewApprovers, dawn+36)
	unseen.NoteUndelivered("the chat cannot be reached")
	s.update(unseen)
	picked := open("picked", approval.FromHook, approval.Terms{})
	picked.Choices, picked.Masking.Digest = []string{mask.Mark, mask.Mark}, strings.Repeat("0f", 32)
	s.record(picked).Decide(approval.Answer{Verb: approval.Choose, Choice: 1, Person: "me", Channel: "telegram"}, people, dawn+37)
	s.update(picked)
	s.record(open("turn", approval.FromTurn, approval.Terms{Session: session, Desk: approval.DeskFree}))
	s.change(approval.Change{Leave: "raj"})
	invitation := approval.Invite("raj", "code", dawn+38)
	invitation.Only = approval.Account{Channel: "telegram", ID: "7"}
	s.change(approval.Change{Invite: invitation})
	s.commit()
	return s
}

func TestGoldenJournalsOpen(t *testing.T) {
	t.Parallel()
	for version, s := range map[string]*story{"1": everyKind(), "2": everyField()} {
		wantOneOf(t, "version "+version, journaltest.Holding(journal.Name, goldenJournal(t, version)), s.last())
	}
}

func TestRealFilesHoldTheGoldenBytes(t *testing.T) {
	t.Parallel()
	folder := journal.OSFolder(t.TempDir())
	check(t, journal.Create(folder))
	_, err := everyField().write(folder)
	check(t, err)
	file, err := os.ReadFile(folder.Path(journal.Name))
	check(t, err)
	if !bytes.Equal(file, goldenJournal(t, "2")) {
		t.Errorf("the format has changed, and needs a new version:\n%q", file)
	}
}

// A field that is added to a stored type changes the format, since older programs refuse it.
// One that came after the golden journal is listed in later-fields.txt, and must stay for good too.
func TestTheGoldenJournalHasEveryStoredField(t *testing.T) {
	t.Parallel()
	golden := goldenJournal(t, "2")
	listed, err := os.ReadFile(filepath.Join("testdata", "later-fields.txt"))
	check(t, err)
	later, seen := strings.Fields(string(listed)), map[string]bool{}
	var visit func(reflect.Type)
	visit = func(of reflect.Type) {
		if of.Kind() == reflect.Pointer || of.Kind() == reflect.Slice {
			visit(of.Elem())
		}
		if of.Kind() != reflect.Struct {
			return
		}
		for field := range of.Fields() {
			name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
			// A grant's uses have a record of their own.
			known := name == "uses" || slices.Contains(later, name) || bytes.Contains(golden, []byte(`"`+name+`":`))
			if !field.Anonymous && name != "-" && !known {
				t.Errorf("%s.%s is neither in the golden journal nor in later-fields.txt", of, field.Name)
			}
			seen[name] = true
			visit(field.Type)
		}
	}
	for _, stored := range []any{approval.Reservation{}, approval.Asked{}, approval.Status{}, approval.Grant{}, approval.Change{}, approval.SessionRecord{}} {
		visit(reflect.TypeOf(stored))
	}
	if gone := slices.DeleteFunc(later, func(name string) bool { return seen[name] }); len(gone) > 0 {
		t.Errorf("journals that hold %v would no longer open", gone)
	}
}

func TestTheUpgradeIsAtomicUnderAFaultAtEveryCall(t *testing.T) {
	t.Parallel()
	old, whole := goldenJournal(t, "1"), everyKind().last()
	for _, failure := range journaltest.Faults() {
		journaltest.Holding(journal.Name, old).Sweep(failure, func(disk *journaltest.Disk, call int) {
			_, _, err := ledger.Open(disk)
			if err != nil {
				wantStorageFailure(t, describe(call, failure, 0), err)
			}
			for _, fate := range journaltest.Fates() {
				when, restarted := describe(call, failure, fate), disk.Crash(fate)
				if err == nil && bytes.Equal(restarted.Content(journal.Name), old) {
					t.Fatalf("%s: the journal was open for new records, and is of version 1 again", when)
				}
				wantOneOf(t, when, restarted, whole)
				wantOneOf(t, when+", and the power fails after recovery", restarted.Crash(journaltest.Lost), whole)
				if names := restarted.Names(); !slices.Equal(names, []string{journal.Name}) || restarted.Content(journal.Name)[12] != journal.Version {
					t.Fatalf("%s: the folder holds %q, with a journal of version %d", when, names, restarted.Content(journal.Name)[12])
				}
			}
		})
	}
}

func TestVerifyReadsVersion1AndLeavesIt(t *testing.T) {
	t.Parallel()
	disk := journaltest.Holding(journal.Name, goldenJournal(t, "1"))
	report, err := ledger.Verify(disk)
	check(t, err)
	if report.Requests != 3 || report.Team.People.Holder("telegram", "7000000001") != "me" || !bytes.Equal(disk.Content(journal.Name), goldenJournal(t, "1")) {
		t.Errorf("got %+v, or the file changed", report)
	}
}

func TestAnUnknownFieldIsRefusedAsNewer(t *testing.T) {
	t.Parallel()
	r := reserve("one", dawn)
	ask(r, question("Deploy"), dawn)
	asked := ledger.Asked(r)
	for _, record := range []journal.Record{asked, ledger.Updated(r), ledger.Changed(approval.Change{}), ledger.Granted(approval.Grant{ID: r.ID})} {
		record.Payload = []byte(strings.Replace(`{"weight":2,`+string(record.Payload[1:]), ",}", "}", 1))
		records := []journal.Record{asked, record}
		if record.Kind == asked.Kind {
			records = records[1:]
		}
		file := sealedJournal(t, records...)
		wantRefusal(t, string(record.Kind), file, "written by a newer version")
		if record.Kind != 'G' {
			file[12] = 1
			wantRefusal(t, string(record.Kind)+" of version 1", file, "written by a newer version")
		}
	}
}

func TestPruneKeepsGrantsAndTheTeam(t *testing.T) {
	t.Parallel()
	s := everyField()
	disk := s.written(t)
	_, err := prune(t.Context(), disk, dawn.Add(time.Hour), dawn.Add(day))
	check(t, err)
	wantOneOf(t, "pruned", disk, s.without(s.finished...))
}
