package snapshot

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"proceed-mcp/state/home"
	"proceed-mcp/state/journal"
	"proceed-mcp/state/journal/journaltest"
)

const day = 24 * time.Hour

// fixture is a store in memory, with a clock that the test moves.
type fixture struct {
	*Store
	t     *testing.T
	disk  *journaltest.Disk
	clock time.Time
}

func newFixture(t *testing.T) *fixture {
	return (&fixture{t: t, clock: time.Unix(1_800_000_000, 0)}).on(journaltest.New())
}

// on is the same store as another process finds it.
func (f *fixture) on(disk *journaltest.Disk) *fixture {
	next := &fixture{t: f.t, disk: disk, clock: f.clock}
	next.Store = &Store{
		Limits: home.SnapshotLimits{Age: 14 * day, StoreBytes: 1 << 20, Bytes: 1 << 20, Time: time.Minute},
		folder: disk,
		lock:   func(time.Duration) (func(), error) { return func() {}, nil },
		now:    func() time.Time { return next.clock },
	}
	return next
}

func sourcesOf(contents ...string) (sources []Source) {
	for i, content := range contents {
		sources = append(sources, Source{File{Role: Unsaved, Path: fmt.Sprint("/\xff\n", i)}, func(_ context.Context, to io.Writer) error {
			_, err := io.WriteString(to, content)
			return err
		}})
	}
	return sources
}

// try takes a snapshot whose act lists its contents, so that whole can check it.
func (f *fixture) try(kind Kind, contents ...string) (Snapshot, error) {
	f.clock = f.clock.Add(time.Second)
	return f.Take(f.t.Context(), time.Minute, Snapshot{Kind: kind, Act: brief(contents)}, sourcesOf(contents...))
}

func brief(contents []string) (text string) {
	for _, content := range contents {
		text += fmt.Sprintf("%.8s:%d ", content, len(content))
	}
	return text
}

func (f *fixture) take(kind Kind, contents ...string) string {
	f.t.Helper()
	snapshot, err := f.try(kind, contents...)
	f.ok(err)
	return snapshot.ID
}

func (f *fixture) ok(err error) {
	f.t.Helper()
	if err != nil {
		f.t.Fatal(err)
	}
}

func contentsOf(ctx context.Context, store *Store, id string) (contents []string, _ error) {
	snapshot, err := store.Get(id)
	if err != nil {
		return nil, err
	}
	reader := store.Reader()
	files, err := reader.Files(ctx, snapshot)
	for _, file := range files {
		var content strings.Builder
		if err := reader.Copy(ctx, &content, file.Content); err != nil {
			return nil, err
		}
		contents = append(contents, content.String())
	}
	return contents, err
}

// whole checks every listed snapshot, and returns their ids, oldest first.
func (f *fixture) whole() (ids []string) {
	f.t.Helper()
	snapshots, damaged, err := f.List()
	if err != nil || len(damaged) > 0 {
		f.t.Fatalf("list: %v, damaged %v", err, damaged)
	}
	for _, snapshot := range slices.Backward(snapshots) {
		contents, err := contentsOf(f.t.Context(), f.Store, snapshot.ID)
		if err != nil || brief(contents) != snapshot.Act {
			f.t.Fatalf("snapshot of %q has %q, %v", snapshot.Act, brief(contents), err)
		}
		ids = append(ids, snapshot.ID)
	}
	return ids
}

func (f *fixture) want(ids ...string) {
	f.t.Helper()
	if diff := cmp.Diff(ids, f.whole()); diff != "" {
		f.t.Fatalf("-want +got:\n%s", diff)
	}
}

// wantCopies counts a text in all the store's files.
func (f *fixture) wantCopies(text string, want int) {
	f.t.Helper()
	got := 0
	for _, name := range f.disk.Names() {
		got += bytes.Count(f.disk.Content(name), []byte(text))
	}
	if got != want {
		f.t.Fatalf("the store has %.20q %d times, want %d", text, got, want)
	}
}

func (f *fixture) expire() {
	f.t.Helper()
	f.ok(f.Expire(f.t.Context()))
}

func (f *fixture) forget(ids ...string) error {
	return f.Forget(f.t.Context(), func(id string) bool { return slices.Contains(ids, id) })
}

