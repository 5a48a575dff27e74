package broker

import (
	"slices"

	"proceed-mcp/actors/channel"
	"proceed-mcp/actors/runtime"
	"proceed-mcp/state/approval"
	"proceed-mcp/wire/link"
)

// channels knows how each channel fares, and makes the directory from that.
type channels struct {
	*step
	all []*channelStatus
	// supervisor passes the directory's note on to the connections.
	supervisor  runtime.Address
	onConnected func()
}

func newChannels(s *step, specs []channel.Spec, people approval.People) *channels {
	c := &channels{step: s}
	for _, spec := range specs {
		c.all = append(c.all, newChannelStatus(spec))
	}
	s.directory = newDirectory(people, c.all)
	return c
}

// named takes the name in a channel's own message.
func (c *channels) named(name string) *channelStatus {
	return c.all[slices.IndexFunc(c.all, func(status *channelStatus) bool { return status.spec.Name == name })]
}

func (c *channels) noteReady(m channel.Ready) {
	status := c.named(m.Channel)
	status.ready = m
	status.starts++
	c.updateDirectory(c.people())
}

func (c *channels) noteHealth(health channel.Health) {
	status := c.named(health.Channel)
	was := status.state()
	status.health = health
	c.logChange(status, was)
	c.updateDirectory(c.people())
	if health.BotName != "" && c.onConnected != nil {
		go c.onConnected()
		c.onConnected = nil
	}
}

func (c *channels) notePosted(m channel.Posted) {
	if !m.Edited {
		c.noteBlocked(m.Post.Channel, m.Post.Account, false)
	}
	c.tell(m.Request, m)
}

func (c *channels) noteRefused(m channel.Refused) {
	if !m.Passing {
		c.log.Warn(c.named(m.To.Channel).spec.Title+" refused a question", "request", m.Request, "cause", m.Reason)
		c.noteBlocked(m.To.Channel, m.To.Account, m.Blocked)
	}
	c.tell(m.Request, m)
}

func (c *channels) noteBlocked(name, account string, blocked bool) {
	status := c.named(name)
	if slices.Contains(status.blocked, account) == blocked || c.people().Holder(name, account) == "" {
		return
	}
	was := status.state()
	status.unblock(func(other string) bool { return other == account })
	if blocked {
		status.blocked = append(status.blocked, account)
	}
	c.logChange(status, was)
	c.updateDirectory(c.people())
}

func (c *channels) setPeople(people approval.People) {
	for _, status := range c.all {
		status.unblock(func(account string) bool { return people.Holder(status.spec.Name, account) == "" })
	}
	c.updateDirectory(people)
}

func (c *channels) logChange(status *channelStatus, was link.ChannelState) {
	switch state := status.state(); {
	case state == was || state == link.ChannelConnecting:
	case state == link.ChannelCatchingUp:
		c.log.Info(status.describe(c.people()).Advice())
	case state != link.ChannelOK:
		c.log.Warn(status.describe(c.people()).Advice())
	case status.health.BotName != "":
		c.log.Info(status.spec.Describe(state).Advice(), "bot", "@"+status.health.BotName)
	}
}

// updateDirectory makes a new one. Requests get it with their next mail, and at once only if it gives them work.
func (c *channels) updateDirectory(people approval.People) {
	last := c.directory
	c.directory = newDirectory(people, c.all)
	if c.directory.changesWork(last) {
		c.wakesAll = true
	}
	if c.directory.note != last.note {
		c.out.tellLater(c.supervisor, waitingNote(c.directory.note))
	}
}

// describe adds the channels to the broker's account of itself.
func (c *channels) describe(health *link.Health) {
	for _, status := range c.all {
		spec, state := status.spec, status.state()
		words := status.describe(c.people())
		health.Terminal = health.Terminal || spec.Console && state != link.ChannelEnded
		health.AddChannel(link.ChannelHealth{
			Name: spec.Name, Title: spec.Title, Console: spec.Console, State: state, Paired: status.paired(c.people()),
			Bot: status.health.BotName, Message: words.Advice(), Cause: words.Cause, Fix: words.Fix,
		})
	}
}
