package socket

import "syscall"

func peerOf(fd uintptr) (pid int) {
	if peer, err := syscall.GetsockoptUcred(int(fd), syscall.SOL_SOCKET, syscall.SO_PEERCRED); err == nil {
		return int(peer.Pid)
	}
	return 0
}