func TestContentIsStoredOnceAndGoesWithItsLastSnapshot(t *testing.T) {
	f := newFixture(t)
	first := f.take(BeforeAct, "shared content", "secret content", "shared content", "")
	second := f.take(BeforeAct, "shared content")
	f.wantCopies("shared content", 1)

	f.ok(f.forget(first))
	f.want(second)
	f.wantCopies("secret", 0)
	if again := f.take(BeforeAct, "shared content"); again != second {
		t.Errorf("one act has the snapshots %s and %s", second, again)
	}
	third := f.take(BeforeTurn, "shared content")
	f.wantCopies("shared content", 1)

	f.ok(f.forget(second, third))
	if names := f.disk.Names(); !slices.Equal(names, []string{indexName}) {
		t.Errorf("left: %v", names)
	}
}

func TestASnapshotCostsTwoSyncs(t *testing.T) {
	f, syncs := newFixture(t), 0
	f.disk.Intercept(func(op journaltest.Op) error {
		if op == journaltest.Sync || op == journaltest.SyncFolder {
			syncs++
		}
		return nil
	})
	f.take(BeforeAct, strings.Split("many small files", "")...)
	if syncs != 2 {
		t.Errorf("%d syncs", syncs)
	}
}

func TestOldSnapshotsExpire(t *testing.T) {
	f := newFixture(t)
	f.take(BeforeAct, "older content", "shared content")
	f.clock = f.clock.Add(13 * day)
	newer := f.take(BeforeAct, "shared content")
	f.clock = f.clock.Add(2 * day)
	f.expire()
	f.want(newer)
	f.wantCopies("older content", 0)
}

func TestAFullStoreDropsTurnsFirstAndThenTheOldest(t *testing.T) {
	f := newFixture(t)
	take := func(kind Kind, letter string) string {
		defer f.expire()
		return f.take(kind, strings.Repeat(letter, 300_000))
	}
	a, turn, b := take(BeforeAct, "a"), take(BeforeTurn, "t"), take(BeforeAct, "b")
	f.want(a, turn, b)
	c := take(BeforeAct, "c")
	f.want(a, b, c)
	d := take(BeforeAct, "d")
	f.want(b, c, d)

	largest := f.take(BeforeAct, strings.Repeat("e", 1<<20))
	f.expire()
	f.want(largest)
	if _, err := f.try(BeforeAct, strings.Repeat("f", 1<<20+1)); err == nil || !strings.Contains(err.Error(), "1 MiB at most") {
		t.Errorf("got %v", err)
	}
}

func TestAFileThatChangesOrGoesMeanwhileIsKeptAsItWasCopied(t *testing.T) {
	f := newFixture(t)
	reads := map[string]int{}
	source := func(name string, second error) Source {
		return Source{Read: func(_ context.Context, to io.Writer) error {
			if reads[name]++; reads[name] == 2 && second != nil {
				return second
			}
			_, err := fmt.Fprint(to, name, reads[name])
			return err
		}}
	}
	taken, err := f.Take(t.Context(), time.Minute, Snapshot{Act: brief([]string{"log2"})},
		[]Source{source("gone", fs.ErrNotExist), source("log", nil)})
	f.ok(err)
	f.want(taken.ID)
}

// Each I/O call of taking and of forgetting fails in each way, and then the machine crashes in each way.
func TestACrashAtAnyCallLosesNothing(t *testing.T) {
	f := newFixture(t)
	large := strings.Repeat("large", 14_000)
	first, second := f.take(BeforeAct, "one", "two"), f.take(BeforeTurn, "two", "three")
	kept := f.take(BeforeAct, "three", "one")
	type outcome struct{ promised, gone []string }
	steps := map[string]func(*fixture) outcome{
		"take": func(f *fixture) outcome {
			promised := []string{first, second, kept}
			if taken, err := f.try(BeforeAct, "one", large, "four"); err == nil {
				promised = append(promised, taken.ID)
			}
			return outcome{promised: promised}
		},
		"forget": func(f *fixture) outcome {
			if f.forget(first, second) != nil {
				return outcome{promised: []string{kept}}
			}
			return outcome{[]string{kept}, []string{first, second}}
		},
		// No pack is rewritten here, so no later sync can stand in for a missing one.
		"forget the newest": func(f *fixture) outcome {
			if f.forget(kept) != nil {
				return outcome{promised: []string{first, second}}
			}
			return outcome{[]string{first, second}, []string{kept}}
		},
	}
	for name, step := range steps {
		for _, failure := range journaltest.Faults() {
			calls := f.disk.Sweep(failure, func(disk *journaltest.Disk, call int) {
				told := step(f.on(disk))
				promised, gone := told.promised, told.gone
				for _, fate := range journaltest.Fates() {
					next := f.on(disk.Crash(fate))
					listed := next.whole()
					isListed := func(id string) bool { return slices.Contains(listed, id) }
					if slices.ContainsFunc(gone, isListed) || len(slices.DeleteFunc(slices.Clone(promised), isListed)) > 0 {
						t.Fatalf("%s, %v at call %d, %v: listed %v, promised %v, gone %v", name, failure, call, fate, listed, promised, gone)
					}
					// The next snapshot must not lean on content that a power cut can still take.
					again := next.take(BeforeAct, "four", "two")
					if !slices.Contains(f.on(next.disk.Crash(journaltest.Lost)).whole(), again) {
						t.Fatalf("%s, %v at call %d, %v: the next snapshot was lost", name, failure, call, fate)
					}
				}
			})
			if calls < 20 {
				t.Errorf("%s made only %d calls", name, calls)
			}
		}
	}
}

