package fleet

import (
	"fmt"
	"io"
	"strings"

	"github.com/ansdb/ansdb/internal/text/render"
	"github.com/ansdb/ansdb/ledger"
)

// PrintVerdicts writes what was found of each ledger under a prefix, and what that can't show.
func PrintVerdicts(w io.Writer, verdicts []Verdict, style render.Style) error {
	var out strings.Builder
	untrusted := 0
	for _, v := range verdicts {
		folder := render.Safe(strings.TrimSuffix(v.Folder, "/"))
		if !v.OK {
			damage := ledger.IntegrityError{Seq: v.Seq, Reason: v.Reason}
			fmt.Fprintf(&out, "%s %s: %s\n", style.Paint(render.Red, "bad:"), folder, render.Safe(damage.Error()))
			continue
		} else if !v.Trusted {
			untrusted++
		}
		fmt.Fprintf(&out, "%s %s: %s, as signed\n", style.Paint(render.Green, "ok:"), folder, render.Count(v.Events, "event"))
		if v.Unsigned > 0 {
			fmt.Fprintf(&out, "  not checked: %s beyond the checkpoint, of a push that has not finished\n", render.Count(v.Unsigned, "segment"))
		}
		if v.Unerased > 0 {
			fmt.Fprintf(&out, "  not yet erased here: %s; push again, and if that changes nothing, delete _erased first\n", render.Count(v.Unerased, "event"))
		}
	}
	if untrusted > 0 {
		fmt.Fprintln(&out, style.Dim(fmt.Sprintf("For %s the key came from the target, so whoever can write there could have replaced it.\nKeep the verifier keys somewhere else, and give them with --key.", render.Count(untrusted, "ledger"))))
	}
	_, err := io.WriteString(w, out.String())
	return err
}
