package relay

import (
	"net"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/ansdb/ansdb/internal/storetest"
	"github.com/ansdb/ansdb/internal/sys/socket"
)

func TestACallArrivesAsItWasSent(t *testing.T) {
	dir := t.TempDir()
	sent := Call{From: "codex", Event: "Stop", Time: time.Unix(5, 6).UTC(), Payload: []byte("two\nlines\xff")}
	server, err := Listen(dir, func(got Call) (Reply, bool) {
		isSame := got.From == sent.From && got.Time.Equal(sent.Time) && string(got.Payload) == string(sent.Payload)
		return Reply{Stdout: got.Event}, isSame
	})
	storetest.Check(t, err)
	defer server.Close()
	if reply, err := Send(t.Context(), dir, sent); err != nil || reply.Stdout != "Stop" {
		t.Errorf("the reply is %+v, %v", reply, err)
	}
	if _, err := Send(t.Context(), dir, Call{}); err == nil {
		t.Error("a call that the owner left was taken for handled")
	}
}

func TestAnOwnerThatIsSuspendedIsGivenUpOn(t *testing.T) {
	dir := t.TempDir()
	t.Chdir(dir)
	silent, err := new(net.ListenConfig).Listen(t.Context(), "unix", filepath.Join(".", socket.HookName))
	storetest.Check(t, err)
	defer func() { storetest.Check(t, silent.Close()) }()
	if _, err := Send(t.Context(), dir, Call{}); err == nil || !strings.Contains(err.Error(), "deadline") {
		t.Errorf("the error is %v", err)
	}
}

func TestTheSmallProgramLinksNoOtherModule(t *testing.T) {
	const format = "{{if and .Module (not .Module.Main)}}{{.ImportPath}}{{end}}"
	others, err := exec.CommandContext(t.Context(), "go", "list", "-deps", "-f", format, "../../../cmd/ansdb-hook").Output()
	if err != nil || len(others) > 0 {
		t.Errorf("it links %s: %v", others, err)
	}
}
