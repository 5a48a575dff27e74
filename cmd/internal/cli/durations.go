package cli

import (
	"errors"
	"time"

	"proceed-mcp/cmd/internal/history"
	"proceed-mcp/state/approval"
)

// lifetime is the value of --expires.
type lifetime time.Duration

func (l *lifetime) UnmarshalText(text []byte) error {
	parsed, err := time.ParseDuration(string(text))
	if err != nil || parsed < time.Second || parsed > approval.MaxLifetime {
		return errors.New("give a duration from 1s to 24h, such as 90s or 10m")
	}
	*l = lifetime(parsed)
	return nil
}

// keyedLifetime is the value of --expires for ask. The question's own check allows more than a day only with a key.
type keyedLifetime time.Duration

func (l *keyedLifetime) UnmarshalText(text []byte) error {
	parsed, ok := history.ParseAge(string(text))
	if !ok || parsed < time.Second || parsed > approval.MaxAPILifetime {
		return errors.New("give a duration from 1s to 24h, such as 90s or 10m, or up to 7d with --key")
	}
	*l = keyedLifetime(parsed)
	return nil
}

// waitLimit is the value of --max-wait. Zero waits to the deadline.
type waitLimit time.Duration

func (w *waitLimit) UnmarshalText(text []byte) error {
	parsed, err := time.ParseDuration(string(text))
	if err != nil || parsed < 0 {
		return errors.New("give a duration such as 50s")
	}
	*w = waitLimit(parsed)
	return nil
}

// age is the value of --older-than.
type age time.Duration

func (a *age) UnmarshalText(text []byte) error {
	parsed, ok := history.ParseAge(string(text))
	if !ok {
		return errors.New("give whole days or a duration, such as 90d or 12h")
	}
	*a = age(parsed)
	return nil
}