func TestDamageIsNeverTakenForContent(t *testing.T) {
	f := newFixture(t)
	contents := []string{"first file", "second file"}
	id := f.take(BeforeAct, contents...)
	for _, name := range f.disk.Names() {
		for at := range f.disk.Content(name) {
			next := f.on(f.disk.Crash(journaltest.Kept))
			flipped := f.disk.Content(name)
			flipped[at] ^= 0x10
			f.ok(journal.Put(next.disk, name, journal.Bytes(flipped)))

			got, err := contentsOf(t.Context(), next.Store, id)
			health, verifyErr := next.Verify(t.Context())
			f.ok(verifyErr)
			if name == indexName && (!slices.Equal(got, contents) || len(health.Damaged) > 0) ||
				name != indexName && (!errors.Is(err, ErrDamaged) || !slices.Equal(health.Damaged, []string{id})) {
				t.Fatalf("byte %d of %s: got %q, %v, %+v", at, name, got, err, health)
			}
			// A new snapshot of the same files does not rely on the damaged copy.
			if got, err := contentsOf(t.Context(), next.Store, next.take(BeforeAct, contents...)); !slices.Equal(got, contents) {
				t.Fatalf("byte %d of %s: the next snapshot has %q, %v", at, name, got, err)
			}
		}
	}
}

func TestManyWritersAtOnce(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "state")
	shared := strings.Repeat("shared", 100_000)
	var all sync.WaitGroup
	for i := range 12 {
		all.Go(func() {
			store, _ := Open(dir)
			contents := []string{shared, fmt.Sprint(i)}
			taken, err := store.Take(t.Context(), time.Minute, Snapshot{}, sourcesOf(contents...))
			got, readErr := contentsOf(t.Context(), store, taken.ID)
			if err != nil || !slices.Equal(got, contents) {
				t.Errorf("writer %d: %v, %v", i, err, readErr)
			}
			if err := store.Forget(t.Context(), func(id string) bool { return id == taken.ID && i%2 == 0 }); err != nil {
				t.Error(err)
			}
		})
	}
	all.Wait()
	store, _ := Open(dir)
	health, err := store.Verify(t.Context())
	if err != nil || health.Snapshots != 6 || len(health.Damaged) > 0 || health.Bytes > int64(len(shared))+10_000 {
		t.Errorf("got %+v, %v", health, err)
	}
	if !home.Vacant(dir) {
		t.Error("snapshots keep a state folder from being set up")
	}
}

func TestMemoryDoesNotGrowWithAFile(t *testing.T) {
	const size = 32 << 20
	path := filepath.Join(t.TempDir(), "large")
	if err := errors.Join(os.WriteFile(path, nil, 0o600), os.Truncate(path, size)); err != nil {
		t.Fatal(err)
	}
	info, _ := os.Lstat(path)
	store, _ := Open(t.TempDir())
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	taken, err := store.Take(t.Context(), time.Minute, Snapshot{}, []Source{FromDisk(Unsaved, path, info)})
	health, _ := store.Verify(t.Context())
	runtime.ReadMemStats(&after)
	if used := after.TotalAlloc - before.TotalAlloc; err != nil || health.Bytes < size || used > size/16 {
		t.Errorf("snapshot %s of %d bytes took %d bytes of memory, %v", taken.ID, health.Bytes, used, err)
	}
}
