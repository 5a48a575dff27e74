package actors

import (
	"proceed-mcp/state/approval"
	"proceed-mcp/state/fault"
	"proceed-mcp/wire/link"
)

// caller names one call on one connection.
type caller struct {
	connection address
	seq        uint64
}

func (c caller) letter(reply link.Reply) (address, *link.Reply) {
	reply.Seq = c.seq
	return c.connection, &reply
}

func (c caller) reply(reply link.Reply) {
	to, message := c.letter(reply)
	to.tell(message)
}

// connection is one client. It knows the client's open calls, so that its end can tell their requests.
type connection struct {
	*world
	parent address
	peer   peer
	conn   *link.BrokerConn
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

func newConnection(w *world, parent address, from peer, conn *link.BrokerConn) *connection {
	return &connection{world: w, parent: parent, peer: from, conn: conn, open: map[uint64]openCall{}}
}

func (c *connection) receive(self *cell, message any) {
	switch m := message.(type) {
	case started, ownersChanged:
		if !c.peer.isControl() && !c.roster.has(c.peer.owner) {
			c.conn.Close()
		}
	case admitted:
		c.begin(self.pid, m)
	case *link.Reply:
		c.answer(m)
	case leaving:
		if c.open[m.seq].waitsOn != nil {
			c.leave(self.pid, m.seq, m.received)
		}
	case hungUp:
		for seq := range c.open {
			c.leave(self.pid, seq, false)
		}
		c.parent.tell(disconnected{self.pid})
	case stopped:
		c.conn.Close()
	}
}

func (c *connection) begin(self address, entry admitted) {
	call, open := entry.call, openCall{pool: entry.pool, bytes: entry.bytes}
	if _, reused := c.open[call.Seq]; reused {
		entry.pool.give(c.peer.owner, entry.bytes)
		c.conn.Close()
		return
	}
	from := caller{self, call.Seq}
	if c.peer.isControl() {
		c.open[call.Seq] = open
		c.control(from, call)
		return
	}
	id := call.Request
	if call.Handle != "" {
		id = approval.IDFor(c.peer.owner, call.Handle)
	}
	if call.Op == link.OpAsk {
		open.waitsOn = &id
	}
	c.open[call.Seq] = open
	c.requests.tell(toRequest{id, &ownerCall{Call: call, from: from, peer: c.peer}})
}

func (c *connection) control(from caller, call *link.Call) {
	switch call.Op {
	case link.OpPair:
		c.telegram.tell(invite{from})
	case link.OpRetry:
		c.requests.tell(toRequest{call.Request, retry{from}})
	case link.OpOwnersChanged:
		go c.reloadOwners(from)
	default:
		// By way of the journal, so that what is then read from disk is up to date.
		c.journal.tell(&commit{urgent: true, mail: []letter{{c.requests, query{call, from}}}})
	}
}

func (c *connection) reloadOwners(from caller) {
	if err := c.roster.refresh(); err != nil {
		from.reply(link.Reply{Error: fault.From(err, fault.StorageFailure)})
		return
	}
	c.parent.tell(ownersChanged{})
	c.requests.tell(ownersChanged{})
	from.reply(link.Reply{})
}

func (c *connection) answer(reply *link.Reply) {
	open, ok := c.open[reply.Seq]
	if !ok {
		return
	}
	if open.waitsOn == nil || reply.Error != nil || reply.Here {
		c.release(reply.Seq)
	}
	c.conn.Send(reply)
}

func (c *connection) leave(self address, seq uint64, received bool) {
	if id := c.open[seq].waitsOn; id != nil {
		c.requests.tell(toRequest{*id, left{caller{self, seq}, received}})
	}
	c.release(seq)
}

func (c *connection) release(seq uint64) {
	c.open[seq].pool.give(c.peer.owner, c.open[seq].bytes)
	delete(c.open, seq)
}
