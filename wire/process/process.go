// Package process tells whether another process still runs.
package process

import (
	"bytes"
	"errors"
	"os"
	"strconv"
	"syscall"
)

// Running is false for a process that has ended, even if its parent has yet to notice.
func Running(id int) bool {
	if id <= 0 {
		return false
	}
	found, err := os.FindProcess(id)
	if err != nil {
		return false
	}
	defer func() { _ = found.Release() }()
	if errors.Is(found.Signal(syscall.Signal(0)), os.ErrProcessDone) {
		return false
	}
	// Only Linux has this file. It reads like "42 (claude) Z 1 ..." for a zombie.
	status, _ := os.ReadFile("/proc/" + strconv.Itoa(id) + "/stat")
	return !bytes.HasPrefix(status[bytes.LastIndexByte(status, ')')+1:], []byte(" Z"))
}

// Namespace differs between two processes of one machine to which an id means different things, as in a container.
func Namespace() string {
	name, _ := os.Readlink("/proc/self/ns/pid") // other systems have only one
	return name
}
