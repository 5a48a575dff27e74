package broker_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"proceed-mcp/state/approval"
	"proceed-mcp/wire/chat/telegram/telegramtest"
)

// demand is what a rule asks of the open question.
type demand struct {
	then      string
	denies    bool
	approvals int
	approvers []string
}

var demands = []demand{
	{},
	{then: `"deny"`, denies: true},
	{then: `"ask"`},
	{then: `"ask", "approvals": 2`, approvals: 2},
	{then: `"ask", "approvals": 3`, approvals: 3},
	{then: `"ask", "approvers": ["ana", "raj"]`, approvers: []string{"ana", "raj"}},
}

// rulesMachine changes the rules under one open question at a time. Its exported methods are the moves.
type rulesMachine struct {
	s      *fixture
	rounds int
	saves  int

	asked *call
	// inForce is in the file now. strictest sums up all that has been in it while the question was open.
	inForce, strictest demand
	// needed is the most approvals that the question has been seen to need.
	needed int
}

func (m *rulesMachine) ask(t *rapid.T) {
	m.rounds++
	m.strictest, m.needed = demand{}, 1
	m.save(rapid.SampledFrom([]demand{demands[0], demands[0], demands[2], demands[3]}).Draw(t, "the first rule"))
	action := fmt.Sprintf("Deploy v%d.", m.rounds)
	prompt := hookPrompt(action, "deploy")
	prompt.Origin = rapid.SampledFrom([]approval.Origin{approval.FromHook, approval.FromGate, approval.FromAsk}).Draw(t, "origin")
	if prompt.Origin == approval.FromAsk {
		prompt.Call = nil
	}
	m.asked = m.s.promptAs(m.s.laptop, prompt)
	m.asked.card()
}

// save also changes a rule that matches nothing, so that no two files are the same.
func (m *rulesMachine) save(next demand) {
	m.saves++
	rules := fmt.Sprintf(`{"command": "other%d", "then": "deny"}`, m.saves)
	if next.then != "" {
		rules += `, {"action": "Deploy*", "then": ` + next.then + `}`
	}
	m.s.saveRules(rules)
	m.inForce = next
	m.strictest.denies = m.strictest.denies || next.denies
	m.strictest.approvals = max(m.strictest.approvals, next.approvals)
	if len(m.strictest.approvers) == 0 {
		m.strictest.approvers = next.approvers
	} else if len(next.approvers) > 0 {
		unnamed := func(name string) bool { return !slices.Contains(next.approvers, name) }
		m.strictest.approvers = slices.DeleteFunc(slices.Clone(m.strictest.approvers), unnamed)
	}
}

func (m *rulesMachine) SaveARule(t *rapid.T) { m.save(rapid.SampledFrom(demands).Draw(t, "rule")) }

func (m *rulesMachine) tap(t *rapid.T) telegramtest.Update {
	user := rapid.SampledFrom([]int64{telegramtest.PersonID, anaID, rajID}).Draw(t, "account")
	verb := rapid.SampledFrom([]approval.Verb{approval.Approve, approval.Approve, approval.Allow}).Draw(t, "verb")
	id := approval.IDFor(must(m.s.home.Owner("laptop"))(t).Identity(), m.asked.wait.Ticket.Handle)
	return m.s.fake.User(user).TapData(telegramtest.Message{ID: 1, ChatID: user}, fmt.Sprint(verb, ":", id))
}

func (m *rulesMachine) Tap(t *rapid.T) { m.s.handled(m.tap(t)) }

func (m *rulesMachine) SaveARuleAndTapWhileStopped(t *rapid.T) {
	m.s.stop()
	m.SaveARule(t)
	update := m.tap(t)
	m.s.start()
	m.s.handled(update)
}

func (m *rulesMachine) CutPower(*rapid.T) {
	m.s.cutPower()
	m.s.start()
}

func (m *rulesMachine) Check(t *rapid.T) {
	var view *approval.View
	// Enough votes are never left waiting, once the caller has dialled again.
	m.s.eventually("the votes to take effect", func() bool {
		if m.asked.returned() && m.asked.err != nil {
			m.asked = m.asked.again() // it met a broker that had lost its disk
		}
		view = m.asked.look()
		return view.Resolution != approval.Pending || len(view.AnsweredBy) < max(view.ApprovalsNeeded, 1)
	})
	needed, names := max(view.ApprovalsNeeded, 1), strings.Fields(voters(view))
	equal(m.s, "a newer rule has lowered the approvals", needed < m.needed, false)
	equal(m.s, "more approvals are needed than any rule asked for", needed > max(m.strictest.approvals, 1), false)
	m.needed = needed
	switch view.Resolution {
	case approval.Pending:
		return
	case approval.Approved:
		unnamed := func(name string) bool {
			return m.inForce.approvers != nil && !slices.Contains(m.inForce.approvers, name)
		}
		if m.inForce.denies || len(names) < m.inForce.approvals || slices.ContainsFunc(names, unnamed) {
			t.Fatalf("approved by %v against the rule %s", names, m.inForce.then)
		}
	case approval.Rejected:
		equal(m.s, "a rule has denied it", m.strictest.denies, true)
	default:
		equal(m.s, "the rules leave too few", m.strictest.approvers != nil && m.strictest.approvals == 3, true)
	}
	m.s.eventually("the grants to go", func() bool { return errorOf(m.s.control.Revoke(m.s.ctx, nil)) == nil })
	m.ask(t)
}

func TestChangingRulesFollowTheirModel(t *testing.T) {
	t.Parallel()
	rapid.Check(t, func(t *rapid.T) {
		s := newFixture(t)
		onRealTime(s)
		s.setPairing(telegramtest.PersonID)
		threePeople(s)
		s.start()
		m := &rulesMachine{s: s}
		m.ask(t)
		t.Repeat(rapid.StateMachineActions(m))
	})
}
