package setup

import (
	"context"
	"fmt"
	"time"

	"proceed-mcp/state/approval"
	"proceed-mcp/state/fault"
	"proceed-mcp/wire/backoff"
	"proceed-mcp/wire/link"
)

const (
	pollInterval = 100 * time.Millisecond
	// connectTimeout is how long a new broker gets to learn its bot's name, which the QR code holds.
	connectTimeout = 20 * time.Second
)

func (s *Setup) pair(ctx context.Context, c checkedChat) error {
	status, err := s.awaitChat(ctx, c, connectTimeout, func(status link.ChannelHealth) bool {
		return status.State != link.ChannelConnecting
	})
	if err != nil {
		return err
	}
	if status.Paired {
		fmt.Printf("Your %s account is paired.\n", c.Title)
		return nil
	}
	fmt.Printf("\nNow pair your %s account.\n", c.Title)
	if err := s.invite(ctx, c); err != nil {
		return err
	}
	status, err = s.awaitChat(ctx, c, approval.PairingCodeLifetime,
		func(status link.ChannelHealth) bool { return status.Paired })
	switch {
	case err != nil:
		return err
	case !status.Paired:
		return fault.New(fault.NotPaired,
			"nobody paired while the code lasted; run proceed-mcp setup again for a new one")
	}
	fmt.Println("Paired.")
	return nil
}

// invite makes a code for the first person, who may have an account on the other chat already.
func (s *Setup) invite(ctx context.Context, c checkedChat) error {
	health, err := s.control.Health(ctx)
	if err != nil {
		return err
	}
	if c.bot.Link != "" {
		fmt.Println("Open " + c.bot.Link)
	}
	return s.PrintInvitation(ctx, health.People.First(), c.Name)
}

// awaitChat returns the last status once it is done or the time is up. It prints each trouble that it sees,
// and waits through a restart of the broker.
func (s *Setup) awaitChat(
	ctx context.Context, c checkedChat, timeout time.Duration, done func(link.ChannelHealth) bool,
) (status link.ChannelHealth, err error) {
	for deadline := time.Now().Add(timeout); ; {
		health, err := s.control.Health(ctx)
		if err == nil {
			told := status.State
			status = health.Channel(c.Name)
			if status.State != told && status.Fix != "" {
				fmt.Printf("%s: %s.\n", c.Title, status.Message)
			}
		}
		if err == nil && done(status) || time.Now().After(deadline) {
			return status, err
		}
		if err := backoff.Sleep(ctx, pollInterval); err != nil {
			return status, err
		}
	}
}
