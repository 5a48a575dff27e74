package rig

import (
	"context"
	"fmt"
	"os/exec"
)

// ServeCommand prepares `serve` with args and the chats' tokens.
func (r *Rig) ServeCommand(args ...string) *exec.Cmd {
	cmd := r.Command(append([]string{"serve"}, args...)...)
	if r.Token != "" {
		cmd.Env = append(cmd.Env, TokenVariable+"="+r.Token)
	}
	if r.UseSlack {
		cmd.Env = append(
			cmd.Env,
			SlackBotTokenVariable+"="+r.Slack.BotToken,
			SlackAppTokenVariable+"="+r.Slack.AppToken,
		)
	}
	return cmd
}

// Serve starts the broker and waits until it is ready. Its stdin stays open, for --terminal.
func (r *Rig) Serve(ctx context.Context, args ...string) (*Process, error) {
	broker, err := r.Launch(r.ServeCommand(args...))
	if err != nil {
		return nil, err
	}
	r.mu.Lock()
	r.broker = broker
	r.mu.Unlock()
	if _, err := broker.Stdout.Wait(ctx, `proceed-mcp: broker ready on http://\S+\n`); err != nil {
		return nil, fmt.Errorf("%w\nstderr: %s", err, broker.Stderr)
	}
	return broker, nil
}

// Broker is the process that Serve started last, or nil.
func (r *Rig) Broker() *Process {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.broker
}

// Restart kills the broker, if it still runs, and starts another with the same arguments.
func (r *Rig) Restart(ctx context.Context) (*Process, error) {
	old := r.Broker()
	old.Kill()
	return r.Serve(ctx, old.Cmd.Args[2:]...)
}

// PairingCode runs `pair` and returns the code that it prints.
func (r *Rig) PairingCode(ctx context.Context) (string, error) {
	printed, err := r.Succeed(ctx, "pair")
	if err != nil {
		return "", err
	}
	var code string
	if _, err := fmt.Sscanf(printed, "Pairing code: %s", &code); err != nil {
		return "", fmt.Errorf("no pairing code in %q: %w", printed, err)
	}
	return code, nil
}

// Pair pairs the fake's Person. It returns once the bot has replied and confirmed the update, so that a kill
// straight afterwards does not have it delivered again.
func (r *Rig) Pair(ctx context.Context) error {
	code, err := r.PairingCode(ctx)
	if err != nil {
		return err
	}
	sent := r.Fake.Person.Say("/pair " + code)
	if _, err := r.Fake.WaitNext(ctx, sent.MessageID); err != nil {
		return err
	}
	return r.Fake.WaitConfirmed(ctx, sent)
}
