package workspace

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"sync"
	"time"

	"proceed-mcp/state/policy/rules"
)

// RulesFile is the name of the rules file in the state folder.
const RulesFile = "rules.json"

// LoadRules reads the rules in a state folder once. Without a file it returns nil, which has no rules.
func LoadRules(stateDir string) (*rules.Set, error) { return NewRulesReader(stateDir).Current() }

// RulesReader serves a process that runs for long. It reads the file each time, so that a saved change
// applies at once, and parses it only after a change.
type RulesReader struct {
	path string

	mu    sync.Mutex
	saved []byte
	rules *rules.Set
	err   error
}

// NewRulesReader names the rules in a state folder.
func NewRulesReader(stateDir string) *RulesReader {
	return &RulesReader{path: filepath.Join(stateDir, RulesFile)}
}

// Current returns the last good rules, and what is wrong with the file if anything.
func (r *RulesReader) Current() (*rules.Set, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	switch saved, err := readThroughSave(r.path); {
	case errors.Is(err, fs.ErrNotExist) && !isLink(r.path):
		r.saved, r.rules, r.err = nil, nil, nil
	case err != nil:
		r.saved, r.err = nil, fmt.Errorf("cannot read the rules: %w", err)
	case r.saved == nil || !bytes.Equal(saved, r.saved):
		r.saved, r.err = saved, nil
		if parsed, err := rules.Parse(saved); err != nil {
			r.err = fmt.Errorf("%s, %w", r.path, err)
		} else {
			r.rules = parsed
		}
	}
	return r.rules, r.err
}

// readThroughSave looks twice for a missing file in a folder that has just changed,
// since some editors move a file away before they write the new one.
func readThroughSave(path string) ([]byte, error) {
	const saveTime = 50 * time.Millisecond
	saved, err := os.ReadFile(path)
	if !errors.Is(err, fs.ErrNotExist) {
		return saved, err
	}
	folder, statErr := os.Stat(filepath.Dir(path))
	if statErr != nil || time.Since(folder.ModTime()).Abs() >= saveTime {
		return nil, err
	}
	time.Sleep(saveTime - time.Since(folder.ModTime()))
	return os.ReadFile(path)
}

// isLink tells a broken link, which is a mistake, from a missing file, which means no rules.
func isLink(path string) bool {
	_, err := os.Readlink(path)
	return err == nil
}
