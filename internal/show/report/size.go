package report

import (
	"encoding/json"
	"fmt"
	"sort"

	"github.com/ansdb/ansdb/internal/show/page"
	"github.com/ansdb/ansdb/internal/text/render"
)

// shortestText is what is left of a text, however small the report.
const shortestText = 400

func sizeOf(part any) int {
	text, _ := json.Marshal(part) // If this fails, so does the writing, which says why.
	return len(text)
}

// shorten saves about so many bytes. It cuts the longest texts, and if that would take them under
// a few screens, it first drops the files, which can mostly be read in the calls.
func (r *Report) shorten(excess int) {
	const roomyText = 8 << 10
	if r.savedAt(roomyText) < excess {
		excess -= r.dropFiles()
	}
	if excess <= 0 {
		return
	}
	const longest = 1 << 30
	limit := shortestText + sort.Search(longest, func(extra int) bool { return r.savedAt(shortestText+extra+1) < excess })
	cut := 0
	for _, s := range r.Held {
		for i := range s.Items {
			cut += page.Cut(&s.Items[i], limit)
		}
	}
	if cut > 0 {
		r.Cut = append(r.Cut, fmt.Sprintf("%s lost their middles, and keep %s each.", render.Count(cut, "long text"), render.Count(limit, "byte")))
	}
}

// savedAt returns the bytes that would go if no text were longer than limit.
func (r *Report) savedAt(limit int) (saved int) {
	for _, s := range r.Held {
		for i := range s.Items {
			for _, text := range page.Texts(&s.Items[i]) {
				saved += max(len(*text)-limit, 0)
			}
		}
	}
	return saved
}

func (r *Report) dropFiles() (saved int) {
	for _, s := range r.Held {
		if len(s.Files) > 0 {
			saved += sizeOf(s.Files)
			s.Files = nil
		}
	}
	if saved > 0 {
		r.Cut = append(r.Cut, "The files as they were at each moment did not fit.")
	}
	return saved
}
