//go:build !windows

package rig

import (
	"os"
	"syscall"
)

func interrupt(process *os.Process) error { return process.Signal(syscall.SIGTERM) }
