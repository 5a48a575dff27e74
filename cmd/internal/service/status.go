package service

import (
	"context"
	"errors"
	"fmt"
	"os/exec"

	"proceed-mcp/cmd/internal/program"
	"proceed-mcp/state/fault"
	"proceed-mcp/wire/link"
	"proceed-mcp/wire/tokens"
)

// Status describes an installed service.
type Status struct {
	// Name says what kind of service it is, and what its manager calls it.
	Name string
	File string
	// Program is empty for a definition that a person wrote or changed.
	Program string
	// Background means that no service manager is involved.
	Background          bool
	Registered, Running bool
}

// Status fails with ErrNotInstalled, or because the manager does not answer.
func (s *Service) Status(ctx context.Context) (Status, error) {
	m, err := s.installed()
	if err != nil {
		return Status{}, err
	}
	status := Status{Name: m.String(), File: m.file(), Program: s.receipt(m).Program, Background: m == s.fallback}
	status.Registered, status.Running, err = m.state(ctx)
	return status, err
}

// Fault names what is wrong with the service and its fix, or is nil.
func (s Status) Fault() error {
	if s.Program != "" {
		if _, err := exec.LookPath(s.Program); err != nil {
			return fault.New(fault.BrokerUnavailable, "the %s starts %s, which is missing or cannot be run; "+
				"run proceed-mcp setup", s.Name, s.Program)
		}
	}
	switch {
	case !s.Running:
		return fault.New(fault.BrokerUnavailable, "the %s is not running; see proceed-mcp service logs, "+
			"then run proceed-mcp service restart", s.Name)
	case !s.Registered:
		return fault.New(fault.BrokerUnavailable, "the %s runs now, but will not start again by itself; "+
			"run proceed-mcp setup", s.Name)
	default:
		return nil
	}
}

// Lifetime says what the installed service survives, and what it does not.
func (s *Service) Lifetime(ctx context.Context) string {
	m, err := s.installed()
	if err != nil {
		return ""
	}
	if m == s.native && s.receipt(m).Program == "" {
		return "Your own definition decides whether it outlives a crash or a reboot."
	}
	places, _ := s.store.Places() // a damaged file is reported where the tokens are read
	for _, place := range places {
		if place == tokens.InKeychain && m == s.native {
			return m.lifetime(ctx) + " It asks nothing until your keychain is unlocked."
		}
	}
	return m.lifetime(ctx)
}

// CheckVersion takes the results of a call to Health. It fails, naming the command that fixes it, if they show
// a broker of another version. A broker that is too different refuses the call, and so gives no number.
func CheckVersion(stateDir, mine string, health *link.Health, healthErr error) error {
	theirs := "another version"
	switch {
	case healthErr == nil && health.Version != mine:
		theirs = "version " + health.Version
	case !errors.Is(healthErr, link.ErrVersion):
		return nil
	}
	return fault.New(fault.BrokerUnavailable, "the broker is %s, and this program is %s; %s", theirs, mine,
		upgradeAdvice(stateDir))
}

func upgradeAdvice(stateDir string) string {
	s, err := For(stateDir)
	if err != nil || !s.Installed() {
		return "stop that broker, then run proceed-mcp setup, or serve"
	}
	m, _ := s.installed()
	switch path := s.receipt(m).Program; {
	case path == "":
		return fmt.Sprintf("check that %s starts this program, and run proceed-mcp service restart", m.file())
	case !program.IsAt(path):
		return fmt.Sprintf("the service starts %s; use that program, "+
			"or run proceed-mcp setup to have it start this one",
			path)
	default:
		return "run proceed-mcp service restart"
	}
}
