package broker

import (
	"proceed-mcp/actors/channel"
	"proceed-mcp/actors/runtime"
	"proceed-mcp/state/approval"
	"proceed-mcp/state/ledger"
	"proceed-mcp/wire/api"
	"proceed-mcp/wire/link"
)

// router passes mail: to requests, and to the concerns that all requests share. It is one actor because those concerns
// need one writer. Like a request, it tells the world outside only by way of the journal.
type router struct {
	*concerns
	env       *requestEnv
	routes    routes
	recovered ledger.Recovered
	sweeper   runtime.Alarm

	planner  planner
	commands commands
	control  control
}

// concerns is all the state that the router writes. Each has a file of its own.
type concerns struct {
	*step
	pending  pendingRequests
	channels *channels
	catchUps *catchUps
	events   *events
	held     *heldAnswers
	team     *team
	grants   *grants
	earlier  earlierApprovals
	presence *presence
	sessions *sessions
	rules    *rulesWatch
	outcomes *api.Outcomes
}

type sweep struct{}

func newRouter(options *Options, parent runtime.Address, env *requestEnv) *router {
	recovered := options.Recovered
	s := &step{clock: options.Clock, log: options.Log}
	c := &concerns{
		step: s, pending: newPendingRequests(recovered.Live), earlier: earlierApprovals{}, outcomes: options.outcomes,
	}
	c.channels = newChannels(s, options.Channels, recovered.Team.People)
	c.channels.supervisor, c.channels.onConnected = parent, options.OnConnected
	c.catchUps = newCatchUps(s, c.pending, recovered.CaughtUp)
	c.events = newEvents(s, recovered.Events)
	c.held = newHeldAnswers(s, c.pending, c.channels.all)
	c.team = &team{step: s, Team: recovered.Team, onChange: c.followTeamChange}
	c.grants = newGrants(s, env.owners.has, recovered.Grants)
	c.presence = newPresence(s, recovered.Here)
	c.sessions = newSessions(s, c.pending, recovered.Sessions)
	c.sessions.stateDir, c.sessions.findOwner = options.Home.Dir, env.owners.find
	c.rules = &rulesWatch{step: s, file: env.rules, pending: c.pending}
	about := link.Health{Version: options.Version, Port: options.Home.Port, StartedAt: runtime.Now(options.Clock)}
	return &router{
		concerns: c, env: env, recovered: recovered,
		planner:  planner{c},
		commands: commands{c, steering{c, map[diffKey]bool{}}, tokensOf(options.Channels)},
		control:  control{c, env, about},
	}
}

func (r *router) Receive(self *runtime.Self, message any) {
	r.now = runtime.Now(r.clock)
	switch m := message.(type) {
	case runtime.Started:
		r.restore(self)
	case toRequest:
		r.pass(m)
	case idle:
		r.routes.stopIdle(m)

	case opened:
		r.noteOpened(m)
	case stillPending:
		r.notePending(m)
	case ended:
		r.noteEnded(m)
	case approvalMissed:
		r.earlier.drop(m.request.ID)
		r.sessions.passLateAnswer(m.request)
	case replyToSession:
		r.commands.steering.takeReplyToSession(m)
	case replyLost:
		r.sessions.noteReplyLost(m.turn)

	case channel.Ready:
		r.channels.noteReady(m)
	case channel.Health:
		r.channels.noteHealth(m)
		r.held.noteHealth(m)
		r.held.release(r.commands.passAnswer)
	case channel.Blocked:
		r.channels.noteBlocked(m.Channel, m.Account, m.Is)
	case channel.Posted:
		r.channels.notePosted(m)
	case channel.Refused:
		r.channels.noteRefused(m)
	case channel.CaughtUp:
		r.catchUps.note(m)
	case channel.Answered:
		r.commands.passAnswer(m)
	case channel.Command:
		r.commands.take(m)
	case diffDrawn:
		r.commands.steering.noteDiffDrawn(m)

	case controlCall:
		r.control.serve(m)
	case reported:
		if r.sessions.noteActivity(m) {
			r.presence.noteActivity(m)
		}
	case pickupCall:
		r.sessions.collect(m)
	case ownersChanged:
		r.dropRemovedOwners()

	case deskDue:
		r.presence.moveAll(max(r.now, m.at))
	case rulesChecked:
		r.rules.note(m)
		r.events.noteRules(m)
	case logLine:
		r.log.Info(m.text, m.attributes...)
	case sweep:
		r.sweep()
	case runtime.Stopped:
		r.sweeper.Clear()
		r.presence.alarm.Clear()
	default:
		panic(runtime.Unknown(message))
	}
	r.sessions.save()
	r.out.sendTo(r.env.journal)
	r.routes.deliver(r.step)
}

func (r *router) restore(self *runtime.Self) {
	r.router, r.env.router = self.PID, self.PID
	r.routes = routes{env: r.env, self: self, live: map[approval.ID]*route{}}
	for _, state := range r.recovered.Live {
		r.routes.spawn(state.ID, state, r.presence.stillHolds(state))
		r.sessions.resumeDenial(state)
	}
	r.recovered = ledger.Recovered{}
	r.grants.adoptConsoleGrants()
	r.sessions.restoreDoorbells()
	r.dropRemovedOwners()
	r.events.noteRules(checked(r.env.rules.Current()))
	r.events.started = true
	r.sweeper.Set(r.clock, runtime.SweepInterval, r.router, sweep{})
}

// pass sends mail on to its request. It adds to an ask what only the router knows.
func (r *router) pass(mail toRequest) {
	call, isCall := mail.message.(ownerCall)
	if isCall && !call.peer.isControl() && r.env.owners.has(call.peer.owner) {
		call.peer = r.env.owners.current(call.peer)
		r.events.noteOwner(call.peer.owner.ID, call.peer.Ties) // config.json may have been edited by hand
	}
	switch {
	case isCall && call.Op == link.OpAsk:
		mail.message = r.planner.withPlan(mail.id, call)
	case isCall && call.AtDesk:
		r.presence.noteTyping(call.peer)
	}
	r.tell(mail.id, mail.message)
}

func (r *router) dropRemovedOwners() {
	r.events.noteOwners(r.env.owners.ties())
	r.grants.endLapsed()
	r.env.quota.handles.dropRemoved(r.env.owners)
	r.sessions.sweep()
	r.wakesAll = true
}

func (r *router) sweep() {
	for id, request := range r.pending {
		if r.now >= request.ExpiresAt {
			r.tell(id, recheck{})
		}
	}
	r.held.release(r.commands.passAnswer)
	r.grants.endLapsed()
	r.earlier.dropLapsed(r.now)
	r.sessions.sweep()
	r.presence.moveAll(r.now)
	r.rules.check()
	r.env.journal.Tell(checkIntact{})
	r.sweeper.Set(r.clock, runtime.SweepInterval, r.router, sweep{})
}
