package relay

import (
	"bytes"
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"time"

	"github.com/ansdb/ansdb/internal/sys/folders"
)

// Main is the program ansdb-hook. It always exits 0, since another code could block the agent.
func Main() {
	if err := forward(context.Background(), os.Args[1:]); err != nil {
		fmt.Fprintln(os.Stderr, "ansdb-hook: the event was not recorded:", err)
	}
}

func forward(ctx context.Context, args []string) error {
	dir, call, err := parse(args)
	if err != nil || isTerminal(os.Stdin) {
		// The whole command knows more flags, and has the help and the words for a mistake.
		return runWhole(ctx, args, call.Time, os.Stdin)
	}
	call.Payload, err = ReadPayload(os.Stdin)
	if err != nil {
		return err
	}
	reply, err := Send(ctx, dir, call)
	if err != nil {
		return runWhole(ctx, args, call.Time, bytes.NewReader(call.Payload))
	}
	fmt.Fprint(os.Stderr, reply.Stderr)
	fmt.Print(reply.Stdout)
	return nil
}

func parse(args []string) (dir string, call Call, err error) {
	call.Time = time.Now()
	flags := flag.NewFlagSet("ansdb-hook", flag.ContinueOnError)
	flags.SetOutput(io.Discard)
	flags.StringVar(&call.From, "from", "", "")
	flags.StringVar(&call.Event, "event", "", "")
	flags.StringVar(&call.Agent, "agent", "", "")
	for name, path := range map[string]*string{"dir": &dir, "rules": &call.Rules, "work-root": &call.WorkRoot} {
		flags.Func(name, "", func(given string) (err error) {
			if given != "" {
				*path, err = filepath.Abs(given)
			}
			return err
		})
	}
	err = flags.Parse(args)
	switch {
	case err != nil:
	case flags.NArg() > 0:
		err = errors.New("it takes only flags")
	case dir == "":
		dir, err = folders.Store()
	}
	return dir, call, err
}

func isTerminal(f *os.File) bool {
	info, err := f.Stat()
	return err == nil && info.Mode()&os.ModeCharDevice != 0
}

// runWhole runs the ansdb that is beside this program, or else the one on the PATH.
func runWhole(ctx context.Context, args []string, began time.Time, payload io.Reader) error {
	self, err := os.Executable()
	if err != nil {
		return err
	}
	program, err := exec.LookPath(filepath.Join(filepath.Dir(self), "ansdb"))
	if err != nil {
		program = "ansdb"
	}
	whole := exec.CommandContext(ctx, program, append([]string{"hook"}, args...)...)
	whole.Env = append(os.Environ(), TimeVariable+"="+began.Format(time.RFC3339Nano))
	whole.Stdin, whole.Stdout, whole.Stderr = payload, os.Stdout, os.Stderr
	return whole.Run()
}
