package broker

import (
	"context"
	"reflect"
	"slices"

	"proceed-mcp/actors/channel"
	"proceed-mcp/actors/runtime"
	"proceed-mcp/state/approval"
	"proceed-mcp/state/fault"
	"proceed-mcp/state/policy"
)

// rosterLookup is a request's question to a chat about a rule's channel and groups.
// It is also the mail with the answer.
type rosterLookup struct {
	wanted approval.Lookup
	done   bool
	roster *approval.Roster
	err    error
}

type lookUpFunc func(context.Context, approval.Lookup) (*approval.Roster, error)

// lookUpIn picks the chat that has channels and groups.
func lookUpIn(specs []channel.Spec) lookUpFunc {
	if at := slices.IndexFunc(specs, func(spec channel.Spec) bool { return spec.LookUp != nil }); at >= 0 {
		return specs[at].LookUp
	}
	return func(context.Context, approval.Lookup) (*approval.Roster, error) {
		return nil, fault.New(fault.InvalidArgument,
			"a rule names a Slack channel or group, and the broker has no Slack tokens; "+
				"a person must run proceed-mcp setup --slack")
	}
}

// receive takes a step for each piece of mail.
// An ask that needs a roster waits for it, and later mail waits behind that.
func (r *request) receive(self runtime.PID, mail envelope) {
	if answer, ok := mail.message.(rosterLookup); ok && r.isLookingUp(answer.wanted) {
		r.lookup = &answer
	}
	r.queued = append(r.queued, mail.message)
	for len(r.queued) > 0 && !r.askAwaitsRoster(r.queued[0]) {
		next := r.queued[0]
		r.queued = slices.Delete(r.queued, 0, 1)
		r.handled++
		r.step(self, envelope{mail.directory, next})
	}
}

func (r *request) isLookingUp(wanted approval.Lookup) bool {
	return r.lookup != nil && reflect.DeepEqual(r.lookup.wanted, wanted)
}

func (r *request) askAwaitsRoster(message any) bool {
	call, isCall := message.(ownerCall)
	return isCall && call.ask != nil && !r.asked() && call.ask.verdict != policy.Deny &&
		r.awaitsRoster(call.ask.demand, call.Question.Requester)
}

// awaitsRoster has the chat asked, unless the demand needs no roster or the answer is here.
func (r *request) awaitsRoster(demand approval.Demand, requester string) bool {
	if !demand.NeedsRoster() {
		return false
	}
	if wanted := demand.Lookup(requester); !r.isLookingUp(wanted) {
		r.lookup = &rosterLookup{wanted: wanted}
		go func() {
			roster, err := r.lookUp(context.Background(), wanted)
			r.router.Tell(toRequest{r.id, rosterLookup{wanted, true, roster, err}})
		}()
	}
	return !r.lookup.done
}

// takeRoster follows awaitsRoster. An answer is used once, since a group may change at any time.
func (r *request) takeRoster(demand approval.Demand) (*approval.Roster, error) {
	if !demand.NeedsRoster() {
		return nil, nil
	}
	answer := r.lookup
	r.lookup = nil
	return answer.roster, answer.err
}

// seat settles the voters that the router's plan has left open.
func (r *request) seat(call *ownerCall) error {
	demand := call.ask.demand
	if !demand.NeedsRoster() || call.ask.verdict == policy.Deny {
		return nil
	}
	roster, err := r.takeRoster(demand)
	if err == nil {
		call.plan.terms.Quorum, err = r.directory.People.Voters(demand, call.Question, call.peer.Ties, roster)
	}
	return err
}
