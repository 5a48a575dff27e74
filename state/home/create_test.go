package home

import (
	"io/fs"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"proceed-mcp/state/fault"
	"proceed-mcp/state/journal/journaltest"
	"proceed-mcp/state/ledger"
)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func wantFault(t *testing.T, err error, code fault.Code, words string) {
	t.Helper()
	if !fault.Is(err, code) || !strings.Contains(err.Error(), words) {
		t.Errorf("got %v, want %s with %q", err, code, words)
	}
}

func newHome(t *testing.T, owners ...string) *Home {
	t.Helper()
	dir := filepath.Join(t.TempDir(), "new parent", "it's state")
	check(t, Init(dir, DefaultPort))
	h, err := Open(dir)
	check(t, err)
	for _, id := range owners {
		check(t, h.AddOwner(id, ""))
	}
	return h
}

func files(t *testing.T, dir string) (names []string) {
	t.Helper()
	check(t, fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			names = append(names, name)
		}
		return err
	}))
	return names
}

func TestInitLeavesAWholeFolderOrAVacantOneAfterAFaultAtEveryCall(t *testing.T) {
	t.Parallel()
	settings := newConfig(DefaultPort)
	wantWhole := func(disk *journaltest.Disk) {
		t.Helper()
		credentials, err := disk.Subfolder(credentialsName)
		check(t, err)
		token := credentials.(*journaltest.Disk).Content(controlName)
		_, _, err = ledger.Open(disk)
		if err != nil || len(token) != 65 || slices.Contains(token, 0) || !slices.Equal(disk.Content(ConfigName), settings.encode()) {
			t.Fatalf("neither vacant nor whole: files %q, journal %v, %d bytes of token", disk.Names(), err, len(token))
		}
	}
	for _, failure := range journaltest.Faults() {
		journaltest.New().Sweep(failure, func(disk *journaltest.Disk, _ int) {
			err := populate(disk, settings, fillBroker)
			for _, fate := range journaltest.Fates() {
				restarted := disk.Crash(fate)
				if err != nil && vacant(restarted.Names()) {
					check(t, populate(restarted, settings, fillBroker))
				}
				wantWhole(restarted)
			}
		})
	}
}

func TestInitFinishesWhatAnInterruptedOneBegan(t *testing.T) {
	t.Parallel()
	h := newHome(t)
	check(t, os.Rename(h.path(ConfigName), h.path(unfinishedName)))
	_, err := Open(h.Dir)
	wantFault(t, err, fault.BrokerUnavailable, "no state")
	wantFault(t, newHome(t, "a").Export("a", h.Dir), fault.InvalidArgument, "not an empty folder")
	check(t, Init(h.Dir, 5000))
	h, err = Open(h.Dir)
	check(t, err)
	if h.Port != 5000 {
		t.Errorf("the port is %d", h.Port)
	}
}

func TestInitNeverReplacesAJournalWhoseConfigIsGone(t *testing.T) {
	t.Parallel()
	h := newHome(t)
	check(t, os.Remove(h.path(ConfigName)))
	wantFault(t, Init(h.Dir, DefaultPort), fault.InvalidArgument, "untouched")
	_, err := Open(h.Dir)
	wantFault(t, err, fault.StorageFailure, "config.json is missing")
}

func TestOneOfManyInitsWins(t *testing.T) {
	t.Parallel()
	dir := filepath.Join(t.TempDir(), "state")
	var wins, winner atomic.Int64
	var group sync.WaitGroup
	for port := 5000; port < 5008; port++ {
		group.Go(func() {
			if err := Init(dir, port); err != nil {
				wantFault(t, err, fault.InvalidArgument, "untouched")
				return
			}
			wins.Add(1)
			winner.Store(int64(port))
		})
	}
	group.Wait()
	h, err := Open(dir)
	check(t, err)
	if wins.Load() != 1 || int64(h.Port) != winner.Load() {
		t.Errorf("%d won, with port %d; the folder has %d", wins.Load(), winner.Load(), h.Port)
	}
}

func TestExportHoldsOneOwnerAndAdministersNothing(t *testing.T) {
	t.Parallel()
	h, to := newHome(t, "default", "ci"), filepath.Join(t.TempDir(), "exported")
	check(t, h.Export("ci", to))
	if got := files(t, to); !slices.Equal(got, []string{"config.json", "credentials/owner.ci.token"}) {
		t.Errorf("exported %q", got)
	}
	exported, err := Open(to)
	check(t, err)
	want, err := h.Owner("ci")
	check(t, err)
	got, err := exported.Owners()
	check(t, err)
	if !reflect.DeepEqual(got, []Owner{want}) || exported.Port != h.Port {
		t.Errorf("exported %v on port %d", got, exported.Port)
	}
	_, controlErr := exported.Control()
	_, lockErr := exported.Lock()
	for _, err := range []error{controlErr, lockErr, exported.AddOwner("x", ""), exported.RemoveOwner("ci"), exported.Export("ci", to+"2")} {
		wantFault(t, err, fault.InvalidArgument, "exported folder")
	}
}
