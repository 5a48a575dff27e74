package channel

import (
	"proceed-mcp/actors/runtime"
	"proceed-mcp/wire/chat"
	"proceed-mcp/wire/link"
)

// Service is all that plugs a chat service in.
type Service struct {
	chat.Service
	// Open makes the channel for one value of each token, without calling the service. apiURL may be empty.
	Open func(tokens []string, apiURL string) (Spec, error)
}

// WithoutTokens describes the service to a broker that cannot use it.
func (s Service) WithoutTokens() Spec {
	return Spec{Name: s.Name, Title: s.Title, Describe: s.Describe}
}

// Chat is one bot on a chat service, as far as one differs from another.
type Chat struct {
	chat.Service
	Client chat.Client
	// Bot is the bot's id, if the token tells it. Otherwise the listener must report it before anything is sent.
	Bot string
	// Listen makes the actor that gets the service's events, again after each panic.
	Listen func(ListenerEnv) runtime.Actor
}

// ListenerEnv is what a listener is handed. It sends Listening and CaughtUp to Chat, and Batch to Inbox.
// One that reports the bot's id sends its batches to Chat too, so that none reaches the broker before that id.
type ListenerEnv struct {
	Env
	Chat, Inbox runtime.Address
}

// Listening says how a listener fares.
type Listening struct {
	State link.ChannelState
	// Lasting is as in Health.
	Lasting bool
	Backlog Backlog
	// Bot and BotName are empty until the service has told them.
	Bot, BotName string
}

// Spec describes the chat to the broker.
func (c Chat) Spec() Spec {
	spec := Spec{Name: c.Name, Title: c.Title, Describe: c.Describe, Scrub: c.Client.Scrub, New: c.newActor}
	if directory, ok := c.Client.(chat.Directory); ok {
		spec.LookUp = directory.LookUp
	}
	return spec
}

func (c Chat) newActor(env Env) runtime.Actor {
	listening := Listening{State: link.ChannelConnecting, Backlog: BacklogComing}
	return &chatActor{Chat: c, env: env, listening: listening, sending: link.ChannelOK}
}

// chatActor supervises the chat's outbox, inbox and listener, and sums up how they fare.
type chatActor struct {
	Chat
	env           Env
	outbox, inbox runtime.PID
	// outboxRuns is set by the outbox's first start, and announced once the broker has been told of its latest.
	outboxRuns, announced bool

	listening Listening
	sending   link.ChannelState
	told      Health
}

func (c *chatActor) Receive(self *runtime.Self, message any) {
	switch m := message.(type) {
	case runtime.Started:
		c.startQueues(self)
	case outboxStarted:
		c.announced, c.sending = false, link.ChannelOK
		c.announce()
		// The listener starts last, or what the broker has to say of its first news would be lost.
		if !c.outboxRuns {
			env := ListenerEnv{Env: c.env, Chat: self.PID, Inbox: c.inbox}
			self.Spawn(func() runtime.Actor { return c.Listen(env) }, c.restartSoon("the listener"))
		}
		c.outboxRuns = true
	case Listening:
		if m.State != c.listening.State {
			c.outbox.Tell(listenerState{m.State})
		}
		c.listening = m
		if m.Bot != "" && m.Bot != c.Bot {
			c.Bot, c.announced = m.Bot, false
		}
		c.announce()
	case CaughtUp:
		c.env.Broker.Tell(m)
	case Batch:
		c.inbox.Tell(m)
	case sendingState:
		c.sending = m.state
	case runtime.Stopped:
		return
	default:
		panic(runtime.Unknown(message))
	}
	if health := c.health(); health != c.told {
		c.told = health
		c.inbox.Tell(health) // behind the events that the listener has handed over
	}
}

func (c *chatActor) startQueues(self *runtime.Self) {
	env, client, name := c.env, c.Client, c.Name
	outbox := self.Spawn(func() runtime.Actor { return newOutbox(env, self.PID, client) }, c.restartSoon("the outbox"))
	c.outbox = outbox
	c.inbox = self.Spawn(func() runtime.Actor { return newInbox(env, name, outbox) }, runtime.Fatal)
}

func (c *chatActor) restartSoon(name string) runtime.Policy {
	return runtime.RestartSoon(name, c.env.Clock, c.env.Log, c.Client.Scrub)
}

func (c *chatActor) announce() {
	if !c.announced && c.Bot != "" {
		c.announced = true
		c.env.Broker.Tell(Ready{Channel: c.Name, Address: c.outbox, Bot: c.Bot})
	}
}

// health is the worse of the two sides.
func (c *chatActor) health() Health {
	health := Health{Channel: c.Name, State: c.listening.State, BotName: c.listening.BotName}
	health.Lasting, health.Backlog = c.listening.Lasting, c.listening.Backlog
	switch {
	case c.sending == link.ChannelTokenRejected:
		health.State, health.Lasting = c.sending, true
	case c.sending != link.ChannelOK && (health.State == link.ChannelOK || health.State == link.ChannelConnecting):
		health.State = c.sending
	}
	return health
}
