package broker_test

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"reflect"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/anishathalye/porcupine"

	"proceed-mcp/state/approval"
	"proceed-mcp/state/fault"
	"proceed-mcp/wire/chat/telegram/telegramtest"
)

// move is one party's try at one request.
type move struct {
	name string
	// proposes is the outcome that the move gives a pending request, if any.
	proposes approval.Resolution
	// decision is what an acknowledgement names.
	decision string
}

// sight is what a move learnt. Its zero fields were not reported.
type sight struct {
	resolution approval.Resolution
	decision   string
	// A toast tells whether the tap won; a view tells whether the outcome is acknowledged.
	toasted, won      bool
	viewed, confirmed bool
	mismatch          bool
}

type oneRequest struct {
	resolution         approval.Resolution
	decision           string
	overdue, confirmed bool
}

func (r oneRequest) step(m move, saw sight) (bool, oneRequest) {
	if m.name == "deadline" {
		r.overdue = true
		return true, r
	}
	if r.resolution == approval.Pending && r.overdue {
		r.resolution = approval.Expired
	}
	won := r.resolution == approval.Pending && m.proposes != ""
	if won {
		r.resolution = m.proposes
	}
	if r.decision == "" {
		r.decision = saw.decision
	}
	if m.name == "acknowledge" {
		right := m.decision == r.decision
		if r.confirmed = r.confirmed || right; saw.mismatch == right {
			return false, r
		}
	}
	return (saw.resolution == "" || saw.resolution == r.resolution) && (saw.decision == "" || saw.decision == r.decision) &&
		(!saw.toasted || saw.won == won) && (!saw.viewed || saw.confirmed == r.confirmed), r
}

// race is the history of all that is done to one request.
type race struct {
	*call
	card  telegramtest.Message
	id    approval.ID
	ticks atomic.Int64

	mutex   sync.Mutex
	history []porcupine.Operation
}

func (r *race) record(m move, do func() (sight, error)) sight {
	begun := r.ticks.Add(1)
	saw, err := do()
	operation := porcupine.Operation{Input: m, Call: begun, Output: saw, Return: r.ticks.Add(1)}
	if err != nil {
		r.s.t.Errorf("%s: %v", m.name, err)
	}
	r.mutex.Lock()
	defer r.mutex.Unlock()
	r.history = append(r.history, operation)
	return saw
}

func sightOf(view *approval.View, err error) (sight, error) {
	if fault.Is(err, fault.DecisionMismatch) {
		return sight{mismatch: true}, nil
	}
	if err != nil {
		return sight{}, err
	}
	saw := sight{resolution: view.Resolution, viewed: true, confirmed: view.DeliveryState == approval.DeliveryConfirmed}
	if view.DecisionID != nil {
		saw.decision = *view.DecisionID
	}
	return saw, nil
}

func (r *race) get() sight {
	return r.record(move{name: "get"}, func() (sight, error) { return sightOf(r.client.Look(r.s.ctx, r.wait.Ticket)) })
}

func (r *race) cancel() {
	r.record(move{name: "cancel", proposes: approval.Cancelled}, func() (sight, error) {
		return sightOf(r.client.Cancel(r.s.ctx, r.id, r.wait.Ticket.Capability))
	})
}

func (r *race) acknowledge() {
	m := move{name: "acknowledge", decision: cmp.Or(r.get().decision, "dec_"+approval.RandomHex(16))}
	r.record(m, func() (sight, error) {
		return sightOf(r.client.Acknowledge(r.s.ctx, r.id, r.wait.Ticket.Capability, m.decision))
	})
}

func (r *race) tap(label string, proposes approval.Resolution) {
	r.record(move{name: label, proposes: proposes}, func() (sight, error) {
		tap, err := r.s.fake.Person.Tap(r.card, label)
		if err != nil {
			return sight{}, err
		}
		toast, err := r.s.fake.WaitToast(r.s.ctx, tap)
		outcome, lost := strings.CutPrefix(toast.Text, "This question has ended: ")
		outcome, _, _ = strings.Cut(outcome, ":") // a cause may follow
		return sight{resolution: approval.Resolution(strings.ToLower(outcome)), toasted: true, won: !lost}, err
	})
}

func (r *race) respond() {
	r.record(move{name: "respond", proposes: approval.Responded}, func() (sight, error) {
		return sight{}, r.s.fake.WaitConfirmed(r.s.ctx, r.s.fake.Person.Reply(r.card, "later"))
	})
}

func (r *race) passDeadline(pass func(time.Duration)) {
	r.record(move{name: "deadline"}, func() (sight, error) {
		pass(time.Hour)
		return sight{}, nil
	})
}

func TestRacingMovesAreLinearizable(t *testing.T) {
	s := running(t, onRealTime)
	random := rand.New(rand.NewPCG(1, 2))
	model := porcupine.Model{
		Init: func() any { return oneRequest{resolution: approval.Pending} },
		Step: func(state, input, output any) (bool, any) {
			return state.(oneRequest).step(input.(move), output.(sight))
		},
	}
	winners := map[approval.Resolution]int{}
	for round := range 80 {
		asked := s.ask(fmt.Sprintf("Deploy v%d.", round))
		r := &race{call: asked, card: s.card(asked.wait.Action), id: asked.look().ID}
		enders := []func(){
			func() { r.tap("Approve", approval.Approved) },
			func() { r.tap("Reject", approval.Rejected) },
			r.respond,
			r.cancel,
			func() { r.passDeadline([]func(time.Duration){s.clock.jump, s.clock.advance}[round%2]) },
		}
		random.Shuffle(len(enders), reflect.Swapper(enders))
		var parties sync.WaitGroup
		for _, party := range append(enders[:2+random.IntN(4)], r.acknowledge, r.acknowledge) {
			reads := random.IntN(6) // which spread the parties out
			parties.Go(func() {
				for range reads {
					r.get()
				}
				party()
				r.get()
			})
		}
		parties.Wait()
		last := r.get()
		if !porcupine.CheckOperations(model, r.history) {
			for _, operation := range r.history {
				t.Logf("%d-%d %+v saw %+v", operation.Call, operation.Return, operation.Input, operation.Output)
			}
			t.Fatalf("no order explains round %d", round)
		}
		equal(s, "the waiter's decision", *asked.resolves(last.resolution).DecisionID, last.decision)
		s.contains(strings.ToLower(s.closed(r.card)), string(last.resolution))
		winners[last.resolution]++
	}
	t.Log("outcomes:", winners)
}
