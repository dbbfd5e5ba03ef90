package render

import (
	"cmp"
	"fmt"
	"io"
	"strings"

	"github.com/ansdb/ansdb/internal/sense/wake"
)

// Prompt writes a prompt, and under it what went into it.
func Prompt(w io.Writer, p wake.Prompt, style Style) error {
	summary := fmt.Sprintf("about %s; reflexes: %s", Count(p.Tokens, "token"), cmp.Or(strings.Join(p.Reflexes, ", "), "none"))
	_, err := fmt.Fprintf(w, "%s\n\n%s\n", escape(p.Text, "\n\t"), style.Dim(Safe(summary)))
	return err
}

// Wake writes a wake's prompt, and what became of it.
func Wake(w io.Writer, woken *wake.Wake, style Style) error {
	if !woken.Woke {
		_, err := fmt.Fprintf(w, "no wake, since %s does not hold; recorded as seq %d\n", Safe(woken.Condition), woken.Seq)
		return err
	} else if err := Prompt(w, woken.Prompt, style); err != nil {
		return err
	}
	sent := "not sent"
	if woken.Sent {
		sent = "sent"
	}
	_, err := fmt.Fprintln(w, style.Dim(fmt.Sprintf("recorded as seq %d, and %s", woken.Seq, sent)))
	return err
}
