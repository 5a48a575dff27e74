package broker

// These tests drive one of the router's concerns by itself, and read what it leaves in the step.

import (
	"errors"
	"log/slog"
	"slices"
	"strconv"
	"testing"
	"time"

	"proceed-mcp/actors/channel"
	"proceed-mcp/actors/runtime"
	"proceed-mcp/state/approval"
	"proceed-mcp/state/policy"
	"proceed-mcp/wire/link"
)

var (
	laptop   = approval.Owner{ID: "laptop", Key: "key"}
	claude   = approval.Session{Agent: "claude", ID: "one", Project: "/srv/shop"}
	myPhone  = approval.Account{Channel: "chat", ID: "1"}
	chatSpec = channel.Spec{
		Name: "chat", Title: "Chat",
		Describe: func(state link.ChannelState) approval.Trouble { return approval.Trouble{Cause: string(state)} },
		New:      func(channel.Env) runtime.Actor { return nil },
	}
)

// stoppedClock never fires.
type stoppedClock struct{ runtime.SystemClock }

func (stoppedClock) AfterFunc(time.Duration, func()) runtime.Timer { return time.NewTimer(0) }

// newStep has one person, paired in a chat that takes sends.
func newStep() (*step, *channels) {
	s := &step{now: approval.At(time.Now()), clock: stoppedClock{}, log: slog.New(slog.DiscardHandler)}
	c := newChannels(s, []channel.Spec{chatSpec}, approval.People{{Name: "me", Accounts: []approval.Account{myPhone}}})
	c.noteReady(channel.Ready{Channel: "chat"})
	s.out, s.wakesAll = commit{}, false
	return s, c
}

func hookRequest(s *step, desk approval.Desk) *pendingRequest {
	request := approval.Reserve(laptop, approval.NewTicket(), "", s.now)
	question := approval.Question{Origin: approval.FromHook, Action: "make", LifetimeMillis: time.Hour.Milliseconds()}
	effect := approval.Effect{Scopes: []policy.Scope{{Kind: policy.ScopeCommand, Key: "make"}}, Coverable: true}
	request.Ask(approval.Screened{Question: question}, approval.Terms{Session: claude, Desk: desk, Effect: effect}, s.now)
	return &pendingRequest{Request: request, pendingFacts: pendingFacts{known: true, attended: true}}
}

// want checks how many records, messages behind them, and messages for requests a step holds. It then empties the step.
func (s *step) want(t *testing.T, what string, records, told, toRequests int) {
	t.Helper()
	got, want := []int{len(s.out.records), len(s.out.mail), len(s.mail)}, []int{records, told, toRequests}
	if !slices.Equal(got, want) {
		t.Errorf("%s: got %v records, messages and mail for requests, want %v", what, got, want)
	}
	s.out, s.mail = commit{}, nil
}

func TestGrantsAnswerUntilTheyLapse(t *testing.T) {
	s, _ := newStep()
	waiting := hookRequest(s, "")
	grant := approval.Grant{Owner: laptop, Span: approval.ForSession, Session: claude, Scopes: waiting.Effect.Scopes, MadeBy: "me", MadeAt: s.now}
	g := newGrants(s, func(approval.Owner) bool { return true }, []approval.Grant{grant})
	g.useOn(waiting.Request)
	s.want(t, "a covered question", 0, 0, 1)
	g.revoke(nil, "ana")
	s.want(t, "somebody else's revoke", 0, 0, 0)
	s.now = s.now.Add(approval.SessionGrantLifetime)
	g.endLapsed()
	g.useOn(waiting.Request)
	s.want(t, "the lapse", 1, 0, 0)
}

func TestPresenceHoldsACardUntilThePersonLeaves(t *testing.T) {
	s, _ := newStep()
	p, ask := newPresence(s, nil), &plan{}
	p.noteTyping(peer{owner: laptop})
	p.planDesk(ask, approval.DeskOpen)
	held := hookRequest(s, approval.DeskOpen)
	held.heldAtDesk = ask.heldAtDesk
	p.notePending(held)
	s.want(t, "at the desk", 0, 0, 0)
	p.noteAnswerInChat("me")
	if len(s.mail) != 1 || s.mail[0].message != (release{}) {
		t.Errorf("after an answer in the chat, the request is told %v", s.mail)
	}
}

func TestTeamPairsOnlyTheFirstPersonUnasked(t *testing.T) {
	s, c := newStep()
	c.setPeople(nil)
	people := &team{step: s}
	people.onChange = func(approval.Change) { c.setPeople(people.People) }
	redeem := func(person, account string) {
		code := people.invite(person).Invitation.Code
		s.want(t, "the invitation", 1, 0, 0)
		people.takeStrangersCommand(channel.Command{From: channel.Sender{Channel: "chat", Account: account}, Name: channel.Pair, Argument: code})
	}
	redeem("", "1")
	s.want(t, "the first person", 1, 2, 0)
	redeem("ana", "2")
	s.want(t, "the second person", 1, 0, 1)
	if names := people.People.Names(); !slices.Equal(names, []string{"me"}) {
		t.Errorf("the people are %v", names)
	}
}

