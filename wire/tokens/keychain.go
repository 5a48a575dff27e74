package tokens

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/zalando/go-keyring"

	"proceed-mcp/state/fault"
	"proceed-mcp/wire/blocking"
)

const (
	keychainService = "proceed-mcp"
	// keychainTimeout leaves a person the time to type a password into the keychain's dialog.
	keychainTimeout = 20 * time.Second
)

// ErrLocked means that a token is in the keychain, which does not hand it over now.
var ErrLocked error = &fault.Error{
	Code: fault.BrokerUnavailable, Retryable: true,
	Message: "the keychain that holds the chat token is locked or cannot be reached",
}

// item is the account name of one token in the keychain.
type item string

func (s *Store) item(token Token) item { return item(s.Name + "/" + string(token)) }

// get returns "" for an item that the person has deleted.
func (i item) get(ctx context.Context) (string, error) {
	return callKeychain(ctx, func() (string, error) {
		value, err := keyring.Get(keychainService, string(i))
		return value, exceptNotFound(err)
	})
}

// set reads the value back, since the macOS tool can fail without saying so.
func (i item) set(ctx context.Context, value string) error {
	stored, err := callKeychain(ctx, func() (string, error) {
		if err := keyring.Set(keychainService, string(i), value); err != nil {
			return "", err
		}
		return keyring.Get(keychainService, string(i))
	})
	if err == nil && stored != value {
		return ErrLocked
	}
	return err
}

func (i item) remove(ctx context.Context) error {
	_, err := callKeychain(ctx, func() (string, error) {
		return "", exceptNotFound(keyring.Delete(keychainService, string(i)))
	})
	return err
}

func exceptNotFound(err error) error {
	if errors.Is(err, keyring.ErrNotFound) {
		return nil
	}
	return err
}

// callKeychain adds the deadline that the library lacks.
func callKeychain(ctx context.Context, call func() (string, error)) (string, error) {
	bounded, cancel := context.WithTimeout(ctx, keychainTimeout)
	defer cancel()
	value, err := blocking.Call(bounded, func() (string, error) {
		if err := findKeychain(); err != nil {
			return "", err
		}
		return call()
	})
	switch {
	case err == nil:
		return value, nil
	case ctx.Err() != nil:
		return "", ctx.Err()
	case bounded.Err() != nil:
		return "", fmt.Errorf("%w (no answer in %v)", ErrLocked, keychainTimeout)
	default:
		return "", fmt.Errorf("%w (%w)", ErrLocked, err)
	}
}
