package checkin

import (
	"os"
	"path/filepath"
	"strings"
	"time"

	"proceed-mcp/state/approval"
	"proceed-mcp/state/home"
	"proceed-mcp/state/policy"
)

// A session has a few small files in the state folder. None is synced, since none holds an order or an answer.
const (
	doorbellSuffix = ".orders" // the broker's, while there is something to collect
	promptSuffix   = ".prompt" // the time of the last prompt
	folderSuffix   = ".folder" // where the agent works
	tokenSuffix    = ".pickup" // the token of a pickup that got no answer

	// keptFor bounds the files of a session that never said that it ended.
	keptFor = 7 * 24 * time.Hour
)

// sessionFiles is the path of a session's files, less their suffix.
type sessionFiles string

// filesOf leaves the owner out of the name, so that the guard need not read its credential.
func filesOf(stateDir string, session approval.Session) sessionFiles {
	return sessionFiles(filepath.Join(stateDir, home.SessionsName, policy.Digest(session.Agent, session.ID)))
}

func (f sessionFiles) read(suffix string) []byte {
	content, _ := os.ReadFile(string(f) + suffix) // a missing file says the same as an empty one
	return content
}

// replaceFile lets no reader see half of the content.
func replaceFile(path string, content []byte) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	draft := path + "." + approval.RandomHex(4)
	err := os.WriteFile(draft, content, 0o600)
	if err == nil {
		err = os.Rename(draft, path)
	}
	if err != nil {
		_ = os.Remove(draft)
	}
	return err
}

func (f sessionFiles) notePrompt() {
	if f.promptedAt() == 0 {
		removeOld(filepath.Dir(string(f)))
	}
	_ = replaceFile(string(f)+promptSuffix, []byte(approval.At(time.Now()).String())) // the broker is told too
}

// promptedAt is zero if no prompt is known.
func (f sessionFiles) promptedAt() (at approval.Instant) {
	if at.UnmarshalText(f.read(promptSuffix)) != nil {
		return 0
	}
	return at
}

func (f sessionFiles) noteFolder(folder string) {
	if folder != string(f.read(folderSuffix)) {
		_ = replaceFile(string(f)+folderSuffix, []byte(folder)) // without it, the session has no Diff
	}
}

// FolderOf is where a session works, or empty if its hooks do not share this state folder. It comes from a file and not
// over the link, or an owner on another machine could have the broker send out any project of its own.
func FolderOf(stateDir string, session approval.Session) string {
	return string(filesOf(stateDir, session).read(folderSuffix))
}

func (f sessionFiles) keepUnansweredToken(token string) {
	_ = replaceFile(string(f)+tokenSuffix, []byte(token)) // without it, only messages that were on their way are lost
}

// takeUnansweredToken gives the token to one of several hooks that run at once: the one that removes its file.
func (f sessionFiles) takeUnansweredToken() string {
	token := f.read(tokenSuffix)
	if len(token) == 0 || os.Remove(string(f)+tokenSuffix) != nil {
		return ""
	}
	return string(token)
}

// removeOwn removes the files that hooks wrote.
func (f sessionFiles) removeOwn() {
	for _, suffix := range []string{promptSuffix, folderSuffix, tokenSuffix} {
		_ = os.Remove(string(f) + suffix)
	}
}

func removeOld(folder string) {
	entries, _ := os.ReadDir(folder) // the first session finds no folder
	for _, entry := range entries {
		info, err := entry.Info()
		if err == nil && time.Since(info.ModTime()) > keptFor && !strings.HasSuffix(entry.Name(), doorbellSuffix) {
			_ = os.Remove(filepath.Join(folder, entry.Name()))
		}
	}
}
