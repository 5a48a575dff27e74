package broker

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"proceed-mcp/actors/channel"
	"proceed-mcp/state/approval"
	"proceed-mcp/state/fault"
	"proceed-mcp/state/ledger"
	"proceed-mcp/wire/card"
	"proceed-mcp/wire/link"
)

const pairingCodeBytes = 16

func (r *router) invite(person string) link.Reply {
	people := r.team.People
	if person == "" && len(people) > 0 {
		return link.Reply{Error: fault.New(fault.InvalidArgument,
			"somebody is paired already; add a person or an account with proceed-mcp pair --name NAME, or to replace the account, stop the broker and run proceed-mcp unpair")}
	}
	code := approval.RandomHex(pairingCodeBytes)
	r.recordChange(approval.Change{Invite: approval.Invite(cmp.Or(person, approval.DefaultPerson), code, r.now)})
	invitation := r.team.Invitation
	return link.Reply{Invitation: &link.Invitation{Code: code, ExpiresAt: invitation.ExpiresAt, Person: invitation.Person, Approvals: people.QuorumForChange().Approvals}}
}

// recordChange takes effect at once. Whatever follows from it goes through the journal behind its record.
func (r *router) recordChange(change approval.Change) {
	change.At = r.now
	r.out.record(ledger.Changed(change))
	r.out.sendTo(r.journal)
	r.applyChange(change)
}

func (r *router) applyChange(change approval.Change) {
	r.team = r.team.Apply(change)
	for _, status := range r.channels {
		status.blocked = slices.DeleteFunc(slices.Clone(status.blocked), func(account string) bool { return r.team.People.Holder(status.spec.Name, account) == "" })
	}
	r.updateDirectory()
	r.adoptConsoleGrants()
	r.endLapsedGrants()
	if join := change.Join; join != nil {
		r.logAfterWrite("paired", "person", join.Person, "channel", join.Account.Channel)
		r.tellAccount(join.Account, "Paired. Questions from your agents will arrive here.\n\n"+helpText)
	}
	if change.Leave != "" {
		delete(r.desks.byPerson, change.Leave)
		r.logAfterWrite("unpaired", "person", change.Leave)
	}
}

// concludeChange follows the outcome of a question about the team. An approved change is on disk with it.
func (r *router) concludeChange(request *approval.Request) {
	switch join := request.Change.Join; {
	case request.Resolution() == approval.Approved:
		r.applyChange(*request.Change)
	case join == nil:
	case r.team.People.Holder(join.Account.Channel, join.Account.ID) != "": // another code has paired it
	case request.Outcome.Cause != "":
		r.tellAccount(join.Account, "You were not paired, because "+request.Outcome.Cause.Words()+". Ask for a new code.")
	default:
		r.tellAccount(join.Account, "You were not paired, because the people who are did not approve it.")
	}
}

func (r *router) tellAccount(account approval.Account, text string) {
	r.directory.notify(&r.out, approval.Recipient{Channel: account.Channel, Account: account.ID}, card.Notice(text))
}

// refuseStranger sends no message once somebody is paired, since that would spend the bot's allowance of sends.
func (r *router) refuseStranger(from channel.Sender, tapped bool) channel.Reply {
	reply := channel.Reply{Stranger: true}
	if tapped {
		reply.Note = "Only the paired person can answer."
	} else if len(r.team.People) == 0 && r.hints.allow(from, r.now) {
		reply.Note = "To pair, run proceed-mcp pair on your computer, then open its link or send /pair and its code here."
	}
	return reply
}

// takeStrangersCommand writes nothing unless the stranger has the code.
func (r *router) takeStrangersCommand(command channel.Command) channel.Reply {
	from, name, invitation := command.From, command.Name, r.team.Invitation
	if name != channel.Pair && name != channel.PairInGroup || command.Argument == "" {
		return r.refuseStranger(from, name == channel.Revoke || name == channel.RevokeAll || name == channel.UnknownButton)
	}
	reply := channel.Reply{Stranger: true}
	switch right := invitation.Accepts(strings.ToLower(command.Argument), r.now) && invitation.IsFor(from.Channel, from.Account); {
	case len(r.team.People) > 0 && !invitation.Open(r.now) || !r.tries.allow(from, r.now):
	case name == channel.PairInGroup:
		if right {
			invitation.Only = approval.Account{Channel: from.Channel, ID: from.Account}
			r.recordChange(approval.Change{Invite: &invitation})
			reply.Note = "Pairing works only in a private chat with me, so send me that code there. Nobody else can use it now."
		}
	case right:
		r.redeem(approval.Joining{Person: invitation.Person, Account: approval.Account{Channel: from.Channel, ID: from.Account, Name: from.Name}})
	default:
		reply.Note = "That code is wrong or has expired. Run proceed-mcp pair for a new one."
	}
	return reply
}

// redeem pairs the first person at once. Anybody later counts only when the people who are paired approve.
func (r *router) redeem(join approval.Joining) {
	if len(r.team.People) == 0 {
		r.recordChange(approval.Change{Invite: &approval.Invitation{}, Join: &join})
		return
	}
	r.recordChange(approval.Change{Invite: &approval.Invitation{}})
	action := fmt.Sprintf("Add %s as a person who approves", join.Person)
	if r.team.People.Has(join.Person) {
		action = fmt.Sprintf("Add another account for %s, who approves", join.Person)
	}
	ticket := approval.NewTicket()
	call := r.withChangePlan(ownerCall{
		Call: &link.Call{Op: link.OpAsk, Handle: ticket.Handle, Capability: ticket.Capability, Reserve: true}, peer: controlPeer(),
	}, approval.Change{Join: &join}, action, fmt.Sprintf("%s account %s, which calls itself %.128s", r.channel(join.Account.Channel).spec.Title, join.Account.ID, join.Account.Name))
	r.tell(approval.IDFor(approval.BrokerOwner, ticket.Handle), call)
}

// withRemovalPlan takes the control credential's ask, whose action is a person's name.
func (r *router) withRemovalPlan(call ownerCall) ownerCall {
	person := call.Question.Action
	call = r.withChangePlan(call, approval.Change{Leave: person}, fmt.Sprintf("Remove %s from the people who approve", person), "Their votes and grants go too.")
	if len(r.team.People.Accounts(person)) == 0 {
		call.plan.refusal = fault.New(fault.InvalidArgument, "nobody of that name is paired; proceed-mcp people lists those who are")
	}
	return call
}

// withChangePlan puts the broker's own words on the card. No rule or grant has a say.
func (r *router) withChangePlan(call ownerCall, change approval.Change, action, context string) ownerCall {
	question := approval.Question{Origin: approval.FromPeople, ClientRequestID: "people", Action: action, Context: context, LifetimeMillis: approval.DefaultLifetime.Milliseconds()}
	call.Call = new(*call.Call)
	call.Question, call.Label = &question, ""
	call.ask = &assessed{screened: approval.Screen(question, call.Capability)}
	call.plan = &plan{terms: approval.Terms{Quorum: r.team.People.QuorumForChange(), Change: &change}}
	return call
}
