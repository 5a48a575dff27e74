package broker

import (
	"cmp"
	"fmt"
	"strings"

	"proceed-mcp/actors/channel"
	"proceed-mcp/state/approval"
	"proceed-mcp/state/fault"
	"proceed-mcp/state/ledger"
	"proceed-mcp/state/mask"
	"proceed-mcp/wire/card"
	"proceed-mcp/wire/link"
)

const pairingCodeBytes = 16

// team keeps the people and the pairing code, and asks the people before anybody joins or leaves.
type team struct {
	*step
	approval.Team
	// Strangers may try codes, and get hints, only so often.
	tries, hints rateLimit
	onChange     func(approval.Change)
}

func (t *team) invite(person string) link.Reply {
	people := t.People
	if person == "" && len(people) > 0 {
		return link.Reply{Error: fault.New(fault.InvalidArgument,
			"somebody is paired already; add a person or an account with proceed-mcp pair --name NAME, "+
				"or to replace the account, stop the broker and run proceed-mcp unpair")}
	}
	code := approval.RandomHex(pairingCodeBytes)
	t.recordChange(approval.Change{Invite: approval.Invite(cmp.Or(person, approval.DefaultPerson), code, t.now)})
	invitation := t.Invitation
	return link.Reply{Invitation: &link.Invitation{
		Code: code, ExpiresAt: invitation.ExpiresAt, Person: invitation.Person,
		Approvals: people.QuorumForChange("").Approvals,
	}}
}

// recordChange takes effect at once. Whatever follows from it goes through the journal behind its record.
func (t *team) recordChange(change approval.Change) {
	change.At = t.now
	t.out.record(ledger.Changed(change))
	t.applyChange(change)
}

func (t *team) applyChange(change approval.Change) {
	t.Team = t.Apply(change)
	t.onChange(change)
	if join := change.Join; join != nil {
		t.logAfterWrite("paired", "person", join.Person, "channel", join.Account.Channel)
		t.tellAccount(join.Account, "Paired. Questions from your agents will arrive here.\n\n"+helpText)
	}
	if change.Leave != "" {
		t.logAfterWrite("unpaired", "person", change.Leave)
	}
}

func (t *team) noteOpened(request *approval.Request) {
	if change := request.Change; change != nil && change.Join != nil {
		t.tellAccount(change.Join.Account,
			"That code is right. You can answer once the people who are paired have approved.")
	}
}

// noteEnded follows the outcome of a question about the team. An approved change is on disk with it.
func (t *team) noteEnded(request *approval.Request) {
	if request.Change == nil {
		return
	}
	switch join := request.Change.Join; {
	case request.Resolution() == approval.Approved:
		t.applyChange(*request.Change)
	case join == nil:
	case t.People.Holder(join.Account.Channel, join.Account.ID) != "": // another code has paired it
	case request.Outcome.Cause != "":
		t.tellAccount(join.Account,
			"You were not paired, because "+request.Outcome.Cause.Words()+". Ask for a new code.")
	default:
		t.tellAccount(join.Account, "You were not paired, because the people who are did not approve it.")
	}
}

func (t *team) tellAccount(account approval.Account, text string) {
	t.directory.notify(&t.out, approval.Recipient{Channel: account.Channel, Account: account.ID}, card.Notice(text))
}

// refuseStranger sends no message once somebody is paired, since that would spend the bot's allowance of sends.
func (t *team) refuseStranger(from channel.Sender, tapped bool) channel.Reply {
	reply := channel.Reply{Stranger: true}
	if tapped {
		reply.Note = onlyThePaired
	} else if len(t.People) == 0 && t.hints.allow(from, t.now) {
		reply.Note = "To pair, run proceed-mcp pair on your computer, " +
			"then open its link or send /pair and its code here."
	}
	return reply
}

// takeStrangersCommand writes nothing unless the stranger has the code.
func (t *team) takeStrangersCommand(command channel.Command) channel.Reply {
	from, name, invitation := command.From, command.Name, t.Invitation
	if name != channel.Pair && name != channel.PairInGroup || command.Argument == "" {
		tapped := name == channel.Revoke || name == channel.RevokeAll || name == channel.UnknownButton
		return t.refuseStranger(from, tapped)
	}
	reply := channel.Reply{Stranger: true}
	right := invitation.Accepts(strings.ToLower(command.Argument), t.now) &&
		invitation.IsFor(from.Channel, from.Account)
	switch {
	case len(t.People) > 0 && !invitation.Open(t.now) || !t.tries.allow(from, t.now):
	case name == channel.PairInGroup:
		if right {
			invitation.Only = approval.Account{Channel: from.Channel, ID: from.Account}
			t.recordChange(approval.Change{Invite: &invitation})
			reply.Note = "Pairing works only in a private chat with me, so send me that code there. " +
				"Nobody else can use it now."
		}
	case right:
		account := approval.Account{Channel: from.Channel, ID: from.Account, Name: from.Name}
		t.redeem(approval.Joining{Person: invitation.Person, Account: account})
	default:
		reply.Note = "That code is wrong or has expired. Run proceed-mcp pair for a new one."
	}
	return reply
}

// redeem pairs the first person at once. Anybody later counts only when the people who are paired approve.
func (t *team) redeem(join approval.Joining) {
	if len(t.People) == 0 {
		t.recordChange(approval.Change{Invite: &approval.Invitation{}, Join: &join})
		return
	}
	t.recordChange(approval.Change{Invite: &approval.Invitation{}})
	action := fmt.Sprintf("Add %s as a person who approves", join.Person)
	if t.People.Has(join.Person) {
		action = fmt.Sprintf("Add another account for %s, who approves", join.Person)
	}
	chat := t.directory.Channel(join.Account.Channel).Title
	context := fmt.Sprintf("%s account %s, which calls itself %.128s", chat, join.Account.ID, join.Account.Name)
	id, call := ownAsk(controlPeer(), nil)
	t.tell(id, t.withChangePlan(call, approval.Change{Join: &join}, action, context))
}

// withRemovalPlan takes the control credential's ask, whose action is a person's name.
func (t *team) withRemovalPlan(call ownerCall) ownerCall {
	person := call.Question.Action
	action := fmt.Sprintf("Remove %s from the people who approve", person)
	call = t.withChangePlan(call, approval.Change{Leave: person}, action, "Their votes and grants go too.")
	if len(t.People.Accounts(person)) == 0 {
		call.plan.refusal = fault.New(fault.InvalidArgument,
			"nobody of that name is paired; proceed-mcp people lists those who are")
	}
	return call
}

// withChangePlan puts the broker's own words on the card. No rule or grant has a say.
func (t *team) withChangePlan(call ownerCall, change approval.Change, action, context string) ownerCall {
	question := approval.Question{
		Origin: approval.FromPeople, ClientRequestID: "people", Action: action, Context: context,
		LifetimeMillis: approval.DefaultLifetime.Milliseconds(),
	}
	call.Call = new(*call.Call)
	call.Question, call.Label = &question, ""
	call.ask = &assessed{screened: approval.Screen(question, call.Capability, mask.Hints{})}
	call.plan = &plan{terms: approval.Terms{Quorum: t.People.QuorumForChange(change.Leave), Change: &change}}
	return call
}
