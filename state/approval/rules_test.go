package approval_test

import (
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"proceed-mcp/state/approval"
	"proceed-mcp/state/mask"
	"proceed-mcp/state/policy"
)

const (
	created  approval.Instant = 1_900_000_000_000
	deadline                  = created + 60_000
)

var laptop = approval.Owner{ID: "laptop", Key: "1"}

func plain() approval.Question {
	return approval.Question{Origin: approval.FromHook, ClientRequestID: "id", Action: "Deploy v2", LifetimeMillis: 60_000}
}

// draft is a question with its terms.
type draft struct {
	approval.Question
	approval.Terms
}

func withChoices(d *draft) { d.Choices = []string{"east", "west"} }

func withGrant(d *draft) {
	d.Session = approval.Session{Agent: "claude", ID: "1", Project: "/srv/app"}
	d.Effect = approval.Effect{Coverable: true, Scopes: []policy.Scope{{Kind: policy.ScopeCommand, Key: "go test", Words: "go test"}}}
}

const capability = "the capability"

func asked(changes ...func(*draft)) *approval.Request {
	d := draft{Question: plain()}
	for _, change := range changes {
		change(&d)
	}
	r := approval.Reserve(laptop, approval.NewTicket(), "label", created)
	r.Ask(approval.Screen(d.Question, capability, mask.Hints{}), d.Terms, created)
	return r
}

// decide answers as the one person there is.
func decide(r *approval.Request, answer approval.Answer, now approval.Instant) bool {
	answer.Person, answer.Channel = approval.DefaultPerson, "chat"
	return r.Decide(answer, nil, now)
}

func TestAnAnswerCountsOnlyIfTheQuestionOffersIt(t *testing.T) {
	for name, test := range map[string]struct {
		request *approval.Request
		answer  approval.Answer
		want    approval.Resolution
	}{
		"approve":                  {asked(), approval.Answer{Verb: approval.Approve}, approval.Approved},
		"approve among choices":    {asked(withChoices), approval.Answer{Verb: approval.Approve}, approval.Pending},
		"allow":                    {asked(withGrant), approval.Answer{Verb: approval.Allow}, approval.Approved},
		"allow with no offer":      {asked(), approval.Answer{Verb: approval.Allow}, approval.Pending},
		"always":                   {asked(withGrant), approval.Answer{Verb: approval.Always}, approval.Approved},
		"always for an exact call": {asked(withGrant, func(d *draft) { d.Effect.Scopes[0].Kind = policy.ScopeExact }), approval.Answer{Verb: approval.Always}, approval.Pending},
		"allow with no session":    {asked(withGrant, func(d *draft) { d.Session.ID = "" }), approval.Answer{Verb: approval.Allow}, approval.Pending},
		"allow among choices":      {asked(withGrant, withChoices), approval.Answer{Verb: approval.Allow}, approval.Pending},
		"allow for a tool":         {asked(withGrant, func(d *draft) { d.Origin = approval.FromTool }), approval.Answer{Verb: approval.Allow}, approval.Pending},
		"allow for hosted":         {asked(withGrant, func(d *draft) { d.Origin = approval.FromHosted }), approval.Answer{Verb: approval.Allow}, approval.Pending},
		"allow with a mask":        {asked(withGrant, func(d *draft) { d.Action = "PASSWORD=hunter2 ./run" }), approval.Answer{Verb: approval.Allow}, approval.Pending},
		"approve a finished turn":  {asked(func(d *draft) { d.Origin = approval.FromTurn }), approval.Answer{Verb: approval.Approve}, approval.Pending},
		"reject among choices":     {asked(withChoices), approval.Answer{Verb: approval.Reject}, approval.Rejected},
		"respond":                  {asked(), approval.Answer{Verb: approval.Respond, Text: "approve"}, approval.Responded},
		"respond with nothing":     {asked(), approval.Answer{Verb: approval.Respond}, approval.Pending},
		"choose":                   {asked(withChoices), approval.Answer{Verb: approval.Choose, Choice: 1}, approval.Responded},
		"choose past the end":      {asked(withChoices), approval.Answer{Verb: approval.Choose, Choice: 2}, approval.Pending},
		"choose before the start":  {asked(withChoices), approval.Answer{Verb: approval.Choose, Choice: -1}, approval.Pending},
		"no verb":                  {asked(), approval.Answer{}, approval.Pending},
		"an unused handle":         {approval.Reserve(laptop, approval.NewTicket(), "", created), approval.Answer{Verb: approval.Approve}, approval.Pending},
	} {
		counted := decide(test.request, test.answer, deadline-1)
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
				answered = decide(r, approval.Answer{Verb: verbs[s.verb], Text: "text"}, now) && s.verb < 2
			case 1:
				r.Cancel("", now)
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
		"choices":    func(q *approval.Question) { q.Choices = []string{"east", "west"} },
		"approvers":  func(q *approval.Question) { q.Approvers = []string{"ana"} },
		"approvals":  func(q *approval.Question) { q.Approvals = 2 },
	} {
		for _, context := range []string{"", "PASSWORD=hunter2"} {
			r, q := asked(func(d *draft) { d.Context = context }), plain()
			if q.Context = context; !r.ReplayedBy(&q, capability) {
				t.Errorf("a replay with the context %q is a conflict", context)
			}
			if change(&q); r.ReplayedBy(&q, capability) {
				t.Errorf("another %s is no conflict", name)
			}
		}
	}
}

