package configure

import (
	"io"

	"github.com/ansdb/ansdb/internal/projection/settings"
	"github.com/ansdb/ansdb/internal/text/render"
)

// Print writes each setting, with the event that set it.
func Print(w io.Writer, list []settings.Setting, style render.Style) error {
	rows := make([][]any, len(list))
	for i, s := range list {
		var seq any = ""
		if s.Seq != 0 {
			seq = int64(s.Seq)
		}
		rows[i] = []any{render.Whole(s.Key), s.Value, seq, s.Doc}
	}
	return render.Listing(w, []string{"key", "value", "seq", "meaning"}, rows, render.Table, style)
}
