package secrets

import (
	"fmt"
	"io"
	"strings"

	"github.com/ansdb/ansdb/internal/text/render"
)

// Write lists findings for a person.
func Write(w io.Writer, findings []Finding, style render.Style) error {
	if len(findings) == 0 {
		_, err := io.WriteString(w, "no secrets were found\n")
		return err
	}
	var rows [][]any
	for _, f := range findings {
		rows = append(rows, []any{f.Fingerprint, f.Rule, f.Masked, firstFew(f.Seqs, 4), firstFew(f.Sessions, 1)})
	}
	return render.Listing(w, []string{"fingerprint", "rule", "masked", "seqs", "sessions"}, rows, render.Table, style)
}

func firstFew[T any](items []T, most int) string {
	var words []string
	for _, item := range items[:min(len(items), most)] {
		words = append(words, fmt.Sprint(item))
	}
	if len(items) > most {
		words = append(words, fmt.Sprintf("+%d", len(items)-most))
	}
	return strings.Join(words, " ")
}
