package hook

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/ansdb/ansdb/internal/judge/outcome"
	"github.com/ansdb/ansdb/internal/projection/fixes"
	"github.com/ansdb/ansdb/internal/projection/trail"
	"github.com/ansdb/ansdb/internal/text/secret"
)

// recallFix says what ended the same error in an earlier session of the project. For a call
// that didn't fail it reads nothing.
func (r *router) recallFix() error {
	if r.ended != outcome.Failed {
		return nil
	}
	view, err := r.db.View(r.ctx)
	if err != nil {
		return err
	}
	reader, err := trail.Open(view, cmp.Or(r.Seq, view.Head().Seq), cmp.Or(r.At, view.Now()).UnixMicro())
	if err != nil {
		return err
	}
	fix, err := fixes.Recall(reader, fixes.Recurrence{
		Agent: r.Agent, Session: r.Session, Seq: r.Seq, Folder: r.Cwd, Call: outcome.Describe(r.Tool, r.Input), Output: r.Output(),
	})
	if fix != nil {
		r.add("fix", describeFix(fix))
	}
	return err
}

func describeFix(fix *fixes.Fix) string {
	lines := []string{fmt.Sprintf("ansdb: this error was seen in this project before: %s. It came from %s, and was gone on %s (seq %d) after:",
		quoteMasked(fix.Error), quoteMasked(fix.Action), fix.Time.UTC().Format("2006-01-02 15:04 UTC"), fix.Proof)}
	told := fix.Telling()
	for _, step := range told {
		lines = append(lines, fmt.Sprintf("- %s (seq %d)", describeStep(step), step.Seq))
	}
	if more := fix.TotalSteps - len(told); more > 0 {
		lines = append(lines, fmt.Sprintf("- other steps: %d", more))
	}
	return strings.Join(append(lines, "The cause may differ this time. "+dataNote), "\n")
}

func describeStep(step fixes.Step) string {
	switch {
	case step.Kind == fixes.Command:
		return "the command " + quoteMasked(step.Command)
	case step.Kind == fixes.Rerun:
		return "running it as " + quoteMasked(step.Command)
	case step.Old == "" && step.New == "":
		return "an edit of " + quoteMasked(step.Path)
	}
	return fmt.Sprintf("an edit of %s, from %s to %s", quoteMasked(step.Path), quoteMasked(step.Old), quoteMasked(step.New))
}

// quoteMasked is quote for another session's text. A key in it may never have been given to this
// agent, or to its model's provider.
func quoteMasked(text string) string { return quote(secret.Mask(text)) }
