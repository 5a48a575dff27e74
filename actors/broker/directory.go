package broker

import (
	"reflect"
	"slices"

	"proceed-mcp/actors/channel"
	"proceed-mcp/actors/runtime"
	"proceed-mcp/state/approval"
	"proceed-mcp/wire/card"
	"proceed-mcp/wire/link"
)

// directory is who can be reached, and at which address. It never changes: the router makes a new one.
type directory struct {
	approval.Audience
	addresses map[string]runtime.Address
	// note is what a waiting call reports as its progress.
	note string
}

// channelStatus is the router's knowledge of one channel.
type channelStatus struct {
	spec   channel.Spec
	ready  channel.Ready
	health channel.Health
	starts int
	// blocked lists paired accounts only.
	blocked []string
}

func newChannelStatus(spec channel.Spec) *channelStatus {
	status := &channelStatus{spec: spec, health: channel.Health{Channel: spec.Name, State: link.ChannelConnecting}}
	switch {
	case spec.New == nil:
		status.health.State, status.health.Lasting = link.ChannelNoToken, true
	case spec.Console:
		status.health.State = link.ChannelOK
	default:
		status.health.Backlog = channel.BacklogComing
	}
	return status
}

// state counts a block as the channel's state, unless something worse is.
func (c *channelStatus) state() link.ChannelState {
	if len(c.blocked) > 0 && !c.health.Lasting && c.health.Backlog == channel.NoBacklog {
		return link.ChannelBlocked
	}
	return c.health.State
}

// describe says what its state means.
func (c *channelStatus) describe(people approval.People) approval.Trouble {
	trouble := c.spec.Describe(c.state())
	if c.state() == link.ChannelBlocked {
		return trouble.About(people.Describe(c.spec.Name, c.blocked...))
	}
	return trouble
}

// unblock makes a new list, since directories share the last one.
func (c *channelStatus) unblock(matches func(account string) bool) {
	c.blocked = slices.DeleteFunc(slices.Clone(c.blocked), matches)
}

func (c *channelStatus) paired(people approval.People) bool {
	return slices.ContainsFunc(people, func(person approval.Person) bool {
		return slices.ContainsFunc(person.Accounts, func(account approval.Account) bool {
			return account.Channel == c.spec.Name
		})
	})
}

func newDirectory(people approval.People, channels []*channelStatus) *directory {
	const allIsWell = "Waiting for the person to answer."
	d := &directory{
		Audience: approval.Audience{People: people}, addresses: map[string]runtime.Address{}, note: allIsWell,
	}
	for _, c := range channels {
		d.addresses[c.spec.Name] = c.ready.Address
		if c.health.State == link.ChannelEnded {
			continue
		}
		entry := approval.Channel{
			Name: c.spec.Name, Title: c.spec.Title, Console: c.spec.Console, Bot: c.ready.Bot,
			Starts: c.starts, Blocked: c.blocked,
		}
		entry.BlockedTrouble = c.spec.Describe(link.ChannelBlocked)
		entry.BlockedTrouble.Lasting = true
		if state := c.health.State; state != link.ChannelOK && state != link.ChannelConnecting {
			entry.Trouble = c.spec.Describe(state)
			entry.Trouble.Lasting = c.health.Lasting
			if c.paired(people) && d.note == allIsWell {
				d.note = "Waiting for an answer, but " + entry.Trouble.Advice() + "."
			}
		}
		d.Channels = append(d.Channels, entry)
	}
	return d
}

// changesWork reports whether requests may have something to do that they had not under last.
// Trouble that will pass by itself does not count, so that an unsteady chat does not wake every request.
func (d *directory) changesWork(last *directory) bool {
	withoutPassingTrouble := func(audience approval.Audience) approval.Audience {
		audience.Channels = slices.Clone(audience.Channels)
		for i, entry := range audience.Channels {
			if !entry.Trouble.Lasting {
				audience.Channels[i].Trouble = approval.Trouble{}
			}
		}
		return audience
	}
	return !reflect.DeepEqual(withoutPassingTrouble(d.Audience), withoutPassingTrouble(last.Audience))
}

func (d *directory) recipient(from channel.Sender) approval.Recipient {
	return d.Recipient(from.Channel, from.Account)
}

// notify adds a message to a commit, if its channel takes sends.
func (d *directory) notify(out *commit, to approval.Recipient, message card.Message) {
	if d.Channel(to.Channel).Starts > 0 {
		out.tell(d.addresses[to.Channel], channel.Notify{To: to, Message: message})
	}
}
