package setup

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"

	"proceed-mcp/cmd/internal/service"
	"proceed-mcp/state/fault"
	"proceed-mcp/wire/link"
)

// startBroker leaves a broker of this version running with the stored tokens, and says what it will survive.
func (s *Setup) startBroker(ctx context.Context) (lifetime string, err error) {
	if err := s.installService(ctx); err != nil {
		return "", err
	}
	status, err := s.service.Status(ctx)
	if err != nil {
		return "", err
	}
	lifetime = s.service.Lifetime(ctx)
	health, err := s.control.Health(ctx)
	if err == nil && status.Running && s.isCurrent(health, status) {
		fmt.Printf("The %s is running.\n", status.Name)
		return lifetime, nil
	}
	if s.checkVersion(health, err) != nil {
		fmt.Printf("The broker is not version %s, as this program is. Restarting it; waiting questions stay.\n",
			s.Version)
	}
	health, err = s.service.Restart(ctx, s.state, s.control)
	if errors.Is(err, service.ErrStartedByHand) {
		return "It was started by hand, so it ends with its terminal. As for the service: " + lifetime,
			s.useBrokerStartedByHand(ctx, err)
	}
	if err := cmp.Or(s.checkVersion(health, err), err); err != nil {
		return "", err
	}
	fmt.Printf("Started the %s. %s\n", status.Name, lifetime)
	return lifetime, nil
}

func (s *Setup) checkVersion(health *link.Health, healthErr error) error {
	return service.CheckVersion(s.StateDir, s.Version, health, healthErr)
}

func (s *Setup) installService(ctx context.Context) error {
	install := s.service.Install
	status, err := s.service.Status(ctx)
	switch missing := s.service.NoManager(ctx); {
	case ctx.Err() != nil:
		return ctx.Err()
	case err != nil && !errors.Is(err, service.ErrNotInstalled):
		return fault.New(fault.BrokerUnavailable, "the %s is installed, "+
			"but this session cannot reach its manager (%v); run setup where you are logged in yourself, "+
			"not through su or sudo", status.Name, err)
	case missing != nil:
		fmt.Printf("There is no service manager here (%v).\n", missing)
		install = s.service.InstallBackground
	case err == nil && status.Program == "" && !status.Background:
		replace, err := s.console.confirm(ctx,
			status.File+" was written or changed by hand. Replace it, and keep a copy?")
		if !replace {
			fmt.Printf("Left %s as it is.\n", status.File)
			return err
		}
	}
	backup, err := install(ctx, s.Program)
	if backup != "" {
		fmt.Printf("Your own definition is now %s.\n", backup)
	}
	return err
}

// isCurrent reports whether the broker needs no restart. It goes by the files' times and not by what this run
// has changed, since an earlier run may have been interrupted before its restart.
func (s *Setup) isCurrent(health *link.Health, status service.Status) bool {
	for _, path := range []string{s.store().Path(), status.File} {
		if info, err := os.Stat(path); err == nil && info.ModTime().After(health.StartedAt.Time()) {
			return false
		}
	}
	return health.Version == s.Version && s.servesEveryChat(health)
}

func (s *Setup) servesEveryChat(health *link.Health) bool {
	for _, chat := range s.chats {
		switch health.Channel(chat.Name).State {
		case "", link.ChannelNoToken, link.ChannelTokenRejected:
			return false
		}
	}
	return true
}

// useBrokerStartedByHand goes on with that broker if it will do. It is the person's to stop.
func (s *Setup) useBrokerStartedByHand(ctx context.Context, byHand error) error {
	health, err := s.control.Health(ctx)
	switch {
	case s.checkVersion(health, err) != nil:
		return fmt.Errorf("%w. It is not version %s, as this program is, so stop it and run setup again", byHand,
			s.Version)
	case err != nil:
		return byHand
	case !s.servesEveryChat(health):
		return fmt.Errorf("%w. It has no token that works, so stop it and run setup again", byHand)
	}
	fmt.Println(sentence(byHand))
	return nil
}
