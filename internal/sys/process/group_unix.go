//go:build unix

package process

import (
	"errors"
	"io/fs"
	"os/exec"
	"syscall"
)

// Shell returns the command that runs a line in the system's shell.
func Shell(line string) *exec.Cmd { return exec.Command("/bin/sh", "-c", line) }

// Executable reports whether a file is meant to be run.
func Executable(info fs.FileInfo) bool { return info.Mode().IsRegular() && info.Mode()&0o111 != 0 }

func start(cmd *exec.Cmd) (killGroup func(), err error) {
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	dieWithParent(cmd.SysProcAttr)
	if err := cmd.Start(); errors.Is(err, syscall.ENOEXEC) {
		return nil, errors.New("it can't be run: a script must start with a line such as #!/bin/sh")
	} else if errors.Is(err, syscall.ENOENT) {
		return nil, errors.New("it can't be run: the program on its #! line is missing, or that line ends with CRLF")
	} else if err != nil {
		return nil, err
	}
	return func() {
		// These fail when nothing is left. The second is for a leader that changed its group.
		_ = syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL)
		_ = cmd.Process.Kill()
	}, nil
}
