// Package process looks at other processes: whether they still run, and who started them.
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

// Command gives the words of a process and its parent's id, or nothing. Windows has neither /proc nor ps.
func Command(id int) (words []string, parent int) {
	folder := "/proc/" + strconv.Itoa(id)
	if line, err := os.ReadFile(folder + "/cmdline"); err == nil {
		status, _ := os.ReadFile(folder + "/status")
		_, rest, _ := strings.Cut(string(status), "\nPPid:")
		_, _ = fmt.Sscan(rest, &parent) // It stays 0 for a process that has just gone.
		return strings.Split(string(line), "\x00"), parent
	}
	line, _ := exec.Command("ps", "-ww", "-o", "ppid=", "-o", "args=", "-p", strconv.Itoa(id)).Output()
	if words = strings.Fields(string(line)); len(words) == 0 {
		return nil, 0
	}
	parent, _ = strconv.Atoi(words[0])
	return words[1:], parent
}

// Ancestors lists this process's parent, its parent, and so on. It is empty where Command knows nothing.
func Ancestors() (ids []int) {
	const most = 8
	for id := os.Getppid(); len(ids) < most; {
		words, parent := Command(id)
		if len(words) == 0 {
			break
		}
		ids, id = append(ids, id), parent
	}
	return ids
}
