package rig

import (
	"errors"
	"fmt"
	"os"
	"syscall"

	"golang.org/x/sys/windows"
)

// Ctrl+Break goes to a whole process group, so each process gets its own.
func processAttributes() *syscall.SysProcAttr {
	return &syscall.SysProcAttr{CreationFlags: windows.CREATE_NEW_PROCESS_GROUP}
}

func interrupt(process *os.Process) error {
	if _, err := windows.GetConsoleCP(); err != nil {
		return fmt.Errorf("%w: Ctrl+Break needs a console: %w", errors.ErrUnsupported, err)
	}
	return windows.GenerateConsoleCtrlEvent(windows.CTRL_BREAK_EVENT, uint32(process.Pid))
}
