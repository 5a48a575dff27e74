package soak_test

import (
	"context"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"proceed-mcp/cmd/internal/rig"
	"proceed-mcp/cmd/internal/rig/rigtest"
	"proceed-mcp/state/approval"
	"proceed-mcp/wire/chat/slack/slacktest"
	"proceed-mcp/wire/chat/telegram/telegramtest"
)

func TestNoAnswerIsLostDoubledOrForgedThroughKills(t *testing.T) {
	t.Parallel()
	soakThrough(t, 10, 4, 1)
}

// soak kills the broker again and again while agents ask, people answer in direct messages and a channel, and both chats misbehave.
type soak struct {
	t    *testing.T
	rig  *rigtest.Rig
	team [soakAccounts]soakAccount
	// address is where api calls.
	address string
	api     *rig.API
	// errands maps each action to its *errand.
	errands sync.Map
	// enough is closed when agents should begin no more errands.
	enough       chan struct{}
	earlyKills   int
	failedClicks atomic.Int64
}

func soakThrough(t *testing.T, kills, adapters int, seed uint64) {
	t.Log("seed", seed)
	s := &soak{t: t, rig: rigtest.New(t), enough: make(chan struct{})}
	s.rig.UseSlack = true
	s.address = s.rig.ReserveAddress()
	s.rig.Init()
	s.rig.Check(os.WriteFile(filepath.Join(s.rig.StateDir, "rules.json"), []byte(soakRules), 0o600))
	s.rig.Serve("--listen", s.address)
	s.rig.Check(s.rig.Slack.WaitSockets(t.Context(), 1))
	s.team = pairTeam(s.rig)
	s.api = s.rig.NewAPI("http://"+s.address, "default")
	telegramFaults, slackFaults := s.misbehave(seed)
	s.rig.Fake.OnCard(func(card telegramtest.Message) { s.receive(soakCard{telegram: card}) })
	s.rig.Slack.OnCard(func(card slacktest.Message) { s.receive(soakCard{slack: card}) })

	ctx, giveUp := context.WithCancel(t.Context())
	var agents sync.WaitGroup
	defer agents.Wait()
	defer giveUp()
	for i := range adapters {
		agent := &soakAgent{soak: s, number: i, client: s.rig.MCP().Client, random: rand.New(rand.NewPCG(seed, uint64(2+i)))}
		agents.Go(func() { agent.work(ctx) })
	}
	random := rand.New(rand.NewPCG(seed, 1))
	for kill := range kills {
		s.awaitMoment(random, adapters)
		if random.IntN(5) == 0 {
			s.rig.Slack.Disconnect([]string{"refresh_requested", "warning", "cut"}[random.IntN(3)])
			s.awaitMoment(random, adapters)
		}
		if kill == kills-1 {
			s.rig.Fake.FailBy(nil)
			s.rig.Slack.FailBy(nil)
		}
		s.kill()
		if kill < kills-1 && random.IntN(10) == 0 {
			s.killWhileStarting(random)
		}
		s.rig.Serve("--listen", s.address)
	}
	close(s.enough)
	defer time.AfterFunc(2*telegramtest.WaitLimit, giveUp).Stop()
	agents.Wait()

	t.Logf("%d kills of a serving broker, %d more during its start, %d adapters", kills, s.earlyKills, adapters)
	t.Logf("%d calls to Telegram, with these faults: %v", s.rig.Fake.Count(""), telegramFaults)
	t.Logf("%d calls to Slack, with these faults: %v, and %d clicks that it showed as failed", len(s.rig.Slack.Calls("")), slackFaults, s.failedClicks.Load())
	s.audit()
	if result := s.rig.Stop(s.rig.Broker()); result.Code != 0 {
		t.Errorf("the last broker: %v", result)
	}
}

// awaitMoment goes by the broker's progress, so that kills land in the middle of work on a machine of any speed.
func (s *soak) awaitMoment(random *rand.Rand, adapters int) {
	ctx, cancel := context.WithTimeout(s.t.Context(), 500*time.Millisecond)
	defer cancel()
	_ = s.rig.Fake.WaitCount(ctx, "", s.rig.Fake.Count("")+random.IntN(30+2*adapters))
	<-time.After(time.Duration(random.Int64N(int64(3 * time.Millisecond))))
}

func (s *soak) kill() {
	broker := s.rig.Broker()
	select {
	case <-broker.Exited():
		s.t.Fatalf("the broker ended by itself: %s", broker.Stderr)
	default:
		broker.Kill()
	}
}

func (s *soak) killWhileStarting(random *rand.Rand) {
	broker := s.rig.Launch(s.rig.ServeCommand("--listen", s.address))
	<-time.After(time.Duration(random.Int64N(int64(30 * time.Millisecond))))
	broker.Kill()
	s.earlyKills++
}

// mishap is one way for calls to go wrong, with its chance. An empty method stands for all.
type mishap[Fault any] struct {
	name, method string
	percent      float64
	fault        Fault
}

// choose picks a mishap or none, and counts it.
func choose[Fault any](random *rand.Rand, counts map[string]int, method string, mishaps []mishap[Fault]) (fault Fault) {
	for _, m := range mishaps {
		if (m.method == "" || m.method == method) && 100*random.Float64() < m.percent {
			counts[m.name]++
			return m.fault
		}
	}
	return fault
}

