package approval_test

import (
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"proceed-mcp/state/approval"
	"proceed-mcp/state/fault"
)

const (
	created  approval.Instant = 1_900_000_000_000
	deadline                  = created + 60_000
)

var laptop = approval.Owner{ID: "laptop", Key: "1"}

func plain() approval.Question {
	return approval.Question{Origin: approval.FromHook, ClientRequestID: "id", Action: "Deploy v2", LifetimeMillis: 60_000}
}

func withChoices(q *approval.Question) { q.Choices = []string{"east", "west"} }

func withGrant(q *approval.Question) {
	q.Grant = approval.GrantOffer{Scope: "scope", Covers: "this command"}
}

func asked(changes ...func(*approval.Question)) *approval.Request {
	q := plain()
	for _, change := range changes {
		change(&q)
	}
	r := approval.Reserve(laptop, approval.NewTicket(), "label", created)
	_ = r.Ask(q, created) // only a replay can fail
	return r
}

func TestAnAnswerCountsOnlyIfTheQuestionOffersIt(t *testing.T) {
	for name, test := range map[string]struct {
		request *approval.Request
		answer  approval.Answer
		want    approval.Resolution
	}{
		"approve":                 {asked(), approval.Answer{Verb: approval.Approve}, approval.Approved},
		"approve among choices":   {asked(withChoices), approval.Answer{Verb: approval.Approve}, approval.Pending},
		"allow":                   {asked(withGrant), approval.Answer{Verb: approval.Allow}, approval.Approved},
		"allow with no offer":     {asked(), approval.Answer{Verb: approval.Allow}, approval.Pending},
		"reject among choices":    {asked(withChoices), approval.Answer{Verb: approval.Reject}, approval.Rejected},
		"respond":                 {asked(), approval.Answer{Verb: approval.Respond, Text: "approve"}, approval.Responded},
		"respond with nothing":    {asked(), approval.Answer{Verb: approval.Respond}, approval.Pending},
		"choose":                  {asked(withChoices), approval.Answer{Verb: approval.Choose, Choice: 1}, approval.Responded},
		"choose past the end":     {asked(withChoices), approval.Answer{Verb: approval.Choose, Choice: 2}, approval.Pending},
		"choose before the start": {asked(withChoices), approval.Answer{Verb: approval.Choose, Choice: -1}, approval.Pending},
		"no verb":                 {asked(), approval.Answer{}, approval.Pending},
		"an unused handle":        {approval.Reserve(laptop, approval.NewTicket(), "", created), approval.Answer{Verb: approval.Approve}, approval.Pending},
	} {
		counted := test.request.Decide(test.answer, deadline-1)
		if got := test.request.Resolution(); got != test.want || counted != (got != approval.Pending) {
			t.Errorf("%s: got %s, counted %t; want %s", name, got, counted, test.want)
		}
	}
}

func TestOneOutcomeWhateverHappens(t *testing.T) {
	verbs := []approval.Verb{approval.Approve, approval.Allow, approval.Reject, approval.Respond, approval.Choose}
	// Seeded, so that a run can be repeated.
	type step struct{ rule, verb, offset int }
	steps := rapid.SliceOfN(rapid.Custom(func(t *rapid.T) step {
		return step{rapid.IntRange(0, 5).Draw(t, "rule"), rapid.IntRange(0, 4).Draw(t, "verb"), rapid.IntRange(-3, 1).Draw(t, "offset")}
	}), 1, 12)
	for seed := range 1000 {
		r, starts := asked(withGrant), 0
		for _, s := range steps.Example(seed) {
			before, now, answered := *r, deadline+approval.Instant(s.offset), false
			kept := before.View()
			switch s.rule {
			case 0:
				answered = r.Decide(approval.Answer{Verb: verbs[s.verb], Text: "text"}, now) && s.verb < 2
			case 1:
				r.Cancel(now)
			case 2:
				r.Expire(now)
			case 3:
				r.HandOver(s.verb%2 == 0)
			case 4:
				if r.Outcome != nil && r.Acknowledge(r.Outcome.DecisionID) != nil {
					t.Fatalf("seed %d: the decision cannot be acknowledged", seed)
				}
			case 5:
				if r.Start(now) {
					if starts++; starts > 1 || r.Resolution() != approval.Approved || now >= deadline {
						t.Fatalf("seed %d: start %d of a request that is %s, at %+d ms", seed, starts, r.Resolution(), s.offset)
					}
				}
			}
			switch ended := before.Pending() && !r.Pending(); {
			case !before.Pending() && (r.Outcome != before.Outcome || r.Resolution() != kept.Resolution):
				t.Fatalf("seed %d: %s became %s", seed, kept.Resolution, r.Resolution())
			case ended && (r.Resolution() == approval.Expired) != (now >= deadline):
				t.Fatalf("seed %d: %s at %+d ms", seed, r.Resolution(), s.offset)
			case ended && (r.Resolution() == approval.Approved) != answered:
				t.Fatalf("seed %d: %s after %+v", seed, r.Resolution(), s)
			case before.Delivered() && !r.Delivered(), before.Delivery == approval.DeliveryConfirmed && r.Delivery != before.Delivery:
				t.Fatalf("seed %d: delivery went from %s to %s", seed, before.Delivery, r.Delivery)
			}
		}
	}
}

