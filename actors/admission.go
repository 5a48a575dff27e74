package actors

import (
	"slices"
	"sync"
	"time"

	"proceed-mcp/state/fault"
	"proceed-mcp/wire/link"
)

const largeCallTimeout = time.Minute

// admitted is a call that holds its place in the quota until it ends.
type admitted struct {
	call  *link.Call
	pool  *pool
	bytes int
}

// hungUp is a connection's last message.
type hungUp struct{}

// serve reads a proven connection. Calls are admitted here, before they reach a mailbox.
func (b *Broker) serve(from peer, conn *link.BrokerConn) {
	// The control credential is not counted, so that status works on a full broker.
	if !from.isControl() {
		if err := b.quota.connections.take(from.owner, 0); err != nil {
			link.Refuse(conn, err)
			return
		}
		defer b.quota.connections.give(from.owner, 0)
	}
	defer conn.Close()
	spawned := make(chan address, 1)
	b.root.tell(connected{from, conn, spawned})
	var actor address
	select {
	case actor = <-spawned:
	case <-b.stopping:
		return
	}
	defer actor.tell(hungUp{})
	link.Greet(conn)
	reading := b.quota.reading(from.owner)
	for {
		call, err := receive(conn, reading)
		if err != nil {
			return
		}
		if call.Op == link.OpLeave {
			actor.tell(leaving{call.Seq, call.Received})
		} else if entry, err := b.admit(from, call); err != nil {
			conn.Send(&link.Reply{Seq: call.Seq, Error: fault.From(err, fault.InvalidArgument)})
		} else {
			actor.tell(entry)
		}
	}
}

// receive makes an owner's connections take turns at large messages, which no pool counts until they are read.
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

func (w *world) admit(from peer, call *link.Call) (admitted, error) {
	if err := call.Validate(from.isControl()); err != nil {
		return admitted{}, err
	}
	entry := admitted{call: call, pool: w.quota.calls}
	if call.Question != nil {
		entry.pool, entry.bytes = w.quota.waits, call.Question.Size()
	}
	if w.leaksToken(call) {
		return admitted{}, fault.New(fault.InvalidArgument, "the text contains the broker's bot token; leave it out, it is a secret")
	}
	if err := entry.pool.take(from.owner, entry.bytes); err != nil {
		return admitted{}, err
	}
	return entry, nil
}

func (w *world) leaksToken(call *link.Call) bool {
	texts := []string{call.Label}
	if call.Question != nil {
		texts = append(call.Question.Texts(), call.Label, call.Question.Grant.Scope)
	}
	return slices.ContainsFunc(texts, w.holdsToken)
}

const tokenInResponse = "That text contains the bot's token, so it was not passed on. Answer again without it."

// holdsToken keeps the token out of the journal, where a mask on the card would not.
func (w *world) holdsToken(text string) bool { return w.Bot != nil && w.Bot.Leaks(text) }
