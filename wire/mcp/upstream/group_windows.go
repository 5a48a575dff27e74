package upstream

import (
	"errors"
	"os"
	"syscall"
	"unsafe"

	"golang.org/x/sys/windows"
)

// processGroup is a job object. Its handle stays open for our lifetime: Windows ends the job when that closes,
// even when we are killed outright.
type processGroup windows.Handle

func groupAttributes() *syscall.SysProcAttr { return nil }

func groupOf(server *os.Process) (processGroup, error) {
	job, err := windows.CreateJobObject(nil, nil)
	if err != nil {
		return 0, err
	}
	var limits windows.JOBOBJECT_EXTENDED_LIMIT_INFORMATION
	limits.BasicLimitInformation.LimitFlags = windows.JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE
	_, limitErr := windows.SetInformationJobObject(job, windows.JobObjectExtendedLimitInformation,
		uintptr(unsafe.Pointer(&limits)), uint32(unsafe.Sizeof(limits)))
	// Joining fails for a server that has already ended, which its reader then reports.
	handleErr := server.WithHandle(func(handle uintptr) {
		_ = windows.AssignProcessToJobObject(job, windows.Handle(handle))
	})
	return processGroup(job), errors.Join(limitErr, handleErr)
}

// Windows has no gentler way to end a program that ignores the end of its input.
func (g processGroup) terminate() { g.kill() }

func (g processGroup) kill() { _ = windows.TerminateJobObject(windows.Handle(g), 1) }
