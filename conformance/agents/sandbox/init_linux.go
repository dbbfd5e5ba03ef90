package sandbox

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"syscall"

	"golang.org/x/sys/unix"
)

// system is what the sandbox sees of the machine, where it exists. Most of /etc is left
// out, because an agent would obey a machine's settings there.
var system = []string{"/usr", "/bin", "/lib", "/lib64", "/dev", "/etc/alternatives", "/etc/ld.so.cache"}

var etc = map[string]string{
	"passwd": fmt.Sprintf("user:x:%d:%d::%s:/bin/bash\n", nobody, nobody, Home),
	"group":  fmt.Sprintf("user:x:%d:\n", nobody),
	"hosts":  "127.0.0.1 localhost\n",
}

// environment is all that the test's body inherits.
var environment = []string{"HOME=" + Home, "PATH=/usr/bin:/bin", "SHELL=/bin/bash", "LANG=C.UTF-8"}

// Init must be the first call in TestMain. In the process that furnishes a sandbox it
// does that and exits. In any other it returns at once.
func Init() {
	if os.Args[0] != initName {
		return
	}
	var p plan
	err := json.Unmarshal([]byte(os.Args[1]), &p)
	if err == nil {
		err = p.furnish()
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		if refused(err) {
			os.Exit(exitRefused)
		}
		os.Exit(1)
	}
	if err := p.runTest(); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
	os.Exit(0)
}

// furnish builds a new root folder, moves into it, and brings loopback up.
func (p plan) furnish() error {
	unix.Umask(0o022)
	for _, step := range []func() error{p.makeRoot, p.mountPrograms, p.mountHome, p.enterRoot, raiseLoopback} {
		if err := step(); err != nil {
			return err
		}
	}
	return nil
}

func (p plan) makeRoot() error {
	// Otherwise the mounts that follow would also appear outside.
	if err := unix.Mount("", "/", "", unix.MS_REC|unix.MS_PRIVATE, ""); err != nil {
		return fmt.Errorf("making mounts private: %w", err)
	}
	for _, m := range []struct{ path, kind, options string }{
		{"/", "tmpfs", "mode=755"}, {"/etc", "tmpfs", "mode=755"}, {"/tmp", "tmpfs", "mode=1777"}, {"/proc", "proc", ""},
	} {
		target := filepath.Join(p.Root, m.path)
		if err := os.MkdirAll(target, 0o755); err != nil {
			return err
		}
		if err := unix.Mount(m.kind, target, m.kind, unix.MS_NOSUID|unix.MS_NODEV, m.options); err != nil {
			return fmt.Errorf("mounting %s: %w", m.path, err)
		}
	}
	for name, text := range etc {
		if err := os.WriteFile(filepath.Join(p.Root, "etc", name), []byte(text), 0o644); err != nil {
			return err
		}
	}
	return nil
}

func (p plan) mountPrograms() error {
	for _, path := range system {
		err := p.bind(path, path, unix.MOUNT_ATTR_RDONLY)
		if err != nil && !errors.Is(err, os.ErrNotExist) {
			return err
		}
	}
	for path, source := range p.Mounts {
		if err := p.bind(path, source, unix.MOUNT_ATTR_RDONLY); err != nil {
			return err
		}
	}
	self, err := os.Executable()
	if err != nil {
		return err
	}
	return p.bind(testPath, self, unix.MOUNT_ATTR_RDONLY)
}

func (p plan) mountHome() error {
	if err := os.Chown(p.Home, nobody, nobody); err != nil {
		return err
	}
	return p.bind(Home, p.Home, 0)
}

// bind shows the file or folder source at path in the new root.
func (p plan) bind(path, source string, attributes uint64) error {
	info, err := os.Stat(source)
	if err != nil {
		return err
	}
	target := filepath.Join(p.Root, path)
	if err := os.MkdirAll(filepath.Dir(target), 0o755); err != nil {
		return err
	}
	if info.IsDir() {
		err = os.Mkdir(target, 0o755)
	} else {
		err = os.WriteFile(target, nil, 0o644)
	}
	if err != nil {
		return err
	}
	if err := unix.Mount(source, target, "", unix.MS_BIND|unix.MS_REC, ""); err != nil {
		return fmt.Errorf("mounting %s: %w", path, err)
	}
	attr := unix.MountAttr{Attr_set: attributes | unix.MOUNT_ATTR_NOSUID}
	return os.NewSyscallError("mount_setattr", unix.MountSetattr(unix.AT_FDCWD, target, unix.AT_RECURSIVE, &attr))
}

// enterRoot swaps the roots and drops the old one, as pivot_root(2) describes.
func (p plan) enterRoot() error {
	if err := os.Chdir(p.Root); err != nil {
		return err
	}
	if err := unix.PivotRoot(".", "."); err != nil {
		return os.NewSyscallError("pivot_root", err)
	}
	return os.NewSyscallError("umount", unix.Unmount(".", unix.MNT_DETACH))
}

func raiseLoopback() error {
	socket, err := unix.Socket(unix.AF_INET, unix.SOCK_DGRAM|unix.SOCK_CLOEXEC, 0)
	if err != nil {
		return os.NewSyscallError("socket", err)
	}
	request, err := unix.NewIfreq("lo")
	if err == nil {
		request.SetUint16(unix.IFF_UP)
		err = unix.IoctlIfreq(socket, unix.SIOCSIFFLAGS, request)
	}
	return errors.Join(os.NewSyscallError("raising loopback", err), unix.Close(socket))
}

// runTest starts the test without privileges, and waits for it.
func (p plan) runTest() error {
	// These two settings belong to a thread, and a child has those of the thread that starts it.
	runtime.LockOSThread()
	if err := unix.Prctl(unix.PR_CAP_AMBIENT, unix.PR_CAP_AMBIENT_CLEAR_ALL, 0, 0, 0); err != nil {
		return os.NewSyscallError("prctl", err)
	}
	if err := unix.Prctl(unix.PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0); err != nil {
		return os.NewSyscallError("prctl", err)
	}
	// A session of its own keeps the test from the user's terminal.
	attr := &syscall.ProcAttr{Dir: Home, Env: environment, Files: []uintptr{0, 1, 2}, Sys: &syscall.SysProcAttr{Setsid: true}}
	if os.Getuid() == 0 {
		attr.Sys.Credential = &syscall.Credential{Uid: nobody, Gid: nobody}
	}
	test, err := syscall.ForkExec(testPath, []string{testPath, "-test.v", "-test.run=" + p.Test}, attr)
	if err != nil {
		return fmt.Errorf("starting the test: %w", err)
	}
	// As process 1, this one also has to reap orphans.
	for {
		var status unix.WaitStatus
		pid, err := unix.Wait4(-1, &status, 0, nil)
		switch {
		case err != nil && !errors.Is(err, unix.EINTR):
			return os.NewSyscallError("wait4", err)
		case pid == test && status.ExitStatus() == 0:
			return nil
		case pid == test:
			return errors.New("the test failed")
		}
	}
}
