package broker_test

import (
	"context"
	"fmt"
	"io"
	"log/slog"
	"net"
	"net/http/httptest"
	"os"
	"path/filepath"
	"runtime/pprof"
	"sync"
	"testing"
	"time"

	"proceed-mcp/actors/broker"
	"proceed-mcp/actors/channel"
	slackchannel "proceed-mcp/actors/channel/slack"
	telegramchannel "proceed-mcp/actors/channel/telegram"
	"proceed-mcp/actors/channel/terminal"
	"proceed-mcp/state/approval"
	"proceed-mcp/state/home"
	"proceed-mcp/state/journal"
	"proceed-mcp/state/journal/journaltest"
	"proceed-mcp/state/ledger"
	"proceed-mcp/wire/chat/slack"
	"proceed-mcp/wire/chat/slack/slacktest"
	"proceed-mcp/wire/chat/telegram"
	"proceed-mcp/wire/chat/telegram/telegramtest"
	"proceed-mcp/wire/link"
)

// reporter is what testing.T and rapid.T share.
type reporter interface {
	Helper()
	Cleanup(func())
	Failed() bool
	Logf(format string, args ...any)
	Errorf(format string, args ...any)
	Fatalf(format string, args ...any)
}

// fixture is one state folder with the owner "laptop", on which real brokers run one after another.
type fixture struct {
	t        reporter
	name     string
	ctx      context.Context
	home     *home.Home
	clock    *fakeClock
	disk     *journaltest.Disk
	listener *net.TCPListener
	log      *output
	// laptop and control are clients with that owner's and the control credential.
	laptop, control *link.Client

	// Each start uses these as they then are. A nil fake means no token.
	fake     *telegramtest.Server
	botURL   string
	slack    *slacktest.Server
	limits   broker.Limits
	terminal bool
	wrap     func(net.Conn) net.Conn

	// These belong to the current run.
	keyboard     *io.PipeWriter
	screen       *output
	cancel       context.CancelFunc
	ended        chan error
	loseHeldSync func()
	// stopping is closed once the broker has closed its listener.
	stopping <-chan struct{}
}

// newFixture has nobody paired, and no broker running yet.
func newFixture(t reporter) *fixture {
	ctx, cancel := context.WithCancel(context.Background())
	s := &fixture{t: t, ctx: ctx, log: &output{}, limits: broker.DefaultLimits(), disk: journaltest.New(), loseHeldSync: func() {}}
	s.check(journal.Create(s.disk))
	s.clock = &fakeClock{wall: time.Date(2030, 5, 6, 7, 8, 9, 0, time.UTC)}
	dir := must(os.MkdirTemp("", "proceed-actors-"))(t)
	s.name = filepath.Base(dir)
	pprof.SetGoroutineLabels(pprof.WithLabels(ctx, pprof.Labels(fixtureLabel, s.name)))
	s.listener = must(net.ListenTCP("tcp", &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1)}))(t)
	t.Cleanup(func() {
		cancel()
		if s.ended != nil {
			s.cutPower()
		}
		_ = s.listener.Close()
		_ = os.RemoveAll(dir)
		if t.Failed() {
			t.Logf("the broker's log:\n%s", s.log)
		}
	})
	s.check(home.Init(dir, int(s.listener.Addr().(*net.TCPAddr).AddrPort().Port())))
	s.home = must(home.Open(dir))(t)
	s.useBot(telegramtest.Config{Now: s.clock.Now})
	s.laptop = s.addOwner("laptop")
	s.control = s.dial(link.Endpoint{Port: s.home.Port, Secret: link.Secret(must(s.home.Control())(t))})
	return s
}

// running is a parallel test's fixture, paired with the fake's Person and started once prepare has had its say.
func running(t *testing.T, prepare ...func(*fixture)) *fixture {
	t.Helper()
	t.Parallel()
	s := newFixture(t)
	s.setPairing(telegramtest.PersonID)
	for _, change := range prepare {
		change(s)
	}
	s.start()
	// The first good poll retries every failed send at once, which must not fall in the middle of a test.
	s.eventually("the first poll", func() bool { return s.health().Telegram.State != link.ChannelConnecting })
	return s
}

func unpaired(s *fixture) { s.setPairing(0) }

func withTerminal(s *fixture) { s.terminal = true }

func withoutToken(s *fixture) { s.fake = nil }

// onRealTime keeps taps and toasts alive in the fake, however far the broker's clock moves.
func onRealTime(s *fixture) { s.useBot(telegramtest.Config{}) }

func (s *fixture) useBot(config telegramtest.Config) {
	s.fake = telegramtest.Start(config)
	front := httptest.NewServer(withoutStalePolls(s.fake))
	s.botURL = front.URL
	s.t.Cleanup(front.Close)
	s.t.Cleanup(s.fake.Close)
}

