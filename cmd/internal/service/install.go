package service

import (
	"bytes"
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/go-json-experiment/json"

	"proceed-mcp/state/fault"
	"proceed-mcp/state/journal"
)

const receiptName = "service.json"

// receipt is what Install last wrote. A definition with another digest is a person's own work.
type receipt struct {
	Program string `json:"program"`
	Digest  string `json:"digest"`
}

func digest(definition []byte) string { return fmt.Sprintf("%x", sha256.Sum256(definition)) }

// receipt returns the zero value for a definition that a person wrote or changed.
func (t target) receipt(m manager) receipt {
	var r receipt
	text, _ := os.ReadFile(t.path(receiptName))
	definition, _ := os.ReadFile(m.file())
	if json.Unmarshal(text, &r) != nil || r.Digest != digest(definition) {
		return receipt{}
	}
	return r
}

// CheckProgram refuses a program that will be gone when the service next starts.
func CheckProgram(program string) error {
	folder := filepath.ToSlash(filepath.Dir(program))
	if strings.Contains(folder, "/go-build") && (strings.HasSuffix(folder, "/exe") || strings.HasSuffix(folder, "-d")) {
		return fault.New(fault.InvalidArgument, "this is a temporary build of go run, "+
			"which a service cannot start again; run go install ./cmd/proceed-mcp, and use that program")
	}
	return nil
}

// NoManager says why this session has no service manager, and is nil if it has one.
func (s *Service) NoManager(ctx context.Context) error { return s.native.available(ctx) }

// Install defines the service with the system's manager, and has it start at each login. It does not start it now.
// A definition that a person wrote is moved to backup.
func (s *Service) Install(ctx context.Context, program string) (backup string, err error) {
	if err := s.native.available(ctx); err != nil {
		return "", fault.New(fault.BrokerUnavailable, "there is no service manager here (%v); "+
			"proceed-mcp setup runs the broker in the background instead", err)
	}
	backup, err = s.install(ctx, s.native, program)
	if err == nil && isDefined(s.fallback) {
		_, err = s.remove(ctx, s.fallback)
	}
	return backup, err
}

// InstallBackground is Install for a session with no service manager.
func (s *Service) InstallBackground(ctx context.Context, program string) (backup string, err error) {
	return s.install(ctx, s.fallback, program)
}

// install leaves a definition that is right untouched, so its time of change tells whether the broker has read it.
func (s *Service) install(ctx context.Context, m manager, program string) (backup string, err error) {
	definition, err := m.define(program)
	if err := cmp.Or(CheckProgram(program), err); err != nil {
		return "", err
	}
	if before, readErr := os.ReadFile(m.file()); !bytes.Equal(before, definition) {
		if readErr == nil {
			backup, err = s.backUp(m)
		}
		if err == nil {
			err = writeDefinition(m.file(), definition)
		}
	}
	if want := (receipt{Program: program, Digest: digest(definition)}); err == nil && s.receipt(m) != want {
		err = s.saveReceipt(want)
	}
	if err != nil {
		return backup, fault.From(err, fault.StorageFailure)
	}
	return backup, m.register(ctx)
}

func (s *Service) saveReceipt(r receipt) error {
	text, err := json.Marshal(r)
	if err != nil {
		return err
	}
	return s.store.Put(receiptName, text)
}

func writeDefinition(path string, definition []byte) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	return journal.Replace(journal.OSFolder(filepath.Dir(path)), filepath.Base(path), journal.Bytes(definition))
}

// backUp moves aside a definition that is a person's own work, and never over an earlier backup.
func (s *Service) backUp(m manager) (string, error) {
	if s.receipt(m).Program != "" || m == s.fallback {
		return "", nil
	}
	for path, n := m.file()+".bak", 2; ; path, n = fmt.Sprintf("%s.%d.bak", m.file(), n), n+1 {
		if _, err := os.Lstat(path); err != nil {
			return path, os.Rename(m.file(), path)
		}
	}
}

// Uninstall stops the service and removes all that Install and the running service made. The stored tokens stay.
func (s *Service) Uninstall(ctx context.Context) (backup string, err error) {
	for _, m := range []manager{s.native, s.fallback} {
		if !isDefined(m) {
			continue
		}
		moved, err := s.remove(ctx, m)
		backup = cmp.Or(backup, moved)
		if err != nil {
			return backup, err
		}
	}
	for _, path := range append(s.processLocks(), s.path(receiptName), s.path(logName), s.path(oldLogName)) {
		if err := removeFile(path); err != nil {
			return backup, err
		}
	}
	s.store.RemoveIfEmpty()
	return backup, nil
}

func (s *Service) remove(ctx context.Context, m manager) (backup string, err error) {
	if err := m.stop(ctx); err != nil {
		return "", err
	}
	if err := m.unregister(ctx); err != nil {
		return "", err
	}
	if backup, err = s.backUp(m); err != nil {
		return "", fault.From(err, fault.StorageFailure)
	}
	return backup, removeFile(m.file())
}

func removeFile(path string) error {
	if err := os.Remove(path); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return fault.From(err, fault.StorageFailure)
	}
	return nil
}
