package broker

import (
	"proceed-mcp/actors/channel"
	"proceed-mcp/actors/runtime"
	"proceed-mcp/wire/link"
	"proceed-mcp/wire/workspace"
)

// supervisor is the root of the tree. It hands each child what that child uses.
type supervisor struct {
	options Options
	owners  *owners
	quota   *quota
	rules   *workspace.RulesReader
	fail    func(error)
	closed  chan<- error
	ready   chan<- treeAddresses

	treeAddresses
	connections    map[runtime.Address]runtime.PID
	lastConnection uint64
}

type treeAddresses struct{ journal, router runtime.Address }

type (
	// connected offers a proven connection, and gets its actor's address back.
	connected struct {
		peer    peer
		conn    link.Replies
		spawned chan<- runtime.Address
	}
	disconnected struct{ connection runtime.Address }
	// ownersChanged asks an actor to check the owners again.
	ownersChanged struct{}
	// waitingNote is what waiting calls report as their progress from now on.
	waitingNote string
)

func (s *supervisor) Receive(self *runtime.Self, message any) {
	switch m := message.(type) {
	case runtime.Started:
		s.start(self)
	case connected:
		s.lastConnection++
		connection := &connection{
			treeAddresses: s.treeAddresses, parent: self.PID, owners: s.owners,
			number: s.lastConnection, peer: m.peer, conn: m.conn, open: map[uint64]openCall{},
		}
		// A restart closes the socket and keeps the open calls, which the hang-up then releases.
		child := self.Spawn(func() runtime.Actor { return connection }, func(_ any, restart func()) { restart() })
		s.connections[child] = child
		m.spawned <- child
	case disconnected:
		s.connections[m.connection].Stop()
		delete(s.connections, m.connection)
	case ownersChanged, waitingNote:
		for connection := range s.connections {
			connection.Tell(m)
		}
	case runtime.Stopped:
	default:
		panic(runtime.Unknown(message))
	}
}

func (s *supervisor) start(self *runtime.Self) {
	options := s.options
	s.options = Options{} // what was recovered must not stay in memory
	s.connections = map[runtime.Address]runtime.PID{}
	writer := &journalWriter{ledger: options.Ledger, intact: options.Intact, fail: s.fail, closed: s.closed}
	s.journal = self.Spawn(func() runtime.Actor { return writer }, runtime.Fatal)
	requests := &requestEnv{
		treeAddresses: s.treeAddresses, clock: options.Clock, ledger: options.Ledger, owners: s.owners, quota: s.quota,
		rules: s.rules, lookUp: lookUpIn(options.Channels), lastNumberAtStart: options.Recovered.LastNumber,
		restorer: &restorer{stateDir: options.Home.Dir},
	}
	requests.lastNumber.Store(requests.lastNumberAtStart)
	router := newRouter(&options, self.PID, requests)
	s.router = self.Spawn(func() runtime.Actor { return router }, runtime.Fatal)

	env, tokens := channel.Env{Broker: s.router, Clock: options.Clock, Log: options.Log}, tokensOf(options.Channels)
	for _, spec := range options.Channels {
		if spec.New != nil {
			onPanic := runtime.RestartSoon("the "+spec.Name+" channel", env.Clock, env.Log, tokens.scrub)
			self.Spawn(func() runtime.Actor { return spec.New(env) }, onPanic)
		}
	}
	s.ready <- s.treeAddresses
}
