package undo

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"proceed-mcp/state/home"
	"proceed-mcp/state/snapshot"
	"proceed-mcp/wire/blocking"
	"proceed-mcp/wire/git"
)

// promptBudget is less than a person notices. In a project that needs more, the turn's first change waits instead.
const promptBudget = 100 * time.Millisecond

// Session is one session of an agent. Its hooks are separate processes, which share two files: a log,
// and a marker that is there while the turn's snapshot is due. Neither is synced, since a power cut ends the turn.
type Session struct {
	StateDir, Agent, ID string
	// Project is the project's root, and Folder is where the agent works.
	Project, Folder string
	// LatestTurn makes Start that of the latest turn, and not of the first.
	LatestTurn bool
}

// The words that start the lines of a session's log. A time and a value follow.
const (
	beganTurn    = "prompt"
	tookTurn     = "turn"
	tookSnapshot = "act"
	wasSlow      = "slow"
	endedTurn    = "end"
)

type logLine struct {
	word, value string
	time        time.Time
}

func (s Session) act(text string) Act {
	return Act{Project: s.Project, Agent: s.Agent, Session: s.ID, Text: text}
}

func (s Session) dir() string { return filepath.Join(home.SnapshotsDir(s.StateDir), "sessions") }

func (s Session) path(suffix string) string {
	return filepath.Join(s.dir(), fmt.Sprintf("%.12x%s", sha256.Sum256([]byte(s.Agent+"\x00"+s.ID)), suffix))
}

// note adds a line in one write, so that hooks need not take turns. Without it the person is only told less.
func (s Session) note(word, value string) {
	_ = os.Mkdir(s.dir(), 0o700)
	if log, err := os.OpenFile(s.path(".log"), os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600); err == nil {
		_, _ = fmt.Fprintf(log, "%s %d %s\n", word, time.Now().UnixMilli(), value)
		_ = log.Close()
	}
}

func (s Session) readLog() (lines []logLine) {
	log, _ := os.ReadFile(s.path(".log")) // A new session has none.
	for line := range strings.Lines(string(log)) {
		if fields := strings.SplitN(strings.TrimSuffix(line, "\n"), " ", 3); len(fields) == 3 {
			millis, _ := strconv.ParseInt(fields[1], 10, 64)
			lines = append(lines, logLine{fields[0], fields[2], time.UnixMilli(millis)})
		}
	}
	return lines
}

func is(word string) func(logLine) bool { return func(line logLine) bool { return line.word == word } }

// Root is the checkout in which the agent works, which may be a worktree of the project.
func (s Session) Root() string {
	project := filepath.FromSlash(s.Project)
	if repository := git.Find(followLinks(s.Folder)); repository != nil {
		if repository.Root == project || within(project, followLinks(repository.Common)) {
			return repository.Root
		}
	}
	return project
}

// BeginTurn makes the turn's snapshot due, and takes it if that is quick.
func (s Session) BeginTurn(ctx context.Context, prompt string) {
	store, err := snapshot.Open(s.StateDir)
	if _, statErr := os.Stat(s.Project); err != nil || statErr != nil || s.ID == "" || store.Limits.Off ||
		home.EnsurePrivateDir(store.Dir()) != nil {
		return
	}
	log := s.readLog()
	if len(log) == 0 {
		s.removeOlderThan(store.Limits.Age)
	}
	s.note(beganTurn, "")
	s.markDue(Act{Text: prompt}.record(snapshot.BeforeTurn).Act)
	if slices.ContainsFunc(log, is(wasSlow)) {
		return
	}
	// A sync cannot be interrupted, so it is left behind. After any failure here the snapshot stays due.
	ctx, cancel := context.WithTimeout(ctx, promptBudget)
	defer cancel()
	_, _ = blocking.Call(ctx, func() (struct{}, error) { return struct{}{}, s.takeIfDue(ctx) })
	if ctx.Err() != nil {
		s.note(wasSlow, "")
	}
}

func (s Session) markDue(prompt string) { _ = os.WriteFile(s.path(".due"), []byte(prompt), 0o600) }

func (s Session) removeOlderThan(age time.Duration) {
	entries, _ := os.ReadDir(s.dir())
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil && time.Since(info.ModTime()) > age {
			_ = os.Remove(filepath.Join(s.dir(), entry.Name()))
		}
	}
}

