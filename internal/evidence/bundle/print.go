package bundle

import (
	"fmt"
	"io"
	"strings"

	"github.com/ansdb/ansdb/internal/text/markdown"
	"github.com/ansdb/ansdb/internal/text/render"
)

// Print writes the evidence, and then what the check does and doesn't show.
func (v *Verified) Print(w io.Writer, style render.Style) error {
	if err := v.Report.Print(w, style); err != nil {
		return err
	}
	text := fmt.Sprintf("%s %s\n", style.Paint(render.Green, "ok:"), v.proven())
	if len(v.Withheld) > 0 {
		text += style.Paint(render.Yellow, "withheld: ") + v.WithheldNote() + "\n"
	}
	for _, admission := range v.Admitted {
		text += style.Paint(render.Red, "admitted: ") + render.Safe(admission.String()) + "\n"
	}
	_, err := io.WriteString(w, text+style.Dim(limits)+"\n")
	return err
}

// Markdown is Print for a job's summary.
func (v *Verified) Markdown(w io.Writer) error {
	if err := v.Report.Markdown(w); err != nil {
		return err
	}
	text := "\n---\n\nVerified: " + v.proven() + ".\n\n"
	if len(v.Withheld) > 0 {
		text += "**Withheld:** " + v.WithheldNote() + ".\n\n"
	}
	for _, admission := range v.Admitted {
		text += "**Admitted:** " + markdown.Span(admission.String()) + "\n\n"
	}
	_, err := io.WriteString(w, text+limits+"\n")
	return err
}

const limits = "Which sessions belong to a commit is the signer's word. A bundle can't show that nothing was left out."

func (v *Verified) proven() string {
	return fmt.Sprintf("the signature and the proofs of %s hold, and the verdicts were worked out again from those events", render.Count(v.Events, "event"))
}

// WithheldNote names the events that have no body.
func (v *Verified) WithheldNote() string {
	const most = 10
	var seqs []string
	for _, seq := range v.Withheld[:min(len(v.Withheld), most)] {
		seqs = append(seqs, fmt.Sprint(seq))
	}
	if len(v.Withheld) > most {
		seqs = append(seqs, "…")
	}
	return fmt.Sprintf("%s without a body, which held a secret or was erased (seq %s). A verdict that could depend on one is unknown, and a claim in one is not listed",
		render.Count(len(v.Withheld), "event"), strings.Join(seqs, ", "))
}
