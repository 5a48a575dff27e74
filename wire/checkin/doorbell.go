package checkin

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"

	"proceed-mcp/state/approval"
	"proceed-mcp/state/home"
	"proceed-mcp/wire/link"
)

// Doorbell tells a guard on the broker's state folder what there is to collect.
// The orders themselves are in the journal.
type Doorbell struct {
	StopAt   approval.Instant `json:"stop_at,omitzero"`
	Messages bool             `json:"messages,omitzero"`
	// Fingerprints name the denied calls that are approved, or about which the person is being asked.
	Fingerprints []string `json:"fingerprints,omitempty"`
}

// Set writes a session's doorbell, or removes it if there is nothing to collect.
func (b Doorbell) Set(stateDir string, session approval.Session) error {
	path := string(filesOf(stateDir, session)) + doorbellSuffix
	if b.StopAt == 0 && !b.Messages && len(b.Fingerprints) == 0 {
		if err := os.Remove(path); !errors.Is(err, fs.ErrNotExist) {
			return err
		}
		return nil
	}
	content, err := json.Marshal(b)
	if err != nil {
		return err
	}
	return replaceFile(path, content)
}

// RemoveOtherDoorbells is for a broker that starts, and knows these sessions.
func RemoveOtherDoorbells(stateDir string, known []approval.Session) {
	kept := map[string]bool{}
	for _, session := range known {
		kept[string(filesOf(stateDir, session))] = true
	}
	folder := filepath.Join(stateDir, home.SessionsName)
	entries, _ := os.ReadDir(folder) // there may be none
	for _, entry := range entries {
		path := filepath.Join(folder, entry.Name())
		if stem, isDoorbell := strings.CutSuffix(path, doorbellSuffix); isDoorbell && !kept[stem] {
			_ = os.Remove(path) // one that stays only makes a guard dial
		}
	}
}

func (f sessionFiles) readDoorbell() (bell Doorbell) {
	if content := f.read(doorbellSuffix); len(content) > 0 {
		_ = json.Unmarshal(content, &bell) // a power cut may have damaged it; the next broker writes it anew
	}
	return bell
}

func (b Doorbell) concerns(pickup link.Pickup) bool {
	return b.StopAt != 0 || b.Messages && pickup.Messages || slices.Contains(b.Fingerprints, pickup.Fingerprint)
}