// misbehave breaks about one call in fifteen, in both chats. It returns the counts, to be read once the faults are off.
func (s *soak) misbehave(seed uint64) (inTelegram, inSlack map[string]int) {
	const stall = 100 * time.Millisecond
	inTelegram, inSlack = map[string]int{}, map[string]int{}
	telegramDice, slackDice := rand.New(rand.NewPCG(seed, 0)), rand.New(rand.NewPCG(^seed, 0))
	telegram := []mishap[telegramtest.Fault]{
		{"409", "getUpdates", 1, telegramtest.Conflict()},
		{"429", "", 0.3, telegramtest.RateLimit(1)},
		{"500", "", 1, telegramtest.Refuse(500, "Internal Server Error: restart")},
		{"502", "", 1, telegramtest.BadGateway()},
		{"hang", "", 1, telegramtest.Hang().For(stall)},
		{"late reply", "", 1, telegramtest.HoldReply().For(stall)},
		{"lost reply", "", 2, telegramtest.LoseReply()},
	}
	slack := []mishap[slacktest.Fault]{
		{"429", "", 0.3, slacktest.RateLimit(1)},
		{"502", "", 1, slacktest.Page(502, "<html>%s</html>")},
		{"internal error", "", 1, slacktest.Refuse("internal_error")},
		{"disconnect", "", 2, slacktest.Disconnect()},
		{"lost reply", "", 2, slacktest.LoseReply()},
	}
	s.rig.Fake.FailBy(func(call telegramtest.Call) telegramtest.Fault {
		return choose(telegramDice, inTelegram, call.Method, telegram)
	})
	s.rig.Slack.FailBy(func(call slacktest.Call) slacktest.Fault { return choose(slackDice, inSlack, call.Method, slack) })
	return inTelegram, inSlack
}

// audit compares what people did with what callers were told, what is stored and what the cards show.
func (s *soak) audit() {
	stored := map[string][]approval.View{}
	for _, view := range s.rig.Requests() {
		if view.OwnerID != approval.BrokerOwner.ID {
			stored[view.Action] = append(stored[view.Action], view)
		}
	}
	var errands, inChannel, votes, lost, doubled, forged int
	outcomes := map[approval.Resolution]int{}
	for _, value := range s.errands.Range {
		e := value.(*errand)
		views, planned := stored[e.action], s.voters(e)
		var voters []string
		for _, vote := range e.told.AnsweredBy {
			voters = append(voters, vote.Person)
		}
		errands++
		votes += min(len(e.early), 1)
		if e.inChannel() {
			inChannel++
		}
		outcomes[e.told.Resolution]++
		approved := e.told.Resolution == approval.Approved || len(views) > 0 && views[0].Resolution == approval.Approved
		switch {
		case approved && (e.want != approval.Approved || !slices.Equal(voters, planned)):
			forged++
		case e.told.DecisionID == nil || len(views) == 0 || !e.inChannel() && !e.overHTTP && views[0].DeliveryState != approval.DeliveryConfirmed:
			lost++
		case len(views) > 1 || *views[0].DecisionID != *e.told.DecisionID || len(voters) > len(planned):
			doubled++
		case e.told.Resolution != e.want || e.want == approval.Responded && *e.told.ResponseText != e.response(),
			!slices.Equal(voters, planned) || !slices.Equal(views[0].AnsweredBy, e.told.AnsweredBy):
			lost++
		default:
			s.awaitClosed(e)
			continue
		}
		s.t.Errorf("%s: %v gave %s, the caller got %+v, and the journal holds %+v", e.action, planned, e.want, e.told, views)
	}
	cards := 0
	checkCard := func(text string, open bool) {
		if e := s.errandOf(text); e != nil {
			if cards++; !open && !strings.Contains(strings.ToLower(text), string(e.want)) {
				s.t.Errorf("a card of a request that was %s shows %q", e.want, text)
			}
		}
	}
	for _, message := range s.rig.Fake.Messages() {
		checkCard(message.Text, message.IsCard())
	}
	for _, message := range s.rig.Slack.Messages() {
		checkCard(message.Text, message.IsCard())
	}
	s.t.Logf("%d questions, %d of them for two people and %d in a channel, %v on %d cards: %d lost, %d doubled, %d forged",
		errands, votes, inChannel, outcomes, cards, lost, doubled, forged)
	if errands == 0 || len(stored) != errands {
		s.t.Errorf("%d questions were asked, and the journal holds %d", errands, len(stored))
	}
}

// awaitClosed leaves out a card that nobody touched, which may be unknown to the broker. The wait is slow in a long chat.
func (s *soak) awaitClosed(e *errand) {
	for account, card := range e.cards {
		switch {
		case account == e.last && e.want == approval.Cancelled:
		case s.rig.Slack.Message(card.slack.TS).IsCard():
			s.rig.SlackClosed(card.slack)
		case s.rig.Fake.Message(card.telegram.ID).IsCard():
			s.rig.Closed(card.telegram)
		}
	}
}
