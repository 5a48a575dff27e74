// Package setup takes a person from nothing to an answered question. Each step looks at what is there and changes
// only what is missing, so a run that was interrupted anywhere can be repeated.
package setup

import (
	"context"
	"fmt"
	"net"

	"proceed-mcp/cmd/internal/brokerlink"
	"proceed-mcp/cmd/internal/service"
	"proceed-mcp/state/fault"
	"proceed-mcp/state/home"
	"proceed-mcp/wire/agent/connect"
	"proceed-mcp/wire/link"
	"proceed-mcp/wire/tokens"
)

// portsTried is how many ports a new state folder chooses from.
const portsTried = 20

// Options are the command's flags.
type Options struct {
	// TokenStdin takes a new token from standard input, whatever is stored.
	TokenStdin bool
	// Yes accepts every offer.
	Yes bool
	// Chat names the one to set up. Without it, that is the first that has tokens.
	Chat       string
	NoKeychain bool
}

// Setup is one run. Its function fields do what the pair, connect and login commands do.
type Setup struct {
	Options
	StateDir string
	// Program is the path that the service starts, and Version is this program's.
	Program, Version string

	PrintInvitation func(ctx context.Context, person, chat string) error
	Agents          func() []connect.Status
	Connect         func(agent connect.Status, follow bool) error
	OpenBrowser     func(page string)

	console *console
	service *service.Service
	state   *home.Home
	control *link.Client
	// chats are those whose tokens work.
	chats []checkedChat
}

// Run goes through every step. It returns nil once the person has answered the test question.
func (s *Setup) Run(ctx context.Context) (err error) {
	s.console = newConsole(s.Yes)
	if err := s.checkStart(); err != nil {
		return err
	}
	unlock, err := s.store().LockForSetup()
	if err != nil {
		return err
	}
	defer unlock()
	if err := s.storeTokens(ctx); err != nil {
		return err
	}
	if err := s.makeState(ctx); err != nil {
		return err
	}
	if s.control, err = brokerlink.AsControl(s.state); err != nil {
		return err
	}
	defer s.control.Close()
	lifetime, err := s.startBroker(ctx)
	if err != nil {
		return err
	}
	for _, chat := range s.chats {
		if err := s.pair(ctx, chat); err != nil {
			return err
		}
	}
	unconnected, err := s.connectAgents(ctx)
	if err != nil {
		return err
	}
	if err := s.askTestQuestion(ctx); err != nil {
		return err
	}
	fmt.Printf("\nThe broker runs. %s\n", lifetime)
	if unconnected != "" {
		return fault.New(fault.StorageFailure, "could not connect %s; fix what is named above, "+
			"and run proceed-mcp setup again", unconnected)
	}
	fmt.Println("Setup is done. If a question ever fails to arrive, run: proceed-mcp doctor")
	return nil
}

// checkStart refuses what can be refused before anything is asked or changed.
func (s *Setup) checkStart() (err error) {
	if err := service.CheckProgram(s.Program); err != nil {
		return err
	}
	if s.service, err = service.For(s.StateDir); err != nil || home.Vacant(s.StateDir) {
		return err
	}
	if s.state, err = home.Open(s.StateDir); err != nil {
		return err
	}
	_, err = s.state.Control()
	return err
}

func (s *Setup) store() *tokens.Store { return s.service.Store() }

// makeState passes over a busy port, which may be another account's broker.
func (s *Setup) makeState(ctx context.Context) (err error) {
	if s.state != nil {
		return nil
	}
	for port := home.DefaultPort; port < home.DefaultPort+portsTried; port++ {
		listener, busy := (&net.ListenConfig{}).Listen(ctx, "tcp", link.Address(port))
		if busy != nil {
			continue
		}
		_ = listener.Close()
		if err := home.Init(s.StateDir, port); err != nil {
			return err
		}
		fmt.Printf("Made the state folder %s.\n", s.StateDir)
		s.state, err = home.Open(s.StateDir)
		return err
	}
	return fault.New(fault.BrokerUnavailable, "port %d and those after it are busy; run proceed-mcp init --port N, "+
		"then setup again", home.DefaultPort)
}
