package wake

import (
	"cmp"
	"fmt"
	"io"
	"strings"

	"github.com/ansdb/ansdb/internal/text/render"
)

// PrintPrompt writes a prompt, and under it what went into it.
func PrintPrompt(w io.Writer, p Prompt, style render.Style) error {
	summary := fmt.Sprintf("about %s; reflexes: %s", render.Count(p.Tokens, "token"), cmp.Or(strings.Join(p.Reflexes, ", "), "none"))
	_, err := fmt.Fprintf(w, "%s\n\n%s\n", render.SafeExcept(p.Text, "\n\t"), style.Dim(render.Safe(summary)))
	return err
}

// Print writes a wake's prompt, and what became of it.
func Print(w io.Writer, woken *Wake, style render.Style) error {
	if !woken.Woke {
		_, err := fmt.Fprintf(w, "no wake, since %s does not hold; recorded as seq %d\n", render.Safe(woken.Condition), woken.Seq)
		return err
	} else if err := PrintPrompt(w, woken.Prompt, style); err != nil {
		return err
	}
	sent := "not sent"
	if woken.Sent {
		sent = "sent"
	}
	_, err := fmt.Fprintln(w, style.Dim(fmt.Sprintf("recorded as seq %d, and %s", woken.Seq, sent)))
	return err
}
