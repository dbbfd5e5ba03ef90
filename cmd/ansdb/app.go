package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"runtime"
	"syscall"
	"time"

	"golang.org/x/term"

	"github.com/ansdb/ansdb"
	"github.com/ansdb/ansdb/internal/sys/waiting"
	"github.com/ansdb/ansdb/internal/text/render"
	"github.com/ansdb/ansdb/internal/text/when"
	"github.com/ansdb/ansdb/ledger"
)

// app is what every command shares.
type app struct {
	ctx         context.Context
	stopSignals context.CancelFunc
	flagDir     string
	workRoot    string
	json        bool
	zone        *time.Location
	// wallZone is zone if one was named, and otherwise the system's.
	wallZone  *time.Location
	db        *ansdb.DB
	temporary string
	// opened says that the command went to a store, so that damage is the store's.
	opened bool
}

func newApp(cli *globals) (*app, error) {
	zone, err := when.Zone(cli.TZ)
	if err != nil {
		return nil, usageError{err}
	}
	a := &app{flagDir: cli.Dir, workRoot: cli.WorkRoot, json: cli.JSON, zone: zone}
	a.wallZone = zone
	if cli.TZ == "" {
		a.wallZone = time.Local
	}
	a.ctx, a.stopSignals = listen(os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	return a, nil
}

// leaveInterruptToShell stops Ctrl-C from ending the whole command.
func (a *app) leaveInterruptToShell() {
	stop := a.stopSignals
	a.ctx, a.stopSignals = listen(syscall.SIGTERM, syscall.SIGHUP)
	stop()
}

// withoutSignals gives up catching signals, and returns a context that never ends.
func (a *app) withoutSignals() context.Context {
	a.stopSignals()
	return commandContext()
}

// commandContext has reads wait for a commit in flight only where they name a record time,
// and show their progress when they wait for an index.
func commandContext() context.Context {
	return waiting.WithProgress(waiting.With(context.Background(), waiting.ForPresent), indexingProgress())
}

func (a *app) dir() (string, error) {
	if a.flagDir != "" {
		return a.flagDir, nil
	}
	return ansdb.DefaultDir()
}

// create opens the store for a command that writes.
func (a *app) create() (*ansdb.DB, error) { return a.openWith() }

// open opens the store for a command that only reads.
func (a *app) open() (*ansdb.DB, error) { return a.openWith(ansdb.MustExist()) }

// openOrEmpty is open for a command that also works before anything is recorded.
func (a *app) openOrEmpty() (*ansdb.DB, error) {
	if db, err := a.open(); !errors.Is(err, ledger.ErrNoStore) {
		return db, err
	}
	return a.openTemporary()
}

// openUnlessNew is create, but returns no store for a folder that is missing or empty.
func (a *app) openUnlessNew() (*ansdb.DB, error) {
	dir, err := a.dir()
	if err != nil {
		return nil, err
	} else if entries, err := os.ReadDir(dir); errors.Is(err, os.ErrNotExist) || err == nil && len(entries) == 0 {
		return nil, nil
	}
	return a.create()
}

// openTemporary opens an empty store, which is deleted when the command ends.
func (a *app) openTemporary() (_ *ansdb.DB, err error) {
	if a.temporary, err = os.MkdirTemp("", "ansdb-"); err != nil {
		return nil, err
	}
	a.flagDir = a.temporary
	return a.create()
}

func (a *app) openWith(options ...ansdb.Option) (*ansdb.DB, error) {
	dir, err := a.dir()
	if err != nil {
		return nil, err
	}
	a.opened = true
	if a.db != nil {
		return a.db, nil
	}
	a.db, err = ansdb.Open(a.ctx, dir, append(options, ansdb.OnWarning(warn))...)
	return a.db, err
}

func (a *app) close() error {
	var err error
	if a.db != nil {
		err = a.db.Close()
	}
	// Removing "" does nothing.
	return errors.Join(err, os.RemoveAll(a.temporary))
}

// advise adds what to do about an error.
func (a *app) advise(err error) error {
	switch {
	case errors.Is(err, ledger.ErrNoStore):
		return fmt.Errorf("%w\nName another with --dir, or start one:\n  ansdb setup          from all your agents, which it then records live\n  ansdb import PATH    from an agent's logs\n  ansdb append FILE    from your own events\n  ansdb demo           in a temporary folder, from a synthetic story", err)
	case a.opened && is[*ledger.IntegrityError](err):
		return fmt.Errorf("%w\nKeep a copy of the store as it is. Then restore a backup, or save what is whole:\n  ansdb export saved.jsonl\n  ansdb restore saved.jsonl --dir NEW", err)
	}
	return err
}

// moment reads a time flag. It is zero if the flag was not given. "now" and "2h ago" go by
// the store's present, as in SQL, which is ahead of the clock if its last event is.
func (a *app) moment(flag, text string) (time.Time, error) {
	return a.storeMoment(when.Parse, flag, text)
}

// pastMoment is moment for --since and --until, where "7d" means that long ago.
func (a *app) pastMoment(flag, text string) (time.Time, error) {
	return a.storeMoment(when.ParsePast, flag, text)
}

// clockMoment is moment for what runs by the clock, with or without a store.
func (a *app) clockMoment(flag, text string) (time.Time, error) {
	return a.parseTime(when.Parse, time.Now(), flag, text)
}

// storeMoment checks the text before it opens the store, so that a usage error comes first.
func (a *app) storeMoment(parse when.Parser, flag, text string) (time.Time, error) {
	byClock, err := a.parseTime(parse, time.Now(), flag, text)
	if err != nil || text == "" {
		return byClock, err
	}
	view, err := a.view()
	if errors.Is(err, ledger.ErrNoStore) {
		return byClock, nil
	} else if err != nil {
		return time.Time{}, err
	}
	return a.parseTime(parse, view.Now(), flag, text)
}

func (a *app) parseTime(parse when.Parser, now time.Time, flag, text string) (time.Time, error) {
	if text == "" {
		return time.Time{}, nil
	}
	t, err := parse(text, now, a.zone)
	if err != nil {
		return t, usageError{fmt.Errorf("%s: %w", flag, err)}
	}
	return when.Given(t), nil
}

// print writes a result as JSON, or else as a line for people.
func (a *app) print(result any, format string, args ...any) error {
	if a.json {
		return render.Object(os.Stdout, result)
	}
	_, err := fmt.Println(render.Safe(fmt.Sprintf(format, args...)))
	return err
}

func warn(message string) { fmt.Fprintln(os.Stderr, "warning:", render.Safe(message)) }

func isTerminal(file *os.File) bool { return term.IsTerminal(int(file.Fd())) }

func styleOf(w io.Writer) (style render.Style) {
	if file, ok := w.(*os.File); ok && isTerminal(file) {
		// The old Windows console prints escape sequences as they are.
		ansi := runtime.GOOS != "windows" || os.Getenv("WT_SESSION") != "" || os.Getenv("TERM") != ""
		style.Width, _, _ = term.GetSize(int(file.Fd()))
		style.Colour = os.Getenv("NO_COLOR") == "" && os.Getenv("TERM") != "dumb" && ansi
	}
	return style
}

// openInput opens a file, or standard input for "-" and "".
func openInput(path string) (in io.ReadCloser, name string, err error) {
	if path == "" || path == "-" {
		if isTerminal(os.Stdin) {
			fmt.Fprintln(os.Stderr, "reading standard input; end it with Ctrl-D")
		}
		return io.NopCloser(os.Stdin), "standard input", nil
	}
	file, err := os.Open(path)
	if err != nil {
		return nil, "", err
	}
	if info, err := file.Stat(); err == nil && info.IsDir() {
		return nil, "", errors.Join(fmt.Errorf("%s is a folder, not a file", path), file.Close())
	}
	return file, path, nil
}
