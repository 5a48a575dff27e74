package actors

import (
	"proceed-mcp/state/approval"
	"proceed-mcp/wire/link"
)

// supervisor is the root of the tree.
type supervisor struct {
	*world
	live   []*approval.Request
	ready  chan struct{}
	closed chan<- error

	connections map[address]pid
}

type (
	// connected offers a proven connection, and gets its actor's address back.
	connected struct {
		peer    peer
		conn    *link.BrokerConn
		spawned chan<- address
	}
	disconnected struct{ connection address }
	// ownersChanged asks an actor to check the roster again.
	ownersChanged struct{}
)

func (s *supervisor) receive(self *cell, message any) {
	switch m := message.(type) {
	case started:
		s.start(self)
	case connected:
		connection := newConnection(s.world, self.pid, m.peer, m.conn)
		// A restart closes the socket and keeps the open calls, which the hang-up then releases.
		child := self.spawn(func() receiver { return connection }, func(_ any, restart func()) { restart() })
		s.connections[child] = child
		m.spawned <- child
	case disconnected:
		s.connections[m.connection].stop()
		delete(s.connections, m.connection)
	case ownersChanged:
		for connection := range s.connections {
			connection.tell(m)
		}
	}
}

func (s *supervisor) start(self *cell) {
	s.connections = map[address]pid{}
	s.journal = self.spawn(func() receiver { return &journalWriter{world: s.world, closed: s.closed} }, fatal)
	s.requests = self.spawn(func() receiver { return newRequests(s.world) }, fatal)
	// Sent as mail, because a request may use s.requests only once that is set.
	s.requests.tell(restored(s.live))
	s.live = nil
	s.telegram = self.spawn(func() receiver { return newTelegramChannel(s.world) }, fatal)
	if s.Keyboard != nil {
		keys := &keyboard{input: s.Keyboard}
		self.spawn(func() receiver { return newTerminal(s.world, keys) }, s.restartSoon("the terminal"))
	}
	close(s.ready)
}
