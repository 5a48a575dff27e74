// Package tokens keeps the chat tokens that setup was given, and the network settings that it ran with.
//
// A token is in the OS keychain or, where there is none, in a private file outside the state folder. Export copies
// what is stored into the variables that this process lacks, so the environment wins and each chat reads only that.
// A keychain takes 10 ms or more and may show a dialog, so no hook may use this package.
package tokens

import (
	"context"
	"errors"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"proceed-mcp/state/fault"
	"proceed-mcp/state/home"
	"proceed-mcp/state/journal"
	"proceed-mcp/wire/backoff"
)

// Token names a token by the variable that overrides it.
type Token string

// Value is the token in this process's environment, or "".
func (t Token) Value() string { return strings.TrimSpace(os.Getenv(string(t))) }

// Place is where a token is stored.
type Place int

// The places.
const (
	Nowhere Place = iota
	InKeychain
	InFile
)

const fileName = "tokens.json"

// record is the private file. It lists the tokens in the keychain too, so that nobody else's start asks the keychain.
type record struct {
	StateDir string          `json:"state_dir"`
	Tokens   map[Token]entry `json:"tokens"`
	// Network holds variables by name. A proxy's address may have a password in it.
	Network map[string]string `json:"network"`
}

type entry struct {
	InKeychain bool   `json:"in_keychain,omitzero"`
	Value      string `json:"value,omitzero"`
}

// Path is the private file.
func (s *Store) Path() string { return filepath.Join(s.Folder, fileName) }

func (s *Store) read() (record, error) {
	r := record{Tokens: map[Token]entry{}, Network: map[string]string{}}
	text, err := home.ReadPrivate(s.Path())
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return r, nil
	case err != nil:
		return r, fault.From(err, fault.StorageFailure)
	// The decoder's own error could quote a token.
	case json.Unmarshal(text, &r) != nil || r.Tokens == nil || r.Network == nil:
		return record{}, fault.New(fault.StorageFailure, "%s is damaged; delete it and run proceed-mcp setup", s.Path())
	}
	return r, nil
}

func (s *Store) write(r record) error {
	r.StateDir = s.stateDir
	text, err := json.Marshal(r, json.Deterministic(true), jsontext.WithIndent("  "))
	if err == nil {
		err = s.Put(fileName, append(text, '\n'))
	}
	return err
}

// Put replaces a file in the store's folder in one step.
func (s *Store) Put(name string, content []byte) error {
	if err := s.makeFolder(); err != nil {
		return err
	}
	if err := journal.Replace(journal.OSFolder(s.Folder), name, journal.Bytes(content)); err != nil {
		return fault.New(fault.StorageFailure,
			"%v; check that this account may write there, and that the disk has space",
			err)
	}
	return nil
}

// Places says where each stored token is, without asking the keychain.
func (s *Store) Places() (map[Token]Place, error) {
	r, err := s.read()
	places := map[Token]Place{}
	for token, stored := range r.Tokens {
		places[token] = InFile
		if stored.InKeychain {
			places[token] = InKeychain
		}
	}
	return places, err
}

// HoldsAny reports whether any of these tokens is stored. A file that cannot be read holds none.
func (s *Store) HoldsAny(variables []string) bool {
	places, _ := s.Places()
	return slices.ContainsFunc(variables, func(name string) bool { return places[Token(name)] != Nowhere })
}

// Get returns a stored token, or "". The error for a keychain that does not answer is ErrLocked.
func (s *Store) Get(ctx context.Context, token Token) (string, error) {
	r, err := s.read()
	if err != nil || !r.Tokens[token].InKeychain {
		return r.Tokens[token].Value, err
	}
	return s.item(token).get(ctx)
}

// Save stores a token in the keychain if that is wanted and works, and otherwise in the private file.
func (s *Store) Save(ctx context.Context, token Token, value string, wanted Place) (Place, error) {
	r, err := s.read()
	if err != nil {
		return Nowhere, err
	}
	if wanted == InKeychain && s.item(token).set(ctx, value) == nil {
		r.Tokens[token] = entry{InKeychain: true}
		return InKeychain, s.write(r)
	}
	if err := ctx.Err(); err != nil {
		return Nowhere, err
	}
	replaced := r.Tokens[token]
	r.Tokens[token] = entry{Value: value}
	if err := s.write(r); err != nil {
		return Nowhere, err
	}
	if replaced.InKeychain && wanted == InFile {
		_ = s.item(token).remove(ctx) // an item that stays in a locked keychain is never read again
	}
	return InFile, nil
}

// Forget removes the tokens and the network settings. It keeps the list while the keychain holds on to a token.
func (s *Store) Forget(ctx context.Context) error {
	r, err := s.read()
	if err != nil {
		return err
	}
	for token, stored := range r.Tokens {
		if !stored.InKeychain {
			continue
		}
		if err := s.item(token).remove(ctx); err != nil {
			return err
		}
	}
	if err := os.Remove(s.Path()); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return fault.From(err, fault.StorageFailure)
	}
	s.RemoveIfEmpty()
	return nil
}

// RemoveIfEmpty removes the store's folder, and then its parent, unless more than setup's lock is left in them.
func (s *Store) RemoveIfEmpty() {
	_ = os.Remove(filepath.Join(s.Folder, lockName))
	_ = os.Remove(s.Folder)
	_ = os.Remove(filepath.Dir(s.Folder))
}

// Export sets each stored variable that this process lacks. It must precede the first HTTP request, which fixes the
// proxy for good. After ErrLocked, all that is not in the keychain has been set.
func (s *Store) Export(ctx context.Context) error {
	r, err := s.read()
	if err != nil {
		return err
	}
	exportNetwork(r.Network)
	var locked error
	for _, token := range slices.Sorted(maps.Keys(r.Tokens)) {
		stored := r.Tokens[token]
		if token.Value() != "" || !home.HoldsChatToken(string(token)) {
			continue
		}
		if stored.InKeychain && locked == nil {
			stored.Value, locked = s.item(token).get(ctx)
		}
		if stored.Value != "" {
			_ = os.Setenv(string(token), stored.Value) // fails only for a NUL, which no token has
		}
	}
	return locked
}

// Await is Export that waits for a locked keychain, and calls onLocked once if it must.
func (s *Store) Await(ctx context.Context, onLocked func(error)) error {
	err := s.Export(ctx)
	if errors.Is(err, ErrLocked) {
		onLocked(err)
	}
	for attempt := 1; errors.Is(err, ErrLocked); attempt++ {
		if err := backoff.Sleep(ctx, retryInterval); err != nil {
			return err
		}
		if worthRetrying(ctx, attempt) {
			err = s.Export(ctx)
		}
	}
	return err
}