func TestChannelsWakeRequestsOnlyForLastingTrouble(t *testing.T) {
	s, c := newStep()
	for _, lasting := range []bool{false, true} {
		c.noteHealth(channel.Health{Channel: "chat", State: link.ChannelOffline, Lasting: lasting})
		if s.wakesAll != lasting {
			t.Errorf("with lasting trouble %v, requests are woken: %v", lasting, s.wakesAll)
		}
	}
}

func TestCatchUpsAskForATapAgainOnlyAfterAGap(t *testing.T) {
	s, _ := newStep()
	shown := hookRequest(s, "")
	shown.shownAt = s.now
	shown.SetPost(approval.Post{Address: approval.Address{Recipient: approval.Recipient{Channel: "chat", Account: "1"}}})
	c := newCatchUps(s, pendingRequests{shown.ID: shown}, nil)
	catchUpAfter := func(gap time.Duration) {
		s.now = s.now.Add(gap)
		c.note(channel.CaughtUp{Channel: "chat", At: s.now, TapLifetime: time.Minute})
	}
	catchUpAfter(time.Second)
	s.want(t, "no gap", 1, 0, 0)
	catchUpAfter(2 * time.Minute)
	s.want(t, "a gap", 1, 1, 0)
}

func TestRulesWatchReportsEachErrorOnce(t *testing.T) {
	s, _ := newStep()
	w, broken := &rulesWatch{step: s}, errors.New("line 1")
	for _, err := range []error{broken, broken, nil, broken} {
		w.noteError(err)
	}
	s.want(t, "an error that is fixed and made again", 0, 2, 0)
}

func TestSessionsWaitWhileAQuestionIsOpen(t *testing.T) {
	s, _ := newStep()
	pending := pendingRequests{}
	known := newSessions(s, pending, nil)
	known.findOwner = func(approval.Owner) (peer, bool) { return peer{owner: laptop}, true }
	known.noteActivity(reported{peer{owner: laptop}, link.Activity{Session: claude, Kind: link.Working}})
	asked := hookRequest(s, "")
	pending[asked.ID] = asked
	if listed := known.list("me"); len(listed) != 1 || listed[0].State != approval.Waiting || len(known.list("ana")) != 0 {
		t.Errorf("the sessions are %+v", listed)
	}
}

func TestAFloodOfSessionsCostsNoOtherOwnerItsStop(t *testing.T) {
	s, _ := newStep()
	all := newSessions(s, pendingRequests{}, nil)
	stopped := all.heard(laptop, claude)
	all.stop(stopped, approval.Recipient{Channel: "chat", Account: "1"})
	for n := range 2 * maxSessions {
		s.now++
		all.heard(approval.Owner{ID: "ci"}, approval.Session{Agent: "claude", ID: strconv.Itoa(n)})
	}
	if all.known[stopped.id] == nil || !stopped.Stopping() || len(all.known) != 1+maxSessions {
		t.Errorf("%d sessions are left, and the stop is %+v", len(all.known), stopped.Stop)
	}
}

func TestAGateWithoutAProjectFollowsOnlyTheAgentThatStartedIt(t *testing.T) {
	for _, test := range []struct {
		name, gatesProject string
		agent, ancestors   []int
		follows            bool
	}{
		{"the same project", "/srv/shop", nil, nil, true},
		{"no project, and its own agent", "", []int{7}, []int{9, 7}, true},
		{"no project, and another agent", "", []int{7}, []int{9, 8}, false},
		{"no project, and an unknown agent", "", nil, []int{9, 7}, false},
		{"no project, and unknown ancestors", "", []int{7}, nil, false},
		{"another project of its own agent", "/srv/bank", []int{7}, []int{9, 7}, false},
	} {
		s, _ := newStep()
		call, earlier := []string{"db/query"}, earlierApprovals{}
		approved := hookRequest(s, "").Request
		approved.Decide(approval.Answer{Verb: approval.Approve, Person: "me", Channel: "chat"}, s.people(), s.now)
		earlier.add(approved, toolCheck{check: policy.Gate - 1, fingerprints: call, project: "/srv/shop", processes: test.agent}, s.now)
		atGate := &policy.Call{Check: policy.Gate, Fingerprints: call, Project: test.gatesProject, Processes: test.ancestors}
		if found := earlier.take(laptop, &link.Call{ToolCall: atGate}, false, s.now); (found != nil) != test.follows {
			t.Errorf("a gate with %s: got %v", test.name, found)
		}
	}
}
