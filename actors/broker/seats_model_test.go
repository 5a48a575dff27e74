package broker_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"proceed-mcp/state/approval"
	"proceed-mcp/state/fault"
	"proceed-mcp/wire/chat/slack/slacktest"
	"proceed-mcp/wire/chat/telegram/telegramtest"
	"proceed-mcp/wire/link"
)

// slackVoters names who is behind each Slack account. Ana has two, and Kim and Lee have not paired.
// Ana and Raj are on Telegram as well.
var (
	slackAccounts = []string{"ana", "ana2", "raj", "kim", "lee"}
	slackVoters   = map[string]string{"ana": "ana", "ana2": "ana", "raj": "raj", "kim": "@kim", "lee": "@lee"}
)

func (s *fixture) tieLaptopTo(person string) {
	s.check(s.home.ChangeOwner("laptop", func(_ *string, ties *approval.Ties) { ties.Person = person }))
	s.check(s.control.OwnersChanged(s.ctx))
}

// seatMachine runs one group's vote at a time beside a model of it. Its exported methods are the moves.
type seatMachine struct {
	s      *fixture
	room   slacktest.Room
	group  []string
	rounds int

	asked *call
	card  slacktest.Message
	// seated are the accounts that may vote.
	seated     []string
	inRoom     bool
	needed     int
	approved   []string
	resolution approval.Resolution
}

func (m *seatMachine) ChangeTheGroup(t *rapid.T) {
	m.group = rapid.Permutation(slackAccounts).Draw(t, "order")[rapid.IntRange(0, 3).Draw(t, "outside"):]
	var members []slacktest.User
	for _, account := range m.group {
		members = append(members, m.s.slack.User(account))
	}
	m.s.slack.SetGroup("oncall", members...)
}

// ask reports whether the question could be put.
func (m *seatMachine) ask(t *rapid.T) bool {
	m.rounds++
	m.inRoom, m.needed = rapid.Bool().Draw(t, "in the channel"), rapid.IntRange(1, 3).Draw(t, "needed")
	q := question(fmt.Sprintf("Deploy v%d.", m.rounds))
	if m.inRoom {
		q.Action = "Channel: " + q.Action
	}
	q.Approvals = m.needed
	person := rapid.SampledFrom([]string{"", "", "ana"}).Draw(t, "the owner's person")
	m.s.tieLaptopTo(person)
	named := rapid.SampledFrom([]string{"", "raj", "ana2", "kim"}).Draw(t, "requester")
	if named != "" {
		user := m.s.slack.User(named)
		q.Requester = rapid.SampledFrom([]string{user.ID, user.Email()}).Draw(t, "named by")
	}
	m.seated = slices.DeleteFunc(slices.Clone(m.group), func(account string) bool {
		return m.needed > 1 && (slackVoters[account] == person || slackVoters[account] == slackVoters[named])
	})
	// A paired person who is in the group may answer from any Slack account of theirs.
	if slices.Contains(m.seated, "ana") || slices.Contains(m.seated, "ana2") {
		m.seated = append(m.seated, "ana", "ana2")
	}
	people := map[string]bool{}
	for _, account := range m.seated {
		people[slackVoters[account]] = true
	}

	m.asked, m.approved, m.resolution = m.s.promptAs(m.s.laptop, link.Prompt{Question: q}), nil, approval.Pending
	if len(people) < m.needed {
		m.asked.fails(fault.InvalidArgument)
		return false
	}
	reader := m.s.slack.User(m.seated[0])
	if m.inRoom {
		reader = reader.In(m.room)
	}
	m.card = must(reader.WaitCard(m.s.ctx, q.Action))(m.s.t)
	return true
}

// Click has any account try, in the channel or in its direct messages.
func (m *seatMachine) Click(t *rapid.T) {
	account := rapid.SampledFrom(append([]string{"stranger"}, slackAccounts...)).Draw(t, "account")
	verb := rapid.SampledFrom([]approval.Verb{approval.Approve, approval.Approve, approval.Approve, approval.Reject}).Draw(t, "verb")
	user, card := m.s.slack.User(account), m.card
	inRoom := rapid.Bool().Draw(t, "clicks in the channel")
	card.Channel = user.Channel
	if inRoom {
		card.Channel = m.room.ID
	}
	switch voter := slackVoters[account]; {
	case !slices.Contains(m.seated, account), inRoom && !m.inRoom:
	case verb == approval.Reject:
		m.resolution = approval.Rejected
	case !slices.Contains(m.approved, voter):
		m.approved = append(m.approved, voter)
		if len(m.approved) == m.needed {
			m.resolution = approval.Approved
		}
	}
	m.s.check(m.s.slack.WaitAck(m.s.ctx, user.ClickValue(card, fmt.Sprint(verb, ":", m.asked.look().ID))))
}

func (m *seatMachine) TapOnTelegram(t *rapid.T) {
	user := rapid.SampledFrom([]int64{anaID, rajID, telegramtest.PersonID}).Draw(t, "account")
	m.s.handled(m.s.fake.User(user).TapData(telegramtest.Message{ID: 1, ChatID: user}, fmt.Sprint("approve:", m.asked.look().ID)))
}

func (m *seatMachine) CommentInTheChannel(t *rapid.T) {
	user := m.s.slack.User(rapid.SampledFrom(slackAccounts).Draw(t, "account")).In(m.room)
	m.s.check(m.s.slack.WaitAck(m.s.ctx, user.Reply(m.card, "No")))
}

func (m *seatMachine) CutThePower(*rapid.T) {
	m.s.cutPower()
	m.start()
}

func (m *seatMachine) start() {
	m.s.slack.DropSockets()
	m.s.start()
	m.s.awaitSlack(link.ChannelOK)
}

func (m *seatMachine) Check(t *rapid.T) {
	if m.asked != nil {
		view := m.asked.look()
		equal(m.s, m.asked.wait.Action, view.Resolution, m.resolution)
		if m.resolution != approval.Rejected {
			equal(m.s, "the votes", voters(view), strings.Join(m.approved, " "))
		}
	}
	for m.resolution != approval.Pending && !m.ask(t) {
		m.resolution = ""
	}
}

func TestAGroupsVotesFollowTheirModel(t *testing.T) {
	t.Parallel()
	rapid.Check(t, func(t *rapid.T) {
		s := newFixture(t)
		onRealTime(s)
		s.setPairing(telegramtest.PersonID)
		threePeople(s)
		withSlack(s)
		for _, account := range slackAccounts[:3] {
			joining := approval.Account{Channel: "slack", ID: s.slack.User(account).ID}
			s.change(approval.Change{Join: &approval.Joining{Person: slackVoters[account], Account: joining}})
		}
		s.saveRules(`{"owner": "*", "then": "ask", "approvers": ["@oncall"]}, {"action": "Channel*", "then": "ask", "channel": "deploys"}`)
		m := &seatMachine{s: s, room: s.slack.Room("deploys", false).SetBotInvited(true)}
		m.ChangeTheGroup(t)
		m.start()
		t.Repeat(rapid.StateMachineActions(m))
	})
}
