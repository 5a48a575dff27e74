package service

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"proceed-mcp/state/fault"
	"proceed-mcp/state/home"
	"proceed-mcp/wire/backoff"
	"proceed-mcp/wire/link"
)

const (
	startTimeout = 45 * time.Second
	// startGrace is how long a manager may take to show a process that it was told to start.
	startGrace   = time.Second
	pollInterval = 50 * time.Millisecond
	linesOnError = 8
)

// ErrStartedByHand means that the state folder is held by a broker that is not the service's.
var ErrStartedByHand = errors.New("a broker that was started by hand is running")

// Restart starts the service anew, and waits until its broker answers. Callers that were waiting rejoin that broker.
// After ErrStartedByHand, a service manager keeps trying, and so takes over when that broker ends.
func (s *Service) Restart(ctx context.Context, state *home.Home, control *link.Client) (*link.Health, error) {
	m, err := s.installed()
	if err != nil {
		return nil, err
	}
	// An interrupt between these two would leave the broker down.
	if err := m.stop(context.WithoutCancel(ctx)); err != nil {
		return nil, err
	}
	pid, held := heldByAnother(state)
	if err := m.start(context.WithoutCancel(ctx)); err != nil {
		return nil, err
	}
	if held {
		next := "the service takes over when you stop it"
		if m == s.fallback {
			next = "stop it, then run proceed-mcp service restart"
		}
		return nil, fmt.Errorf("%w (%s); %s", ErrStartedByHand, home.NamePID(pid), next)
	}
	return awaitBroker(ctx, m, control)
}

// heldByAnother gives a broker that was just stopped the time to let go.
func heldByAnother(state *home.Home) (pid int, held bool) {
	_ = poll(context.Background(), 2*time.Second, func() bool {
		pid, held, _ = state.Holder() // the broker that starts next reports a folder that cannot be locked
		return !held
	})
	return pid, held
}

func awaitBroker(ctx context.Context, m manager, control *link.Client) (health *link.Health, err error) {
	outcome := "ended as it started"
	graceEnds := time.Now().Add(startGrace)
	timedOut := poll(ctx, startTimeout, func() bool {
		if health, err = control.Health(ctx); answered(err) || time.Now().Before(graceEnds) {
			return answered(err)
		}
		_, running, stateErr := m.state(ctx)
		return stateErr == nil && !running
	})
	if answered(err) || ctx.Err() != nil {
		return health, err
	}
	if timedOut != nil {
		outcome = "runs, but its broker does not answer"
	}
	var log strings.Builder
	_ = m.logs(ctx, &log, linesOnError, false) // the error below stands without it
	return nil, fault.New(fault.BrokerUnavailable, "the %s %s; proceed-mcp doctor names the fix. Its log ends:\n%s", m,
		outcome, strings.TrimSpace(log.String()))
}

func answered(healthErr error) bool { return healthErr == nil || errors.Is(healthErr, link.ErrVersion) }

// poll calls done until it reports true, and fails at the timeout.
func poll(ctx context.Context, timeout time.Duration, done func() bool) error {
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	for !done() {
		if err := backoff.Sleep(ctx, pollInterval); err != nil {
			return err
		}
	}
	return nil
}
