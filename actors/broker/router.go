package broker

import (
	"log/slog"

	"proceed-mcp/actors/channel"
	"proceed-mcp/actors/runtime"
	"proceed-mcp/state/approval"
	"proceed-mcp/state/ledger"
	"proceed-mcp/wire/link"
	"proceed-mcp/wire/workspace"
)

// router passes on all mail for requests. It spawns an actor for any id that gets mail, so each request, pending or
// long finished, has one writer. It is itself the one writer of what concerns them all: the team, grants and presence.
// Like a request, it tells the world outside only by way of the journal.
type router struct {
	*requestEnv
	parent      runtime.Address
	log         *slog.Logger
	rules       *workspace.RulesReader
	tokens      chatTokens
	onConnected func()
	about       link.Health
	recovered   ledger.Recovered

	routes    map[approval.ID]*route
	pending   map[approval.ID]*pendingRequest
	channels  []*channelStatus
	directory *directory
	team      approval.Team
	grants    approval.Grants
	approvals earlierApprovals
	desks     desks
	sessions  sessions
	// Strangers may try codes, and get hints, only so often.
	tries, hints rateLimit
	rulesMistake string
	sweeper      runtime.Alarm

	// These belong to the current message.
	self *runtime.Self
	now  approval.Instant
	out  commit
}

type route struct {
	actor runtime.PID
	sent  uint64
}

type (
	toRequest struct {
		id      approval.ID
		message any
	}
	// idle asks to stop a request's actor, if it has handled all the mail that was sent to it.
	idle struct {
		id      approval.ID
		actor   runtime.PID
		handled uint64
	}
	logLine struct {
		text       string
		attributes []any
	}
	sweep struct{}
)

func newRouter(options *Options, parent, journal runtime.Address, owners *owners, quota *quota, rules *workspace.RulesReader) *router {
	r := &router{
		requestEnv: &requestEnv{treeAddresses: treeAddresses{journal: journal}, clock: options.Clock, ledger: options.Ledger, owners: owners, quota: quota},
		parent:     parent, log: options.Log, rules: rules, tokens: tokensOf(options.Channels), onConnected: options.OnConnected,
		about:     link.Health{Version: options.Version, Port: options.Home.Port, StartedAt: runtime.Now(options.Clock)},
		recovered: options.Recovered, team: options.Recovered.Team,
		routes: map[approval.ID]*route{}, pending: map[approval.ID]*pendingRequest{},
		approvals: earlierApprovals{}, desks: newDesks(), sessions: sessions{},
	}
	r.lastNumberAtStart = options.Recovered.LastNumber
	r.lastNumber.Store(r.lastNumberAtStart)
	for _, spec := range options.Channels {
		r.channels = append(r.channels, newChannelStatus(spec))
	}
	r.directory = newDirectory(r.team.People, r.channels)
	return r
}

func (r *router) Receive(self *runtime.Self, message any) {
	r.self, r.now = self, runtime.Now(r.clock)
	switch m := message.(type) {
	case runtime.Started:
		r.restore()
	case toRequest:
		r.pass(m)
	case opened:
		r.noteOpened(m.request, m.rules)
	case stillPending:
		r.notePending(m.request, m.facts)
	case ended:
		r.noteEnded(m)
	case replyLost:
		r.sessions.noteReplyLost(m.turn)
	case idle:
		// The route goes before the actor, so later mail starts a new one and none is lost.
		if route := r.routes[m.id]; route != nil && route.actor == m.actor && route.sent == m.handled {
			delete(r.routes, m.id)
			m.actor.Stop()
		}
	case channel.Ready, channel.Health, channel.Posted, channel.Refused, channel.Blocked:
		r.noteChannel(m)
	case channel.CaughtUp:
		r.noteCaughtUp(m)
	case channel.Answered:
		r.passAnswer(m)
	case channel.Command:
		r.takeCommand(m)
	case controlCall:
		r.control(m)
	case reported:
		r.noteActivity(m)
	case deskDue:
		r.moveDeskRequests(max(r.now, m.at))
	case grantAdded:
		r.useGrantsOnAll(m.rules)
	case logLine:
		r.log.Info(m.text, m.attributes...)
	case rulesChecked:
		r.noteRules(m.mistake)
	case ownersChanged:
		r.dropRemovedOwners()
	case sweep:
		r.sweep()
	case runtime.Stopped:
		r.sweeper.Clear()
		r.desks.alarm.Clear()
	default:
		panic(runtime.Unknown(message))
	}
	r.out.sendTo(r.journal)
}

func (r *router) restore() {
	r.router = r.self.PID
	for _, grant := range r.recovered.Grants {
		r.grants.Add(grant)
	}
	for _, latest := range r.recovered.CaughtUp {
		if status := r.channel(latest.Channel); status != nil {
			status.gap.last = latest.At
		}
	}
	for _, state := range r.recovered.Live {
		if state.Pending() {
			r.pending[state.ID] = &pendingRequest{Request: new(*state)}
			if len(state.Posts) > 0 {
				r.pending[state.ID].shownAt = state.CreatedAt
			}
		}
		r.spawn(state.ID, state)
	}
	r.recovered = ledger.Recovered{}
	r.adoptConsoleGrants()
	r.dropRemovedOwners()
	r.sweeper.Set(r.clock, runtime.SweepInterval, r.router, sweep{})
}

// pass sends mail on to its request. It adds to an ask what only the router knows.
func (r *router) pass(mail toRequest) {
	if call, isCall := mail.message.(ownerCall); isCall && call.Op == link.OpAsk {
		mail.message = r.withPlan(mail.id, call)
	} else if isCall && call.AtDesk {
		r.noteTyping(call.peer)
	}
	r.tell(mail.id, mail.message)
}

func (r *router) tell(id approval.ID, message any) {
	route := r.routes[id]
	if route == nil {
		route = r.spawn(id, nil)
	}
	route.sent++
	route.actor.Tell(envelope{r.directory, message})
}

func (r *router) spawn(id approval.ID, state *approval.Request) *route {
	actor := &request{requestEnv: r.requestEnv, id: id, state: state, waiters: map[caller]struct{}{}}
	r.routes[id] = &route{actor: r.self.Spawn(func() runtime.Actor { return actor }, runtime.Fatal)}
	return r.routes[id]
}

func (r *router) wakeAll() {
	for id := range r.routes {
		r.tell(id, recheck{})
	}
}

// logAfterWrite keeps the log from reporting a change that a crash could still undo.
func (r *router) logAfterWrite(text string, attributes ...any) {
	r.out.tellLater(r.router, logLine{text, attributes})
}

func (r *router) dropRemovedOwners() {
	r.endLapsedGrants()
	r.quota.handles.dropRemoved(r.owners)
	r.sessions.dropRemoved(r.owners)
	r.wakeAll()
}

func (r *router) sweep() {
	for id, request := range r.pending {
		if r.now >= request.ExpiresAt {
			r.tell(id, recheck{})
		}
	}
	r.endLapsedGrants()
	r.approvals.dropLapsed(r.now)
	r.sessions.dropSilent(r.now)
	r.moveDeskRequests(r.now)
	r.journal.Tell(checkIntact{})
	r.checkRules()
	r.sweeper.Set(r.clock, runtime.SweepInterval, r.router, sweep{})
}
