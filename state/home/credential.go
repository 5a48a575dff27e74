package home

import (
	"bytes"
	"crypto/rand"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"io/fs"

	"proceed-mcp/state/fault"
	"proceed-mcp/state/journal"
)

// Credential is a secret shared by the broker and one kind of client. It prints, logs and marshals as a placeholder.
type Credential [32]byte

const placeholder = "[credential]"

// Format implements fmt.Formatter.
func (Credential) Format(f fmt.State, _ rune) { _, _ = io.WriteString(f, placeholder) }

// MarshalText implements encoding.TextMarshaler, which slog and JSON use.
func (Credential) MarshalText() ([]byte, error) { return []byte(placeholder), nil }

func newCredential() Credential {
	var c Credential
	rand.Read(c[:])
	return c
}

func (c Credential) save(credentials journal.Folder, name string) error {
	return journal.Replace(credentials, name, journal.Bytes(append(hex.AppendEncode(nil, c[:]), '\n')))
}

var errNoCredential = errors.New("is not 64 hex digits")

func (h *Home) readCredential(name string) (Credential, error) {
	text, err := ReadPrivate(h.path(credentialsName, name))
	if err != nil {
		return Credential{}, err
	}
	raw, err := hex.AppendDecode(nil, bytes.TrimSpace(text))
	if err != nil || len(raw) != len(Credential{}) {
		return Credential{}, errNoCredential
	}
	return Credential(raw), nil
}

// credentialFailure explains an error of readCredential.
func (h *Home) credentialFailure(name string, err error, fix string) error {
	switch path := h.path(credentialsName, name); {
	case errors.Is(err, fs.ErrNotExist):
		return fault.New(fault.StorageFailure, "%s is missing; a person must %s", path, fix)
	case errors.Is(err, errNoCredential):
		return fault.New(fault.StorageFailure, "%s %v; a person must %s", path, err, fix)
	default:
		return failure(err)
	}
}

// Control returns the credential that administers the broker.
func (h *Home) Control() (Credential, error) {
	if err := h.RefuseExported(); err != nil {
		return Credential{}, err
	}
	credential, err := h.readCredential(controlName)
	return credential, h.credentialFailure(controlName, err,
		"put 64 random hex digits in it, keep it private, and start the broker again")
}
