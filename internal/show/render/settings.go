package render

import (
	"io"

	"github.com/ansdb/ansdb/internal/projection/settings"
)

// Settings writes each setting, with the event that set it.
func Settings(w io.Writer, list []settings.Setting, style Style) error {
	rows := make([][]any, len(list))
	for i, s := range list {
		var seq any = ""
		if s.Seq != 0 {
			seq = int64(s.Seq)
		}
		rows[i] = []any{whole(s.Key), s.Value, seq, s.Doc}
	}
	return listing(w, []string{"key", "value", "seq", "meaning"}, rows, Table, style)
}

// whole is text that a table never cuts.
type whole string
