package sandbox

import (
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"regexp"
	"runtime"
	"strings"
	"syscall"
	"testing"

	"golang.org/x/sys/unix"

	"github.com/ansdb/ansdb/internal/storetest"
)

const (
	// initName is the second process's argv[0], and testPath the third's.
	initName = "sandbox-init"
	testPath = "/opt/test"
	// nobody is the user and the group in the sandbox.
	nobody = 65534
	// exitRefused is the second process's exit code when the system forbids its work.
	exitRefused = 77
)

// plan is what the first process tells the second.
type plan struct {
	Root, Home string // empty folders
	Mounts     Mounts
	Test       string // a pattern for -test.run
}

// Run calls body in a sandbox, and fails t if it fails there. It skips t where no
// namespace can be made. It calls mounts once, outside. The test's code before Run
// runs both outside and inside, and the package's TestMain must call [Init].
func Run(t *testing.T, mounts func() Mounts, body func()) {
	t.Helper()
	if os.Args[0] == testPath {
		storetest.Check(t, checkIsolation())
		body()
		return
	}
	self, err := os.Executable()
	storetest.Check(t, err)
	encoded, err := json.Marshal(plan{Root: t.TempDir(), Home: t.ArtifactDir(), Mounts: mounts(), Test: exactly(t.Name())})
	storetest.Check(t, err)

	var output strings.Builder
	cmd := exec.CommandContext(t.Context(), self)
	cmd.Args, cmd.Env, cmd.SysProcAttr = []string{initName, string(encoded)}, []string{}, namespaces()
	cmd.Stdout, cmd.Stderr = &output, &output
	// Pdeathsig fires when the thread that started the process ends.
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	err = cmd.Run()
	switch {
	case refused(err) || cmd.ProcessState.ExitCode() == exitRefused:
		t.Skipf("no namespace can be made: %v\n%s", err, &output)
	case err != nil:
		t.Fatalf("in the sandbox: %v\n%s", err, &output)
	case !strings.Contains(output.String(), "--- PASS: "+t.Name()+" "):
		t.Fatalf("the test did not run in the sandbox:\n%s", &output)
	}
}

// exactly returns the pattern that selects one test or subtest.
func exactly(name string) string {
	return "^" + strings.ReplaceAll(regexp.QuoteMeta(name), "/", "$/^") + "$"
}

func namespaces() *syscall.SysProcAttr {
	// When the first process of a PID namespace ends, so does all that an agent left running.
	attr := &syscall.SysProcAttr{Cloneflags: unix.CLONE_NEWNET | unix.CLONE_NEWNS | unix.CLONE_NEWPID | unix.CLONE_NEWIPC, Pdeathsig: unix.SIGKILL}
	if os.Getuid() != 0 {
		attr.Cloneflags |= unix.CLONE_NEWUSER
		attr.UidMappings = []syscall.SysProcIDMap{{ContainerID: nobody, HostID: os.Getuid(), Size: 1}}
		attr.GidMappings = []syscall.SysProcIDMap{{ContainerID: nobody, HostID: os.Getgid(), Size: 1}}
		attr.AmbientCaps = []uintptr{unix.CAP_NET_ADMIN, unix.CAP_SYS_ADMIN}
	}
	return attr
}

// refused reports whether err is how a kernel says that namespaces are forbidden or absent.
func refused(err error) bool {
	return errors.Is(err, os.ErrPermission) || errors.Is(err, unix.ENOSPC) || errors.Is(err, unix.ENOSYS)
}

// checkIsolation is the last guard before a test's body runs.
func checkIsolation() error {
	status, err := os.ReadFile("/proc/self/status")
	if err != nil {
		return err
	}
	if os.Getuid() != nobody || !strings.Contains(string(status), "CapPrm:\t0000000000000000\n") {
		return errors.New("the sandbox's user is privileged")
	}
	interfaces, err := net.Interfaces()
	if err != nil {
		return err
	}
	for _, each := range interfaces {
		// Some kernels put a tunnel device, which is down, in every namespace.
		if each.Flags&net.FlagUp != 0 && each.Flags&net.FlagLoopback == 0 {
			return fmt.Errorf("the sandbox has the interface %s", each.Name)
		}
	}
	return nil
}
