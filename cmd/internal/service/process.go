package service

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"runtime/debug"
	"time"

	"github.com/gofrs/flock"

	"proceed-mcp/state/fault"
	"proceed-mcp/state/home"
)

const (
	// processLockFormat has the pid in the name, so a lock that is held always names a live process of ours.
	processLockFormat = "run-%d.lock"
	stopTimeout       = 15 * time.Second
)

// AdoptProcess makes this process the service's, for managers that keep no log or cannot say what runs.
// It points stdout and stderr at the log file, and holds a lock until leave is called or the process ends.
func (s *Service) AdoptProcess() (leave func(), err error) {
	if err := home.MakePrivateDir(s.store.Folder); err != nil {
		return nil, err
	}
	log, err := s.openLog()
	if err != nil {
		return nil, fault.From(err, fault.StorageFailure)
	}
	os.Stdout, os.Stderr = log, log
	_ = debug.SetCrashOutput(log, debug.CrashOptions{}) // the broker matters more than the trace of its crash
	for _, path := range s.processLocks() {
		if !locked(path) {
			_ = os.Remove(path) // left by a crash, and harmless if it stays
		}
	}
	lock := flock.New(s.path(fmt.Sprintf(processLockFormat, os.Getpid())))
	if err := lock.Lock(); err != nil {
		return nil, fault.From(err, fault.StorageFailure)
	}
	return func() {
		_ = lock.Unlock()
		_ = os.Remove(lock.Path())
	}, nil
}

func lockedPID(path string) (pid int) {
	_, _ = fmt.Sscanf(filepath.Base(path), processLockFormat, &pid) // another file leaves it 0
	return pid
}

func (t target) processLocks() (paths []string) {
	entries, _ := os.ReadDir(t.store.Folder) // without the folder nothing runs
	for _, entry := range entries {
		if lockedPID(entry.Name()) > 0 {
			paths = append(paths, t.path(entry.Name()))
		}
	}
	return paths
}

func locked(path string) bool {
	probe := flock.New(path, flock.SetFlag(os.O_RDONLY))
	defer probe.Close()
	free, err := probe.TryRLock()
	return err == nil && !free
}

// processes lists the pids that have called AdoptProcess and still run.
func (t target) processes() (pids []int) {
	for _, path := range t.processLocks() {
		if locked(path) {
			pids = append(pids, lockedPID(path))
		}
	}
	return pids
}

func (t target) stopProcesses(ctx context.Context) error {
	for _, pid := range t.processes() {
		if process, err := os.FindProcess(pid); err == nil {
			_ = process.Signal(stopSignal) // it may have ended since
			_ = process.Release()
		}
	}
	if poll(ctx, stopTimeout, func() bool { return len(t.processes()) == 0 }) != nil {
		return fault.New(fault.BrokerUnavailable, "the broker does not stop (pid %v); end it yourself", t.processes())
	}
	return nil
}