func TestAnotherSecretIsAnotherQuestion(t *testing.T) {
	r, q := asked(func(d *draft) { d.Details = "PASSWORD=hunter2" }), plain()
	if q.Details = "PASSWORD=hunter3"; strings.Contains(r.Details, "hunter") || r.ReplayedBy(&q, capability) {
		t.Errorf("stored as %q, which another password replays", r.Details)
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
		{func(q *approval.Question) { q.Approvers = []string{"Ana Lee"} }, "a person's name"},
		{func(q *approval.Question) { q.Approvals, q.Choices = 2, []string{"a", "b"} }, "cannot need several"},
	} {
		q := plain()
		test.change(&q)
		if err := q.Validate(); (err == nil) != (test.want == "") || err != nil && (!strings.Contains(err.Error(), test.want) || strings.Contains(err.Error(), capability)) {
			t.Errorf("question %d: got %v, want %q", i, err, test.want)
		}
	}
}

func TestAGrantCoversItsOwnerPlaceAndScope(t *testing.T) {
	end := created.Add(approval.SessionGrantLifetime)
	for name, test := range map[string]struct {
		change          func(*draft)
		owner           approval.Owner
		at              approval.Instant
		session, always bool
	}{
		"its last moment":  {func(*draft) {}, laptop, end - 1, true, true},
		"12 hours on":      {func(*draft) {}, laptop, end, false, true},
		"before its start": {func(*draft) {}, laptop, created - 1, false, true},
		"another session":  {func(d *draft) { d.Session.ID = "2" }, laptop, created, false, true},
		"another agent":    {func(d *draft) { d.Session.Agent = "codex" }, laptop, created, false, true},
		"another project":  {func(d *draft) { d.Session.Project = "/srv" }, laptop, created, false, false},
		"a re-added owner": {func(*draft) {}, approval.Owner{ID: "laptop", Key: "2"}, created, false, false},
		"no scope":         {func(d *draft) { d.Effect.Scopes = nil }, laptop, created, false, false},
		"a plan":           {func(d *draft) { d.Effect.Coverable = false }, laptop, created, false, false},
		"a further scope":  {func(d *draft) { d.Effect.Scopes = append(d.Effect.Scopes, policy.Scope{Kind: policy.ScopeEdit}) }, laptop, created, false, false},
	} {
		for verb, want := range map[approval.Verb]bool{approval.Allow: test.session, approval.Always: test.always} {
			var grants approval.Grants
			r := asked(withGrant)
			decide(r, approval.Answer{Verb: verb}, created)
			grants.Add(r.MadeGrant(nil))
			if got := len(grants.Cover(test.owner, &asked(withGrant, test.change).Terms, nil, test.at)) > 0; got != want {
				t.Errorf("%s, %s: got %t", verb, name, got)
			}
		}
	}
}

func TestOnlyALiveCodePairs(t *testing.T) {
	var none approval.Invitation
	invited := approval.Invite("me", "code", created)
	if none.Accepts("", created) || invited.Accepts("wrong", created) || invited.Accepts("code", created.Add(5*time.Minute)) || !invited.Accepts("code", created) {
		t.Error("paired with no code, a wrong one or a late one, or not with the right one")
	}
}

func TestACopyOfARequestIsASnapshot(t *testing.T) {
	r, first, second := asked(), approval.Address{Message: "1"}, approval.Address{Message: "2"}
	r.SetPost(approval.Post{Address: first})
	r.Cancel("", created)
	snapshot := *r
	r.SetPost(approval.Post{Address: first, Closed: true})
	if !r.Settled() || snapshot.Settled() || r.Equal(&snapshot.Status) {
		t.Errorf("closing the card gave %+v, and left the copy as %+v", r.Posts, snapshot.Posts)
	}
	if r.SeeOpenPost(second); r.Settled() || len(snapshot.Posts) != 1 {
		t.Errorf("a late card gave %+v, and left the copy as %+v", r.Posts, snapshot.Posts)
	}
}
