package soak_test

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"net/http"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/go-json-experiment/json"
	"golang.org/x/sync/errgroup"

	"proceed-mcp/cmd/internal/rig"
	"proceed-mcp/state/approval"
	"proceed-mcp/state/fault"
)

// soakRules make an errand whose name starts with vote need two of the three people.
// One that starts with channel needs two of a group. The others go to me alone.
const soakRules = `{"rules": [{"action": "vote-*", "then": "ask", "approvals": 2},
	{"action": "channel-*", "then": "ask", "channel": "#deploys", "approvers": ["@oncall"], "approvals": 2}]}`

// errand is one question of a soak, and the plan for it. Accounts are given by their index.
type errand struct {
	action string
	// want is the last answer, or Cancelled if nobody gives one.
	want approval.Resolution
	// early are accounts of one person. They approve a question that needs two, which must leave it open.
	early []int
	last  int
	// The last to answer may press the opposite afterwards, and a chat may deliver an answer twice.
	secondThoughts, repeated bool

	// arriving gets each account's first card, and cards has those that were used.
	arriving [soakAccounts]chan soakCard
	cards    map[int]soakCard
	// seen is closed once the people have done their part.
	seen chan struct{}
	told approval.View
	// overHTTP means that it came through the API, which has no acknowledgement.
	overHTTP bool
}

func planErrand(random *rand.Rand, agent, round int) *errand {
	wants := []approval.Resolution{approval.Approved, approval.Approved, approval.Rejected, approval.Responded, approval.Cancelled}
	e := &errand{
		action: fmt.Sprintf("errand-%d-%d", agent, round), want: wants[random.IntN(len(wants))], last: random.IntN(2),
		secondThoughts: random.IntN(3) == 0, repeated: random.IntN(3) == 0, cards: map[int]soakCard{}, seen: make(chan struct{}),
	}
	for i := range e.arriving {
		e.arriving[i] = make(chan soakCard, 1)
	}
	switch random.IntN(6) {
	case 0, 1:
		e.early, e.last = []int{meOnTelegram, meOnSlack}, anaOnTelegram+random.IntN(2)
	case 2:
		e.early = []int{anaOnTelegram + random.IntN(2)}
	case 3:
		first := random.IntN(2)
		e.action, e.early, e.last = "channel-"+e.action, []int{rajInChannel + first}, kimInChannel-first
		// Replies in a channel decide nothing.
		e.want = wants[random.IntN(3)]
		return e
	}
	if len(e.early) > 0 {
		e.action = "vote-" + e.action
	}
	return e
}

func (e *errand) inChannel() bool { return e.last >= rajInChannel }

func (e *errand) response() string { return "About " + e.action }

func (s *soak) errandOf(cardText string) *errand {
	action, _, _ := strings.Cut(cardText, "\n")
	found, _ := s.errands.Load(action)
	e, _ := found.(*errand)
	return e
}

// voters is who the errand's result must name, in order.
func (s *soak) voters(e *errand) (people []string) {
	if len(e.early) > 0 {
		people = append(people, s.team[e.early[0]].person)
	}
	if e.want != approval.Cancelled {
		people = append(people, s.team[e.last].person)
	}
	return people
}

// receive hands a card to its errand.
func (s *soak) receive(card soakCard) {
	e := s.errandOf(card.telegram.Text + card.slack.Text)
	to := slices.IndexFunc(s.team[:], func(a soakAccount) bool {
		return a.telegram != nil && a.telegram.ID == card.telegram.ChatID || a.slack != nil && a.slack.Channel == card.slack.Channel
	})
	switch {
	case e == nil: // left over from the pairing
	case to == rajInChannel && e.inChannel():
		for _, account := range []int{rajInChannel, kimInChannel} {
			select {
			case e.arriving[account] <- card:
			default:
			}
		}
	case to < 0 || to == rajInChannel || e.inChannel() || len(e.early) == 0 && s.team[to].person != "me":
		s.t.Errorf("%s went to somebody who was not asked: %+v", e.action, card)
	default:
		select {
		case e.arriving[to] <- card:
		default:
		}
	}
}

