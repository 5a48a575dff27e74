package approval

import (
	"cmp"
	"slices"
	"strings"
)

// Audience is who can be asked, and the health of each channel. It is replaced, never changed.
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
	// Starts is 0 until the channel takes sends, and one more each time that it has lost its queue.
	Starts int
	// Trouble is what is wrong with the channel as a whole, if anything.
	Trouble Trouble
	// Blocked lists the accounts that will take no message, and BlockedTrouble says what that means.
	Blocked        []string
	BlockedTrouble Trouble
}

// Channel finds a channel by its name. One that this broker lacks has lasting trouble.
func (a *Audience) Channel(name string) *Channel {
	for i := range a.Channels {
		if a.Channels[i].Name == name {
			return &a.Channels[i]
		}
	}
	return &Channel{
		Name: name, Title: name,
		Trouble: Trouble{Cause: "the broker runs without " + name, Fix: "run proceed-mcp setup", Lasting: true},
	}
}

// Recipient is an account's chat with the bot that speaks on its channel now.
func (a *Audience) Recipient(channel, account string) Recipient {
	return Recipient{Channel: channel, Bot: a.Channel(channel).Bot, Account: account}
}

// RecipientsOf lists all the ways to reach one person.
func (a *Audience) RecipientsOf(person string) (recipients []Recipient) {
	for _, account := range a.People.Accounts(person) {
		recipients = append(recipients, a.Recipient(account.Channel, account.ID))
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
		recipients = append(recipients, a.recipientsFor(r.Quorum, person)...)
	}
	return slices.Compact(recipients) // those in a channel share it
}

// recipientsFor lists the ways to reach one of a question's people.
func (a *Audience) recipientsFor(q Quorum, person string) (recipients []Recipient) {
	if q.Seating == nil {
		return a.RecipientsOf(person)
	}
	for _, seat := range q.Seating.Seats {
		if seat.Person == person {
			recipients = append(recipients, a.Recipient(q.Seating.Chat, cmp.Or(q.Seating.Room, seat.Account)))
		}
	}
	return recipients
}

// Reaches reports whether a recipient is among the request's, whichever bot speaks there now.
func (a *Audience) Reaches(r *Request, to Recipient) bool {
	return slices.Contains(a.Recipients(r), a.Recipient(to.Channel, to.Account))
}

// Voter names who answers a question through an account, or is empty for somebody who is not asked.
func (a *Audience) Voter(q Quorum, from Recipient) string {
	person := a.Person(from)
	if q.Seating != nil {
		person = q.Seating.Holder(from.Channel, from.Account)
	}
	if !a.People.Asks(q, person) {
		return ""
	}
	return person
}

// Person names who acts through a recipient, or is empty for a stranger.
func (a *Audience) Person(from Recipient) string {
	if a.Channel(from.Channel).Console {
		return a.People.First()
	}
	return a.People.Holder(from.Channel, from.Account)
}

// Describe names accounts of one chat with their holders, such as "ana, account U024BE7LH".
func (p People) Describe(channel string, accounts ...string) string {
	names := make([]string, len(accounts))
	for i, account := range accounts {
		names[i] = p.Holder(channel, account) + ", account " + account
	}
	return strings.Join(names, "; ")
}

// Sends are the messages to send or edit, so that the chats show a request as it stands.
type Sends struct {
	// Show lists those who do not have the question.
	// A console keeps no posts, so it is listed while the question is open.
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
		if r.Pending() && a.Channel(to.Channel).Starts > 0 && !r.PostedTo(to) && r.refusalIndex(to) < 0 {
			owed.Show = append(owed.Show, to)
		}
	}
	for _, post := range r.Posts {
		switch current := slices.Contains(recipients, post.Recipient); {
		case post.Closed || a.Channel(post.Channel).Starts == 0 || r.ReplyOnItsWay():
		case !current && !r.Pending():
			owed.Forget = append(owed.Forget, post)
		case current && (!r.Pending() || post.Revision != r.Revision):
			owed.Update = append(owed.Update, post)
		}
	}
	return owed
}
