package broker

import (
	"slices"

	"proceed-mcp/actors/channel"
	"proceed-mcp/wire/link"
)

// channel is nil for one that this broker lacks.
func (r *router) channel(name string) *channelStatus {
	if i := slices.IndexFunc(r.channels, func(c *channelStatus) bool { return c.spec.Name == name }); i >= 0 {
		return r.channels[i]
	}
	return nil
}

func (r *router) noteChannel(message any) {
	switch m := message.(type) {
	case channel.Ready:
		status := r.channel(m.Channel)
		status.ready = m
		status.starts++
		r.updateDirectory()
	case channel.Health:
		r.noteHealth(m)
	case channel.Blocked:
		r.noteBlocked(m.Channel, m.Account, m.Is)
	case channel.Posted:
		if !m.Edited {
			r.noteBlocked(m.Post.Channel, m.Post.Account, false)
		}
		r.tell(m.Request, m)
	case channel.Refused:
		if !m.Passing {
			r.log.Warn(r.channel(m.To.Channel).spec.Title+" refused a question", "request", m.Request, "cause", m.Reason)
			r.noteBlocked(m.To.Channel, m.To.Account, m.Blocked)
		}
		r.tell(m.Request, m)
	}
}

func (r *router) noteHealth(health channel.Health) {
	status := r.channel(health.Channel)
	was := status.state()
	status.health = health
	r.logChange(status, was)
	r.updateDirectory()
	if health.BotName != "" && r.onConnected != nil {
		r.self.Go(r.onConnected)
		r.onConnected = nil
	}
}

func (r *router) noteBlocked(name, account string, blocked bool) {
	status := r.channel(name)
	if slices.Contains(status.blocked, account) == blocked || r.team.People.Holder(name, account) == "" {
		return
	}
	was := status.state()
	if status.blocked = slices.DeleteFunc(slices.Clone(status.blocked), func(other string) bool { return other == account }); blocked {
		status.blocked = append(status.blocked, account)
	}
	r.logChange(status, was)
	r.updateDirectory()
}

func (r *router) logChange(status *channelStatus, was link.ChannelState) {
	switch state := status.state(); {
	case state == was || state == link.ChannelConnecting:
	case state != link.ChannelOK:
		r.log.Warn(status.spec.Describe(state).Advice())
	case status.health.BotName != "":
		r.log.Info(status.spec.Describe(state).Advice(), "bot", "@"+status.health.BotName)
	}
}

// updateDirectory makes a new directory. Requests get it with their next mail, and at once only if it gives them work.
func (r *router) updateDirectory() {
	last := r.directory
	if r.directory = newDirectory(r.team.People, r.channels); r.directory.changesWork(last) {
		r.wakeAll()
	}
	if r.directory.note != last.note {
		r.out.tellLater(r.parent, waitingNote(r.directory.note))
	}
}
