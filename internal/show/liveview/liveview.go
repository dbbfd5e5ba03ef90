// Package liveview keeps a text on the whole of a terminal, redrawn as it changes.
package liveview

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strings"
	"time"

	"golang.org/x/term"
)

const (
	// These switch to and from the other screen, with no cursor and no wrapping.
	enter = "\x1b[?1049h\x1b[?25l\x1b[?7l"
	leave = "\x1b[?7h\x1b[?25h\x1b[?1049l"
	help  = "q quit  r refresh  j/k scroll"
	// sizePoll stands in for SIGWINCH, which Windows lacks.
	sizePoll = 200 * time.Millisecond
)

// Show draws a frame at every interval, until q, Ctrl-C or the end of ctx, and then
// leaves the terminal as it was. A frame is lines that are safe to print.
func Show(ctx context.Context, in, out *os.File, interval time.Duration, frame func(width int) string) (err error) {
	keys := make(chan byte, 64)
	if fd := int(in.Fd()); term.IsTerminal(fd) {
		before, rawErr := term.MakeRaw(fd)
		if rawErr != nil {
			return rawErr
		}
		defer func() { err = errors.Join(err, term.Restore(fd, before)) }()
		go readKeys(in, keys)
	}
	fmt.Fprint(out, enter)
	defer fmt.Fprint(out, leave)

	refresh, poll := time.NewTicker(interval), time.NewTicker(sizePoll)
	defer refresh.Stop()
	defer poll.Stop()
	var v view
	for drawn, outdated := "", true; ; {
		width, height, err := term.GetSize(int(out.Fd()))
		if err != nil || width == 0 {
			width, height = 80, 24
		}
		if outdated || width != v.width {
			v.lines = strings.Split(strings.TrimRight(frame(width), "\n"), "\n")
		}
		v.width, v.height, outdated = width, height, false
		if text := v.draw(); text != drawn {
			if _, err := out.WriteString(text); err != nil {
				return err
			}
			drawn = text
		}
		select {
		case <-ctx.Done():
			return nil
		case <-poll.C:
		case <-refresh.C:
			outdated = true
		case key, open := <-keys:
			if !open || strings.IndexByte("qQ\x03\x04", key) >= 0 {
				return nil
			}
			// An arrow's sequence ends with A or B.
			v.top += map[byte]int{'j': 1, 'B': 1, 'k': -1, 'A': -1, ' ': height - 1}[key]
			outdated = key == 'r'
		}
	}
}

func readKeys(in *os.File, keys chan<- byte) {
	defer close(keys)
	for key := make([]byte, 1); ; keys <- key[0] {
		if _, err := in.Read(key); err != nil {
			return
		}
	}
}

// view is a window on a frame's lines, above a line of help.
type view struct {
	lines              []string
	top, width, height int
}

// draw writes over the last frame and doesn't clear it first, which would flicker.
func (v *view) draw() string {
	room := max(v.height-1, 1)
	v.top = max(min(v.top, len(v.lines)-room), 0)
	shown, footer := v.lines[v.top:min(v.top+room, len(v.lines))], help
	if len(shown) < len(v.lines) {
		footer += fmt.Sprintf("  (lines %d-%d of %d)", v.top+1, v.top+len(shown), len(v.lines))
	}
	return fmt.Sprintf("\x1b[H\x1b[K%s\r\n\x1b[J\x1b[%d;1H%.*s", strings.Join(shown, "\r\n\x1b[K"), v.height, v.width, footer)
}