// BeforeChange returns once the turn's snapshot is taken, or has failed. Calls at the same time each take it.
func (s Session) BeforeChange(ctx context.Context) error {
	err := s.takeIfDue(ctx)
	if err != nil && ctx.Err() == nil {
		// It is not tried again, or each call of the turn would wait for it.
		_ = os.Remove(s.path(".due"))
	}
	return err
}

func (s Session) takeIfDue(ctx context.Context) error {
	prompt, err := os.ReadFile(s.path(".due"))
	if err != nil || s.Project == "" {
		return nil
	}
	id, err := s.takeTurn(ctx, string(prompt))
	if err != nil {
		return fmt.Errorf("this turn has no snapshot: %w", err)
	}
	if id != "" {
		s.note(tookTurn, id)
	}
	_ = os.Remove(s.path(".due"))
	return nil
}

func (s Session) takeTurn(ctx context.Context, prompt string) (id string, _ error) {
	store, err := snapshot.Open(s.StateDir)
	if err != nil || store.Limits.Off {
		return "", err
	}
	deadline := time.Now().Add(store.Limits.Time)
	act := s.act(prompt)
	act.Targets = []Target{{Path: s.Root(), Only: git.Unsaved &^ git.Ignored}}
	kept, _, err := look(ctx, deadline, s.StateDir, act)
	if err != nil {
		return "", err
	}
	record := act.record(snapshot.BeforeTurn)
	id, err = take(ctx, store, time.Until(deadline), record, smallest(kept.sources, store.Limits.Bytes))
	if errors.Is(err, context.DeadlineExceeded) && ctx.Err() == nil {
		// A few large files on a slow disk must not cost the small ones their snapshot.
		return take(ctx, store, store.Limits.Time, record, smallest(kept.sources, store.Limits.Bytes/16))
	}
	return id, err
}

// smallest keeps the smallest files that fit, and that can be read. Nobody could be asked about the others.
func smallest(sources []snapshot.Source, room int64) []snapshot.Source {
	sources = slices.Clone(sources)
	bySize := make([]*snapshot.Source, len(sources))
	for i := range sources {
		bySize[i] = &sources[i]
	}
	slices.SortStableFunc(bySize, func(a, b *snapshot.Source) int { return cmp.Compare(a.Size, b.Size) })
	for _, source := range bySize {
		read := source.Read
		if read == nil {
			continue
		}
		source.Read = func(ctx context.Context, to io.Writer) error {
			if err := read(ctx, to); !errors.Is(err, fs.ErrPermission) {
				return err
			}
			return fs.ErrNotExist
		}
		room -= source.Size
		if room < 0 {
			// It is named, so that undo does not put the committed file in its place.
			source.Role, source.Read = snapshot.Absent, nil
		}
	}
	return sources
}

// Start is a project as a session found it.
type Start struct {
	// Root is the checkout, and Commit its HEAD then. Commit is "" without git, and before the first commit.
	Root, Commit string
	// Files has what differed from that commit, by absolute path: the modified and untracked files, whose Content
	// the Reader has. One with the role snapshot.Absent was deleted, or has a Size and was too large to keep.
	Files  map[string]snapshot.File
	Reader *snapshot.Reader
}

// Start fails with snapshot.ErrNotFound if the session's first snapshot is not taken yet, or has expired.
func (s Session) Start(ctx context.Context) (Start, error) {
	store, err := snapshot.Open(s.StateDir)
	if err != nil {
		return Start{}, err
	}
	log := s.readLog()
	for s.LatestTurn && slices.ContainsFunc(log, is(beganTurn)) {
		log = log[slices.IndexFunc(log, is(beganTurn))+1:]
	}
	first := slices.IndexFunc(log, is(tookTurn))
	if first < 0 {
		return Start{}, snapshot.ErrNotFound
	}
	taken, err := store.Get(log[first].value)
	if err != nil {
		return Start{}, err
	}
	start := Start{Root: s.Root(), Files: map[string]snapshot.File{}, Reader: store.Reader()}
	files, err := start.Reader.Files(ctx, taken)
	for _, file := range files {
		switch {
		case file.Role == snapshot.Commit && start.Commit == "":
			start.Root, start.Commit = file.Repository, file.Object
		case file.Role == snapshot.Unsaved, file.Role == snapshot.Absent:
			start.Files[file.Path] = file
		}
	}
	return start, err
}
