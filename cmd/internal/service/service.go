// Package service keeps one state folder's broker running, with no administrator rights: as a systemd user unit,
// a launchd agent or a Windows logon task, or as a background process where there is no service manager.
package service

import (
	"context"
	"io"
	"os"
	"path/filepath"
	"runtime"

	"proceed-mcp/state/fault"
	"proceed-mcp/wire/tokens"
)

// manager is one way to keep the broker running.
type manager interface {
	// String names the service for a person, such as "systemd user unit proceed-mcp".
	String() string
	// file holds the definition. The service is installed while it exists.
	file() string
	define(program string) ([]byte, error)
	// available fails where this session cannot reach the manager.
	available(ctx context.Context) error
	// register has the manager read the definition, and start the service at each login. It may be repeated.
	register(ctx context.Context) error
	// unregister undoes register for a stopped service.
	unregister(ctx context.Context) error
	state(ctx context.Context) (registered, running bool, err error)
	start(ctx context.Context) error
	// stop succeeds for a service that is stopped already.
	stop(ctx context.Context) error
	// lifetime says what the service survives, in whole sentences.
	lifetime(ctx context.Context) string
	logs(ctx context.Context, output io.Writer, lines int, follow bool) error
}

// target is what every manager needs to know.
type target struct {
	name     string
	stateDir string
	userHome string
	store    *tokens.Store
}

// path is a file beside the stored tokens.
func (t target) path(name string) string { return filepath.Join(t.store.Folder, name) }

// Service is the service of one state folder, installed or not.
type Service struct {
	target
	native, fallback manager
}

// For locates the service. It calls no manager.
func For(stateDir string) (*Service, error) { return forSystem(runtime.GOOS, stateDir) }

func forSystem(system, stateDir string) (*Service, error) {
	store, err := tokens.For(stateDir)
	if err != nil {
		return nil, err
	}
	t := target{name: "proceed-mcp", stateDir: stateDir, store: store}
	t.userHome, _ = os.UserHomeDir() // the store has just found it
	if store.Name != tokens.DefaultName {
		t.name += "-" + store.Name
	}
	s := &Service{target: t, native: systemd{t}, fallback: background{t}}
	switch system {
	case "darwin":
		s.native = launchd{t}
	case "windows":
		s.native = logonTask{t}
	}
	return s, nil
}

// Store holds the tokens that the service's broker uses.
func (s *Service) Store() *tokens.Store { return s.store }

// ErrNotInstalled is the error of every act on a service that is not there.
var ErrNotInstalled error = &fault.Error{
	Code: fault.BrokerUnavailable, Message: "no service is installed for this state folder; run proceed-mcp setup",
}

func isDefined(m manager) bool {
	_, err := os.Lstat(m.file())
	return err == nil
}

func (s *Service) installed() (manager, error) {
	for _, m := range []manager{s.native, s.fallback} {
		if isDefined(m) {
			return m, nil
		}
	}
	return nil, ErrNotInstalled
}

// Installed reports whether there is a definition.
func (s *Service) Installed() bool { return isDefined(s.native) || isDefined(s.fallback) }

// Stop ends the service's broker. The service stays installed.
func (s *Service) Stop(ctx context.Context) error {
	m, err := s.installed()
	if err != nil {
		return err
	}
	return m.stop(ctx)
}

// Logs writes the last lines of the broker's log, and with follow those that come after.
func (s *Service) Logs(ctx context.Context, output io.Writer, lines int, follow bool) error {
	m, err := s.installed()
	if err != nil {
		return err
	}
	return m.logs(ctx, output, lines, follow)
}
