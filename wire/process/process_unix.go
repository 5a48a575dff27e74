//go:build unix

package process

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"strconv"
	"strings"
	"syscall"
)

// Running is false for a process that has ended, even if its parent has yet to notice.
func Running(id int) bool {
	if id <= 0 || errors.Is(syscall.Kill(id, 0), syscall.ESRCH) {
		return false
	}
	// Only Linux has this file. It reads like "42 (claude) Z 1 ..." for a zombie.
	status, _ := os.ReadFile("/proc/" + strconv.Itoa(id) + "/stat")
	return !bytes.HasPrefix(status[bytes.LastIndexByte(status, ')')+1:], []byte(" Z"))
}

// Command gives the words of a process and its parent's id, or nothing.
func Command(id int) (words []string, parent int) {
	if id <= 0 {
		return nil, 0
	}
	folder := "/proc/" + strconv.Itoa(id)
	if line, err := os.ReadFile(folder + "/cmdline"); err == nil {
		status, _ := os.ReadFile(folder + "/status")
		_, rest, _ := strings.Cut(string(status), "\nPPid:")
		_, _ = fmt.Sscan(rest, &parent) // It stays 0 for a process that has just gone.
		return strings.Split(string(line), "\x00"), parent
	}
	line, _ := exec.Command("ps", "-ww", "-o", "ppid=", "-o", "args=", "-p", strconv.Itoa(id)).Output()
	words = strings.Fields(string(line))
	if len(words) == 0 {
		return nil, 0
	}
	parent, _ = strconv.Atoi(words[0])
	return words[1:], parent
}
