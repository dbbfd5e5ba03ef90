//go:build unix && !linux

package process

import "syscall"

// dieWithParent can do nothing here, where the system has no such signal.
func dieWithParent(*syscall.SysProcAttr) {}
