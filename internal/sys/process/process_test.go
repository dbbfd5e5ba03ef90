//go:build unix

package process

import (
	"context"
	"io"
	"os"
	"strings"
	"testing"
	"time"
)

func TestNothingOutlivesAJob(t *testing.T) {
	if _, err := os.Stat("/bin/sh"); err != nil {
		t.Skip("there is no /bin/sh")
	}
	for name, c := range map[string]struct {
		script, output, failure string
		timeout                 time.Duration
		interrupt               bool
	}{
		"a background child": {"sleep 3600 & cat", "input", "", time.Hour, false},
		"a hang":             {"trap '' TERM; sleep 3600 & sleep 3600", "", "timed out", 100 * time.Millisecond, false},
		"a flood":            {"sleep 3600 & yes", "", "more than the limit", time.Hour, false},
		"a failure":          {"sleep 3600 & printf part; echo why >&2; exit 2", "part", "exit status 2: why", time.Hour, false},
		"an interruption":    {"sleep 3600 & echo >&3; wait", "", "canceled", time.Hour, true},
	} {
		t.Run(name, func(t *testing.T) {
			// Every descendant holds this pipe, so it ends only when all have.
			alive, held, err := os.Pipe()
			if err != nil {
				t.Fatal(err)
			}
			defer closeAll([]*os.File{alive})
			ctx, cancel := context.WithCancel(t.Context())
			defer cancel()
			if c.interrupt {
				go func() { _, _ = alive.Read(make([]byte, 1)); cancel() }()
			}
			cmd := Shell(c.script)
			cmd.ExtraFiles = []*os.File{held}
			output, err := Job{Command: cmd, Input: "input", Timeout: c.timeout}.Run(ctx)
			if string(output) != c.output || (err == nil) != (c.failure == "") || err != nil && !strings.Contains(err.Error(), c.failure) {
				t.Errorf("got %.40q, %v", output, err)
			}
			closeAll([]*os.File{held})
			if _, err := io.ReadAll(alive); err != nil {
				t.Error(err)
			}
		})
	}
}