// play is the people's part in an errand.
func (s *soak) play(ctx context.Context, e *errand) error {
	defer close(e.seen)
	// The fakes' waits would give up sooner than a broker that is killed this often can be sure to get on.
	ctx, cancel := context.WithTimeout(ctx, 10*time.Minute)
	defer cancel()
	for _, account := range append(e.early, e.last) {
		select {
		case e.cards[account] = <-e.arriving[account]:
		case <-ctx.Done():
			return fmt.Errorf("no card for account %d: %w", account, ctx.Err())
		}
	}
	last, card := s.team[e.last], e.cards[e.last]
	if len(e.early) == 0 {
		s.intrude(card, s.team[anaOnTelegram], s.team[rajOnSlack])
	} else {
		s.intrude(card)
	}
	if e.inChannel() {
		s.intrudeInChannel(card)
	}
	var atOnce errgroup.Group
	for _, account := range e.early {
		atOnce.Go(func() error { return s.press(ctx, s.team[account], e.cards[account], "Approve", e.repeated) })
	}
	err, opposite := atOnce.Wait(), "Approve"
	switch {
	case err != nil || e.want == approval.Cancelled:
		return err
	case e.want == approval.Approved:
		err, opposite = s.press(ctx, last, card, "Approve", e.repeated), "Reject"
	case e.want == approval.Rejected:
		err = s.press(ctx, last, card, "Reject", e.repeated)
	default:
		if err = s.reply(ctx, last, card, e.response(), e.repeated); last.slack != nil {
			return err
		}
	}
	if err == nil && e.secondThoughts {
		err = s.press(ctx, last, card, opposite, false)
	}
	return err
}

// soakAgent runs errands through one adapter or the API, one after another.
type soakAgent struct {
	*soak
	number int
	client *rig.Client
	random *rand.Rand
}

func (a *soakAgent) work(ctx context.Context) {
	for round := 0; ; round++ {
		e := planErrand(a.random, a.number, round)
		a.errands.Store(e.action, e)
		played := make(chan error, 1)
		go func() { played <- a.play(ctx, e) }()
		run := a.run
		if (a.number+round)%3 == 0 {
			run = a.runOverHTTP
		}
		if err := errors.Join(run(ctx, e), <-played); err != nil {
			a.t.Errorf("%s: %v", e.action, err)
			return
		}
		select {
		case <-a.enough:
			return
		default:
		}
	}
}

func (a *soakAgent) run(ctx context.Context, e *errand) error {
	if e.inChannel() {
		return a.askInChannel(ctx, e)
	}
	question := rig.Question{ClientRequestID: e.action, Action: e.action}
	var withdrawal sync.WaitGroup
	defer withdrawal.Wait()
	if e.want == approval.Cancelled || a.random.IntN(2) == 0 {
		prepared, err := a.insist(ctx, "prepare_approval", struct{}{})
		if err != nil {
			return err
		}
		if question = prepared.Question(e.action); e.want == approval.Cancelled {
			withdrawal.Go(func() { a.withdraw(ctx, e, prepared.Ref()) })
		}
	}
	answer, err := a.insist(ctx, "request_approval", question)
	if err != nil {
		return err
	}
	e.told = answer.View
	ref := rig.Ref{ID: answer.ID, Capability: cmp.Or(question.Capability, answer.Capability), DecisionID: *answer.DecisionID}
	_, err = a.insist(ctx, "acknowledge_approval", ref)
	return err
}

// askInChannel runs ask, since the five tools cannot name a requester. It asks again while the broker or Slack is down.
func (a *soakAgent) askInChannel(ctx context.Context, e *errand) error {
	requester := a.team[leeInChannel].slack.Email()
	for repeated := false; ; repeated = true {
		result, err := a.rig.Rig.Run(ctx, a.rig.Command("ask", "--json", "--key", e.action, "--requester", requester, e.action))
		switch {
		case err != nil:
			return err
		// A kill may fall between a claim's record and its answer. Then nobody acts, which is the safe side.
		case repeated && result.Code == 1 && strings.Contains(result.Stderr, "claimed already"):
			stored, _ := a.insistOverHTTP(ctx, http.MethodGet, "/v1/requests/"+e.action, "")
			e.told = stored.View
			return nil
		case result.Code != 3:
			return json.Unmarshal([]byte(result.Stdout), &e.told)
		}
		<-time.After(30 * time.Millisecond)
	}
}

func (a *soakAgent) withdraw(ctx context.Context, e *errand, ref rig.Ref) {
	select {
	case <-e.seen:
		if _, err := a.insist(ctx, "cancel_approval", ref); err != nil {
			a.t.Errorf("%s: %v", e.action, err)
		}
	case <-ctx.Done():
	}
}

// insist repeats a call for as long as the broker is down.
func (a *soakAgent) insist(ctx context.Context, tool string, arguments any) (rig.Answer, error) {
	for {
		answer, err := a.client.Call(ctx, tool, arguments)
		switch {
		case err != nil || answer.Error == nil:
			return answer, err
		case answer.Error.Code != fault.BrokerUnavailable:
			return answer, fmt.Errorf("%s: %s", tool, answer.Text)
		}
		<-time.After(30 * time.Millisecond)
	}
}
