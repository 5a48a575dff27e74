package broker

import (
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"proceed-mcp/actors/runtime"
	"proceed-mcp/state/fault"
	"proceed-mcp/state/mask"
	"proceed-mcp/state/policy/rules"
	"proceed-mcp/wire/link"
	"proceed-mcp/wire/process"
	"proceed-mcp/wire/secrets"
	"proceed-mcp/wire/workspace"
)

const largeCallTimeout = time.Minute

// admission reads connections, each on its own goroutine. It checks calls against the limits before they reach a
// mailbox, and does the work that grows with a question's size, so that no actor has to.
type admission struct {
	root, router runtime.Address
	owners       *owners
	quota        *quota
	rules        *workspace.RulesReader
	lastRules    atomic.Pointer[rules.Set]
	tokens       chatTokens
	stateDir     string
	stopping     <-chan struct{}
}

// admitted is a call that holds its place in the quota until it ends.
type admitted struct {
	call *link.Call
	// ask is set for an ask.
	ask *assessed
	// answer is set for a call that needs no actor.
	answer *link.Reply
	pool   *pool
	bytes  int
}

// hungUp is a connection's last message.
type hungUp struct{}

func (a *admission) report(from peer, activity link.Activity) {
	if from.isControl() {
		return
	}
	if activity.Text != "" && !activity.Remote {
		activity.Secrets = append(activity.Secrets, mask.Among(secrets.Of(activity.Session.Project), activity.Text)...)
	}
	activity.Text = beginningOf(a.tokens.scrub(activity.Text), activity.Secrets...)
	activity.Branch, activity.Secrets = beginningOf(activity.Branch), nil
	if activity.Remote || activity.Namespace != process.Namespace() {
		activity.Process = 0 // it would name some other process here
	}
	if activity.Loss != nil {
		a.router.Tell(a.lossNotice(from, activity))
		return
	}
	a.router.Tell(reported{from, activity})
}

// serve reads a proven connection until it ends.
func (a *admission) serve(from peer, conn *link.BrokerConn) {
	// The control credential is not counted, so that status works on a full broker.
	if !from.isControl() {
		if err := a.quota.connections.take(from.owner, 0); err != nil {
			link.Refuse(conn, err)
			return
		}
		defer a.quota.connections.give(from.owner, 0)
	}
	defer conn.Close()
	opened, err := a.open(from, conn)
	if err != nil {
		return
	}
	defer opened.hangUp()
	link.Greet(conn)
	reading := a.quota.reading(from.owner)
	for {
		call, err := receive(conn, reading)
		if err != nil {
			return
		}
		opened.take(call)
	}
}

// inlet takes one client's calls, whether they come from a socket or from the HTTP API.
type inlet struct {
	*admission
	from    peer
	actor   runtime.Address
	replies link.Replies
}

func (a *admission) open(from peer, replies link.Replies) (*inlet, error) {
	spawned := make(chan runtime.Address, 1)
	a.root.Tell(connected{from, replies, spawned})
	select {
	case actor := <-spawned:
		return &inlet{a, from, actor, replies}, nil
	case <-a.stopping:
		return nil, fault.New(fault.BrokerUnavailable, "the broker is stopping; try again")
	}
}

func (i *inlet) take(call *link.Call) {
	if call.Op == link.OpLeave {
		i.actor.Tell(leaving{call.Seq, call.Received})
		return
	}
	entry, err := i.admit(i.from, call)
	if err != nil {
		i.replies.Send(&link.Reply{Seq: call.Seq, Error: fault.From(err, fault.InvalidArgument)})
		return
	}
	i.actor.Tell(entry)
}

func (i *inlet) hangUp() { i.actor.Tell(hungUp{}) }

// receive reads one call.
// An owner's connections read large ones one at a time, since no limit counts a call until it is read.
func receive(conn *link.BrokerConn, reading *sync.Mutex) (*link.Call, error) {
	const large = 32 << 10
	conn.AwaitRoom()
	if size, err := conn.NextSize(); err == nil && size > large {
		reading.Lock()
		defer reading.Unlock()
		// A peer that stops halfway must not keep its turn.
		defer time.AfterFunc(largeCallTimeout, conn.Close).Stop()
	}
	return conn.Receive()
}

func (a *admission) admit(from peer, call *link.Call) (admitted, error) {
	if err := call.Validate(from.isControl()); err != nil {
		return admitted{}, err
	}
	entry, session := admitted{call: call, pool: a.quota.calls}, call.AgentSession()
	texts := []string{call.Label, call.Branch, call.DeniedBy, session.Agent, session.ID, session.Project}
	if call.Question != nil {
		entry.pool, entry.bytes, texts = a.quota.waits, call.Question.Size(), append(texts, call.Question.Texts()...)
	}
	if call.Op == link.OpWatch {
		entry.pool = a.quota.waits
	}
	if call.ToolCall != nil {
		entry.bytes += call.ToolCall.Size()
	}
	if slices.ContainsFunc(texts, a.tokens.areIn) {
		return admitted{}, fault.New(fault.InvalidArgument,
			"the text contains the broker's bot token; leave it out, it is a secret")
	}
	if err := entry.pool.take(from.owner, entry.bytes); err != nil {
		return admitted{}, err
	}
	switch call.Op {
	case link.OpAsk:
		entry.ask = a.assess(from, call)
	case link.OpRules:
		entry.answer = &link.Reply{Rules: a.savedRules(call.RulesVersion)}
	case link.OpTicket:
		entry.answer = &link.Reply{Ticket: from.secret.TicketFor(call.Key)}
	case link.OpTokens:
		entry.answer = &link.Reply{TokenDigests: a.owners.tokenDigests(from)}
	case link.OpReport:
		call.Activity.Remote = true // whatever it says, its project is no folder of this machine
		a.report(from, *call.Activity)
		entry.answer = &link.Reply{}
	}
	return entry, nil
}

// savedRules reads the file now, so that an asker elsewhere obeys a rule that was saved a moment ago.
func (a *admission) savedRules(knownVersion string) (saved link.SavedRules) {
	rules, err := a.rules.Current()
	if err != nil {
		saved.Error = err.Error()
	}
	if knownVersion == "" || knownVersion != rules.Version() {
		saved.Text = rules.Text()
	}
	return saved
}