func TestAReplayDiffersInNoField(t *testing.T) {
	for name, change := range map[string]func(*approval.Question){
		"origin":     func(q *approval.Question) { q.Origin = approval.FromGate },
		"id":         func(q *approval.Question) { q.ClientRequestID = "other" },
		"action":     func(q *approval.Question) { q.Action += " " },
		"moved text": func(q *approval.Question) { q.Action, q.Context = "Deploy", " v2" },
		"details":    func(q *approval.Question) { q.Details = "x" },
		"format":     func(q *approval.Question) { q.Format = approval.Diff },
		"lifetime":   func(q *approval.Question) { q.LifetimeMillis++ },
		"choices":    withChoices,
		"grant":      withGrant,
	} {
		r, q := asked(), plain()
		if change(&q); !fault.Is(r.Ask(q, created), fault.IdempotencyConflict) {
			t.Errorf("another %s is no conflict", name)
		}
		if err := r.Ask(plain(), created+5); err != nil || r.ExpiresAt != deadline {
			t.Errorf("a replay gave %v and the deadline %s", err, r.ExpiresAt)
		}
	}
}

func TestAQuestionOutOfBoundsNamesItsField(t *testing.T) {
	capability := approval.NewTicket().Capability
	for i, test := range []struct {
		change func(*approval.Question)
		want   string
	}{
		{func(q *approval.Question) {
			q.Action, q.Context = strings.Repeat("🙂", 1000), strings.Repeat("🙂", 1000)
		}, ""},
		{func(q *approval.Question) { q.Action = strings.Repeat("x", 1001) }, "action must be 1 to 1000"},
		{func(q *approval.Question) { q.Action = "" }, "action must be 1 to 1000"},
		{func(q *approval.Question) { q.Context = "\xff" }, "context must be UTF-8"},
		{func(q *approval.Question) { q.Details = "cap_" + capability + "0" }, "details contains a request capability"},
		{func(q *approval.Question) { q.Details = capability[:len(capability)-1] }, ""},
		{func(q *approval.Question) { q.Details = strings.Repeat("x", 1<<20+1) }, "1 MiB"},
		{func(q *approval.Question) { q.ClientRequestID = "a b" }, "client_request_id"},
		{func(q *approval.Question) { q.LifetimeMillis = 24*3600_000 + 1 }, "24 hours"},
		{func(q *approval.Question) { q.Choices = []string{"one"} }, "2 to 8"},
		{func(q *approval.Question) { q.Choices = []string{"same", "same"} }, "must differ"},
		{func(q *approval.Question) { withGrant(q); withChoices(q) }, "can offer a grant"},
		{func(q *approval.Question) { withGrant(q); q.Origin = approval.FromTool }, "can offer a grant"},
		{func(q *approval.Question) { withGrant(q); q.Origin = approval.FromHosted }, "can offer a grant"},
	} {
		q := plain()
		test.change(&q)
		if err := q.Validate(); (err == nil) != (test.want == "") || err != nil && (!strings.Contains(err.Error(), test.want) || strings.Contains(err.Error(), capability)) {
			t.Errorf("question %d: got %v, want %q", i, err, test.want)
		}
	}
}

func TestAGrantCoversItsOwnerAndScopeForAnHour(t *testing.T) {
	r := asked(withGrant)
	r.Decide(approval.Answer{Verb: approval.Allow}, created)
	grant, end := r.MadeGrant(), created.Add(time.Hour)
	for name, test := range map[string]struct{ got, want bool }{
		"its last moment":  {grant.Covers(laptop, &r.Question, end-1), true},
		"an hour on":       {grant.Covers(laptop, &r.Question, end), false},
		"before its start": {grant.Covers(laptop, &r.Question, created-1), false},
		"a re-added owner": {grant.Covers(approval.Owner{ID: "laptop", Key: "2"}, &r.Question, created), false},
		"no scope":         {grant.Covers(laptop, &asked().Question, created), false},
	} {
		if test.got != test.want {
			t.Errorf("%s: got %t", name, test.got)
		}
	}
}

func TestOnlyALiveCodePairs(t *testing.T) {
	var none approval.Pairing
	invited := approval.Invite("code", created)
	if none.Redeem(1, "", created) || invited.Redeem(1, "wrong", created) || invited.Redeem(1, "code", created.Add(5*time.Minute)) {
		t.Error("paired with no code, a wrong one or a late one")
	}
	if !invited.Redeem(1, "code", created) || invited.Redeem(2, "code", created) || invited != (approval.Pairing{User: 1}) {
		t.Errorf("after two uses: %+v", invited)
	}
}

func TestACopyOfARequestIsASnapshot(t *testing.T) {
	r, first, second := asked(), approval.Message{ID: 1}, approval.Message{ID: 2}
	r.AddCard(first)
	r.Cancel(created)
	snapshot := *r
	r.CloseCard(first)
	if !r.Settled() || snapshot.Settled() || r.Equal(&snapshot.Status) {
		t.Errorf("closing the card gave %+v, and left the copy as %+v", r.Cards, snapshot.Cards)
	}
	if r.AddCard(second); r.Settled() || len(snapshot.Cards) != 1 {
		t.Errorf("a late card gave %+v, and left the copy as %+v", r.Cards, snapshot.Cards)
	}
}
