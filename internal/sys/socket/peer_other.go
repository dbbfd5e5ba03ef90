//go:build !linux

package socket

func peerOf(uintptr) (pid int) { return 0 }
