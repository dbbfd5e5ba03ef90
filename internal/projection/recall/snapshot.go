package recall

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/ansdb/ansdb/internal/projection/trail"
	"github.com/ansdb/ansdb/internal/text/binenc"
)

// Files are written in the order of their paths. Each path and source is the length of what it
// shares with the one before, and then the rest.

func (files Files) append(w binenc.Writer) binenc.Writer {
	w = w.Len(len(files))
	var last File
	for _, n := range slices.SortedFunc(maps.Keys(files), func(a, b name) int { return cmp.Or(strings.Compare(a.path, b.path), cmp.Compare(a.moved, b.moved)) }) {
		f := files[n]
		w = appendAfter(appendAfter(w, last.path, f.path), last.source, f.source)
		w = w.Uint(f.moved).Int(f.Time - last.Time).Uint(f.Seq).Int(int64(f.place)).Text(f.shell)
		w = w.Uint(f.era).Uint(f.lines.Since.Seq).Bool(f.lines.Whole).Len(len(f.lines.Ranges))
		if f.lines.Since.Seq != 0 {
			w = w.Int(f.Time - f.lines.Since.Time)
		}
		for _, r := range f.lines.Ranges {
			w = w.Int(int64(r[0])).Int(int64(r[1]))
		}
		last = f
	}
	return w
}

func (files Files) restore(r *binenc.Reader) {
	var last File
	for range r.Len() {
		var f File
		f.path, f.source = readAfter(r, last.path), readAfter(r, last.source)
		f.moved, f.Position, f.place, f.shell = r.Uint(), trail.Position{Time: last.Time + r.Int(), Seq: r.Uint()}, int(r.Int()), r.Text()
		f.era, f.lines.Since.Seq, f.lines.Whole = r.Uint(), r.Uint(), r.Bool()
		ranges := r.Len()
		if f.lines.Since.Seq != 0 {
			f.lines.Since.Time = f.Time - r.Int()
		}
		for range ranges {
			f.lines.Ranges = append(f.lines.Ranges, [2]int{int(r.Int()), int(r.Int())})
		}
		files[f.name], last = f, f
	}
}

func appendAfter(w binenc.Writer, last, text string) binenc.Writer {
	n := 0
	for n < min(len(last), len(text)) && last[n] == text[n] {
		n++
	}
	return w.Uint(uint64(n)).Text(text[n:])
}

func readAfter(r *binenc.Reader, last string) string {
	shared := min(r.Uint(), uint64(len(last)))
	return last[:shared] + r.Text()
}
