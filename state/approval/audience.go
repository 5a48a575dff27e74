package approval

import (
	"slices"

	"proceed-mcp/state/fault"
)

// Audience is who can be asked, and how each channel fares. A change makes a new one.
type Audience struct {
	People   People
	Channels []Channel
}

// Channel is one way to reach people, as requests see it.
type Channel struct {
	// Name is what results and the journal call the channel. Title is for a sentence.
	Name, Title string
	// Console marks a channel that stands for the first person without pairing, and keeps no posts.
	Console bool
	// Bot is the id of the bot that speaks on a chat.
	Bot string
	// Run is 0 until the channel takes sends, and one more each time that it has lost its queue.
	Run int
	// Trouble is what is wrong with the channel as a whole, if anything.
	Trouble Trouble
	// Blocked lists the accounts that will take no message, and BlockedTrouble says what that means.
	Blocked        []string
	BlockedTrouble Trouble
}

// Trouble is a cause, and what a person can do about it if anything. The zero value is none.
type Trouble struct {
	Cause, Fix string
	// Lasting marks what waiting will not mend.
	Lasting bool
}

// Advice is the cause and its fix in one line.
func (t Trouble) Advice() string {
	if t.Fix == "" {
		return t.Cause
	}
	return t.Cause + "; " + t.Fix
}

// Channel finds a channel by its name. One that this broker lacks has lasting trouble.
func (a *Audience) Channel(name string) *Channel {
	for i := range a.Channels {
		if a.Channels[i].Name == name {
			return &a.Channels[i]
		}
	}
	return &Channel{Name: name, Title: name, Trouble: Trouble{Cause: "the broker runs without " + name, Fix: "run proceed-mcp setup", Lasting: true}}
}

// RecipientsOf lists all the ways to reach one person.
func (a *Audience) RecipientsOf(person string) (recipients []Recipient) {
	for _, account := range a.People.Accounts(person) {
		recipients = append(recipients, Recipient{Channel: account.Channel, Bot: a.Channel(account.Channel).Bot, Account: account.ID})
	}
	for _, channel := range a.Channels {
		if channel.Console && person == a.People.First() {
			recipients = append(recipients, Recipient{Channel: channel.Name})
		}
	}
	return recipients
}

// Recipients lists all the ways to reach the people whom a request asks.
func (a *Audience) Recipients(r *Request) (recipients []Recipient) {
	for _, person := range a.People.Asked(r.Quorum) {
		recipients = append(recipients, a.RecipientsOf(person)...)
	}
	return recipients
}

// Person names who acts through a recipient, or is empty for a stranger.
func (a *Audience) Person(from Recipient) string {
	if a.Channel(from.Channel).Console {
		return a.People.First()
	}
	return a.People.Holder(from.Channel, from.Account)
}

// Sends is the work that a request's state calls for.
type Sends struct {
	// Show lists those who do not have the question. A console keeps no posts, so it is listed for as long as that is open.
	Show []Recipient
	// Update lists the posts that are behind.
	Update []Post
	// Forget lists the posts that must not be edited: another bot sent them, or their reader is no longer asked.
	Forget []Post
}

// Owed says which sends a request is owed, on the channels that take sends now.
func (a *Audience) Owed(r *Request) (owed Sends) {
	recipients := a.Recipients(r)
	for _, to := range recipients {
		if r.Pending() && a.Channel(to.Channel).Run > 0 && !r.PostedTo(to) && r.refusalIndex(to) < 0 {
			owed.Show = append(owed.Show, to)
		}
	}
	for _, post := range r.Posts {
		switch current := slices.Contains(recipients, post.Recipient); {
		case post.Closed || a.Channel(post.Channel).Run == 0 || r.ReplyOnItsWay():
		case !current && !r.Pending():
			owed.Forget = append(owed.Forget, post)
		case current && (!r.Pending() || post.Revision != r.Revision):
			owed.Update = append(owed.Update, post)
		}
	}
	return owed
}

// Unattended is the refusal for a broker that nobody answers, or nil.
func (a *Audience) Unattended() *fault.Error {
	if len(a.People) > 0 || slices.ContainsFunc(a.Channels, func(channel Channel) bool { return channel.Console }) {
		return nil
	}
	return fault.New(fault.NotPaired, "nobody is paired with the broker, so no question can be shown; "+
		"the person who approves needs to run proceed-mcp pair, or proceed-mcp serve --terminal (an agent must ask them, not pair it)")
}

// Obstacle is why a pending request cannot get enough answers however long it waits, or nil.
func (a *Audience) Obstacle(r *Request) *fault.Error {
	if err := a.Unattended(); err != nil {
		return err
	}
	trouble := a.shortfall(r, func(t Trouble) bool { return t.Lasting })
	if trouble == (Trouble{}) {
		return nil
	}
	return fault.New(fault.NotDelivered, "the question cannot reach the person: %s; the person who approves needs to %s (an agent must ask them), and then the call can be repeated", trouble.Cause, trouble.Fix)
}

// Hindrance is any trouble, passing or lasting, that keeps a request from enough of its people.
func (a *Audience) Hindrance(r *Request) Trouble {
	return a.shortfall(r, func(t Trouble) bool { return t != Trouble{} })
}

// shortfall returns the first trouble that counts, if such trouble leaves too few people to decide the request.
func (a *Audience) shortfall(r *Request, counts func(Trouble) bool) (first Trouble) {
	reached := 0
	for _, person := range a.People.Asked(r.Quorum) {
		reachable := func(to Recipient) bool {
			trouble := a.trouble(r, to)
			if counts(trouble) && first == (Trouble{}) {
				first = trouble
			}
			return !counts(trouble)
		}
		if r.HasApproved(person) || slices.ContainsFunc(a.RecipientsOf(person), reachable) {
			reached++
		}
	}
	if reached >= r.Quorum.Needed() {
		return Trouble{}
	}
	return first
}

// trouble is what stands between a request and one recipient.
func (a *Audience) trouble(r *Request, to Recipient) Trouble {
	channel, refusal, posted := a.Channel(to.Channel), r.refusalIndex(to), r.PostedTo(to)
	switch {
	case channel.Trouble.Lasting:
		return channel.Trouble
	// Word of an unblocking can be missed, so a question that is about to be sent goes by its own send.
	case slices.Contains(channel.Blocked, to.Account) && (posted || refusal >= 0):
		return channel.BlockedTrouble
	case refusal >= 0:
		return Trouble{
			Cause: channel.Title + " refused it (" + r.Refusals[refusal].Reason + ")",
			Fix:   "put right what that names, and run proceed-mcp retry " + r.ID.String(), Lasting: true,
		}
	case posted:
		return Trouble{}
	default:
		return channel.Trouble
	}
}
