package rig

import "syscall"

// A test run that times out skips its cleanups; its brokers must not outlive it.
func processAttributes() *syscall.SysProcAttr {
	return &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL}
}
