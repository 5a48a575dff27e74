package home

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"time"

	"github.com/gofrs/flock"

	"proceed-mcp/state/fault"
)

const (
	// brokerLockWait outlasts a probe by Holder, and the exit of a broker that was just killed.
	brokerLockWait = 250 * time.Millisecond
	editLockWait   = 30 * time.Second
	lockRetry      = 2 * time.Millisecond

	// holderFormat follows the file's first byte, which Windows lets nobody else read while it is locked.
	holderFormat = "\"pid\":%d}\n"
)

// Lock is held by the operating system, so it ends with its process.
type Lock struct{ files []*flock.Flock }

// Release ends the lock. The file stays, since deleting it would let two processes lock two files.
func (l *Lock) Release() {
	for _, file := range l.files {
		_ = file.Unlock()
	}
}

// brokerLocks has the folder too, because people delete lock files, and prune would then replace
// the journal under a running broker. Windows locks no folders, and lets nobody delete an open file.
func (h *Home) brokerLocks(flag int) []*flock.Flock {
	locks := []*flock.Flock{flock.New(h.path(brokerLockName), flock.SetFlag(flag))}
	if runtime.GOOS != "windows" {
		locks = append(locks, flock.New(h.Dir, flock.SetFlag(os.O_RDONLY)))
	}
	return locks
}

// Lock takes the sole right to write the journal, in a folder that is fit to run a broker.
func (h *Home) Lock() (*Lock, error) {
	_, controlErr := h.Control()
	if err := cmp.Or(controlErr, checkMine(h.Dir), Audit(h.Dir)); err != nil {
		return nil, failure(err)
	}
	file, err := os.OpenFile(h.path(brokerLockName), os.O_WRONLY|os.O_CREATE, 0o600)
	if err != nil {
		return nil, failure(err)
	}
	defer file.Close()
	_, _ = file.WriteString("{") // fails only where the holder has already written it
	lock, err := acquire(brokerLockWait, h.brokerLocks(os.O_RDWR|os.O_CREATE)...)
	if errors.Is(err, context.DeadlineExceeded) {
		return nil, fault.New(fault.BrokerUnavailable, "a broker is already running on %s, or prune is (%s); "+
			"stop it first (a service, with proceed-mcp service stop)", h.Dir, NamePID(h.holderPID()))
	}
	if err != nil {
		return nil, failure(err)
	}
	holder := fmt.Appendf(nil, holderFormat, os.Getpid())
	_, err = file.WriteAt(holder, 1)
	if err := errors.Join(err, file.Truncate(int64(1+len(holder)))); err != nil {
		lock.Release()
		return nil, failure(err)
	}
	return lock, nil
}

// Holder reports whether a live process holds the lock, and which. It changes nothing.
func (h *Home) Holder() (pid int, held bool, err error) {
	for _, probe := range h.brokerLocks(os.O_RDONLY) {
		free, err := probe.TryRLock()
		_ = probe.Close()
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return 0, false, failure(err)
		}
		if err == nil && !free {
			return h.holderPID(), true, nil
		}
	}
	return 0, false, nil
}

// NamePID names the lock's holder in a message. Its pid is 0 if the lock file was deleted.
func NamePID(pid int) string {
	if pid == 0 {
		return "an unknown pid"
	}
	return fmt.Sprintf("pid %d", pid)
}

func (h *Home) holderPID() (pid int) {
	if file, err := os.Open(h.path(brokerLockName)); err == nil {
		defer file.Close()
		_, _ = fmt.Fscanf(io.NewSectionReader(file, 1, 64), holderFormat, &pid)
	}
	return pid
}

func lockEdits(dir string) (*Lock, error) {
	lock, err := LockFile(filepath.Join(dir, editLockName), editLockWait)
	if errors.Is(err, context.DeadlineExceeded) {
		return nil, fault.New(fault.BrokerUnavailable,
			"another command is changing %s; try again when it has ended", dir)
	}
	return lock, failure(err)
}

// LockFile makes processes take turns. If the wait is in vain, the error is context.DeadlineExceeded.
func LockFile(path string, wait time.Duration) (*Lock, error) {
	return acquire(wait, flock.New(path, flock.SetFlag(os.O_RDWR|os.O_CREATE)))
}

func acquire(wait time.Duration, files ...*flock.Flock) (*Lock, error) {
	ctx, cancel := context.WithTimeout(context.Background(), wait)
	defer cancel()
	lock := &Lock{files}
	for _, file := range files {
		if _, err := file.TryLockContext(ctx, lockRetry); err != nil {
			lock.Release()
			return nil, err
		}
	}
	return lock, nil
}
