package broker

import (
	"proceed-mcp/actors/runtime"
	"proceed-mcp/state/approval"
	"proceed-mcp/state/fault"
	"proceed-mcp/wire/link"
)

// caller names one call on one connection.
type caller struct {
	connection runtime.Address
	seq        uint64
}

// addressed returns the arguments that send a reply to the caller.
func (c caller) addressed(reply link.Reply) (runtime.Address, *link.Reply) {
	reply.Seq = c.seq
	return c.connection, &reply
}

func (c caller) reply(reply link.Reply) {
	to, message := c.addressed(reply)
	to.Tell(message)
}

// connection is one client. It knows the client's open calls, so that its end can tell their requests.
type connection struct {
	treeAddresses
	parent runtime.Address
	owners *owners
	number uint64
	peer   peer
	conn   link.Replies
	open   map[uint64]openCall
}

type openCall struct {
	pool  *pool
	bytes int
	// waitsOn is set for an ask, which stays open until its client says what became of the outcome.
	waitsOn *approval.ID
}

type leaving struct {
	seq      uint64
	received bool
}

func (c *connection) Receive(self *runtime.Self, message any) {
	switch m := message.(type) {
	case runtime.Started, ownersChanged:
		c.closeIfRemoved()
	case admitted:
		c.begin(self.PID, m)
	case *link.Reply:
		c.answer(m)
	case waitingNote:
		if len(c.open) > 0 {
			c.conn.Send(&link.Reply{Waiting: string(m)})
		}
	case leaving:
		if c.open[m.seq].waitsOn != nil {
			c.leave(left{caller: caller{self.PID, m.seq}, received: m.received})
		}
	case hungUp:
		for seq := range c.open {
			c.leave(left{caller: caller{self.PID, seq}, hungUp: true})
		}
		c.parent.Tell(disconnected{self.PID})
	case runtime.Stopped:
		c.conn.Close()
	default:
		panic(runtime.Unknown(message))
	}
}

func (c *connection) closeIfRemoved() bool {
	removed := !c.owners.admits(c.peer)
	if removed {
		c.conn.Close()
	}
	return removed
}

func (c *connection) begin(self runtime.PID, entry admitted) {
	call, open := entry.call, openCall{pool: entry.pool, bytes: entry.bytes}
	if _, reused := c.open[call.Seq]; reused {
		entry.pool.give(c.peer.owner, entry.bytes)
		c.conn.Close()
		return
	}
	from, id := caller{self, call.Seq}, call.Request
	if call.Handle != "" {
		id = approval.IDFor(c.peer.owner, call.Handle)
	}
	if call.Op == link.OpAsk || call.Op == link.OpWatch {
		open.waitsOn = &id
	}
	c.open[call.Seq] = open
	switch {
	case call.Op == link.OpCollect:
		c.router.Tell(pickupCall{*call.Pickup, c.peer.owner, from})
	case entry.answer != nil:
		from.reply(*entry.answer)
	case !c.peer.isControl() || call.Op == link.OpAsk:
		mail := ownerCall{Call: call, from: from, connection: c.number, peer: c.peer, ask: entry.ask}
		c.router.Tell(toRequest{id, mail})
	case call.Op == link.OpRetry:
		c.router.Tell(toRequest{call.Request, retry{from: from}})
	case call.Op == link.OpOwnersChanged:
		self.Go(func() { c.reloadOwners(from) })
	default:
		// By way of the journal, so that what is then read from disk is up to date.
		c.journal.Tell(afterWrites(c.router, controlCall{call, from}))
	}
}

func (c *connection) reloadOwners(from caller) {
	if err := c.owners.refresh(); err != nil {
		from.reply(link.Reply{Error: fault.From(err, fault.StorageFailure)})
		return
	}
	c.parent.Tell(ownersChanged{})
	c.router.Tell(ownersChanged{})
	from.reply(link.Reply{})
}

func (c *connection) answer(reply *link.Reply) {
	open, ok := c.open[reply.Seq]
	// A reply can overtake the word that its owner was removed.
	if !ok || c.closeIfRemoved() {
		return
	}
	if open.waitsOn == nil || reply.Error != nil || reply.Here {
		c.release(reply.Seq)
	}
	c.conn.Send(reply)
}

func (c *connection) leave(m left) {
	if id := c.open[m.caller.seq].waitsOn; id != nil {
		c.router.Tell(toRequest{*id, m})
	}
	c.release(m.caller.seq)
}

func (c *connection) release(seq uint64) {
	c.open[seq].pool.give(c.peer.owner, c.open[seq].bytes)
	delete(c.open, seq)
}