// setPairing makes a user the only person, or nobody for 0.
func (s *fixture) setPairing(user int64) {
	if s.change(approval.Change{Reset: true}); user != 0 {
		s.addAccount(approval.DefaultPerson, user)
	}
}

func (s *fixture) addAccount(person string, user int64) {
	s.change(approval.Change{Join: &approval.Joining{Person: person, Account: approval.Account{Channel: "telegram", ID: fmt.Sprint(user)}}})
}

// change needs a stopped broker.
func (s *fixture) change(change approval.Change) {
	book, _, err := ledger.Open(s.disk)
	s.check(err)
	s.check(book.Append([]journal.Record{ledger.Changed(change)}))
	s.check(book.Close())
}

func (s *fixture) addOwner(id string, approvers ...string) *link.Client {
	s.check(s.home.AddTiedOwner(id, "", approval.Ties{Approvers: approvers}))
	return s.connect(id)
}

func (s *fixture) connect(owner string) *link.Client { return s.dial(s.endpoint(owner)) }

func (s *fixture) endpoint(owner string) link.Endpoint {
	return link.Endpoint{Port: s.home.Port, Owner: owner, Secret: link.Secret(must(s.home.Owner(owner))(s.t).Credential)}
}

func (s *fixture) dial(endpoint link.Endpoint) *link.Client {
	client := link.NewClient(endpoint)
	s.t.Cleanup(client.Close)
	return client
}

func (s *fixture) start() {
	s.t.Helper()
	s.disk.Intercept(nil)
	s.check(s.listener.SetDeadline(time.Time{}))
	stopping := make(chan struct{})
	s.stopping = stopping
	listener := &lentListener{TCPListener: s.listener, wrap: s.wrap, onClose: sync.OnceFunc(func() { close(stopping) })}
	options := broker.Options{
		Home: s.home, Listener: listener, Intact: func() error { return nil }, Clock: s.clock, Limits: s.limits, Log: slog.New(slog.NewTextHandler(s.log, nil)),
	}
	var err error
	options.Ledger, options.Recovered, err = ledger.Open(s.disk)
	s.check(err)
	var bot *telegram.Client
	if s.fake != nil {
		bot = must(telegram.New(s.fake.Token, s.botURL))(s.t)
	}
	options.Channels = []channel.Spec{telegramchannel.Service().WithoutTokens()}
	if bot != nil {
		options.Channels[0] = telegramchannel.Spec(bot)
	}
	var app *slack.Client
	if s.slack != nil {
		app = must(slack.New(s.slack.BotToken, s.slack.AppToken, s.slack.URL))(s.t)
		options.Channels = append(options.Channels, slackchannel.Spec(app))
	}
	keys, keyboard := io.Pipe()
	if s.keyboard, s.screen = keyboard, (&output{}); s.terminal {
		options.Channels = append(options.Channels, terminal.Spec(keys, s.screen))
	}
	started := must(broker.Start(options))(s.t)
	ctx, cancel := context.WithCancel(context.Background())
	ended := make(chan error, 1)
	s.cancel, s.ended = cancel, ended
	go func() {
		err := started.Run(ctx)
		_ = keyboard.Close()
		if bot != nil {
			bot.Close()
		}
		if app != nil {
			app.Close()
		}
		ended <- err
	}()
	// The client may not have noticed yet that the last broker is gone.
	s.eventually("the broker to answer", func() bool { return errorOf(s.control.Health(s.ctx)) == nil })
}

// end waits for the broker to end by itself.
func (s *fixture) end() error {
	s.t.Helper()
	err := receive(s, "the broker to end", s.ended)
	s.cancel()
	s.ended = nil
	return err
}

func (s *fixture) halt() error {
	s.cancel()
	return s.end()
}

func (s *fixture) stop() {
	s.t.Helper()
	s.check(s.halt())
}

// restart takes long enough that the fake does not hold the first poll back as a repeat.
func (s *fixture) restart() {
	s.t.Helper()
	s.stop()
	s.clock.jump(3 * time.Second)
	s.start()
}

func (s *fixture) health() *link.Health {
	s.t.Helper()
	return must(s.control.Health(s.ctx))(s.t)
}

func (s *fixture) awaitTelegram(want link.ChannelState) {
	s.t.Helper()
	s.eventually("Telegram's state to be "+string(want), func() bool { return s.health().Telegram.State == want })
}

func (s *fixture) awaitTimer(delay time.Duration) {
	s.t.Helper()
	s.eventually("a timer of "+delay.String(), func() bool { return s.clock.holds(delay) })
}
