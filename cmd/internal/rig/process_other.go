//go:build !linux && !windows

package rig

import "syscall"

func processAttributes() *syscall.SysProcAttr { return nil }
