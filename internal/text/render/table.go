package render

import (
	"bufio"
	"fmt"
	"slices"
	"strings"
)

const (
	// A table's columns are sized by its first rows. On a terminal they are sized
	// again for each so many, since later values may need more room.
	sizingRows  = 1000
	sizingBytes = 8 << 20
	// narrowest is the least to which a column of text is cut.
	narrowest = 12
	// widestPadded is how far a column is padded when nothing is cut.
	widestPadded = 60
	gap          = "  "
)

// tableWriter aligns rows in columns. If those can't fit the terminal, it writes
// each row as lines instead.
type tableWriter struct {
	out     *bufio.Writer
	columns []string
	style   Style

	held     [][]cell
	heldSize int
	// wanted and least are the widths that the rows so far would like, and must have.
	wanted, least []int
	widths        []int
	numeric       []bool
	lines         *lineWriter
}

func (w *tableWriter) row(values []any) {
	cells := cellsOf(values, Time)
	if w.lines != nil || w.widths != nil && w.style.Width == 0 {
		w.write(cells, "")
		return
	}
	for _, c := range cells {
		w.heldSize += len(c.text)
	}
	w.held = append(w.held, cells)
	if len(w.held) == sizingRows || w.heldSize > sizingBytes {
		w.flush()
	}
}

func (w *tableWriter) end(whole bool) {
	if w.held != nil || whole && w.widths == nil {
		w.flush()
	}
}

// flush writes the held rows, under a header if their widths are new.
func (w *tableWriter) flush() {
	before := w.widths
	if !w.size() {
		w.lines = &lineWriter{out: w.out, columns: w.columns, style: w.style, clipped: true, begun: before != nil}
	} else if !slices.Equal(before, w.widths) {
		if before != nil {
			fmt.Fprintln(w.out)
		}
		w.write(namesAsCells(w.columns), bold)
		rules := make([]cell, len(w.columns))
		for i := range rules {
			rules[i].text = strings.Repeat("─", w.widths[i])
		}
		w.write(rules, Dim)
	}
	for _, cells := range w.held {
		w.write(cells, "")
	}
	w.held, w.heldSize = nil, 0
}

// size sets the widths, and reports whether they fit.
func (w *tableWriter) size() bool {
	limit := w.style.Width
	if limit == 0 {
		limit = widestPadded
	}
	if w.wanted == nil {
		w.wanted, w.least = make([]int, len(w.columns)), make([]int, len(w.columns))
		w.numeric = slices.Repeat([]bool{len(w.held) > 0}, len(w.columns))
	}
	total := len(gap) * (len(w.columns) - 1)
	for i, name := range w.columns {
		w.wanted[i] = max(w.wanted[i], Width(Clip(name, limit)))
		for _, cells := range w.held {
			n := Width(Clip(cells[i].text, limit))
			w.wanted[i], w.numeric[i] = max(w.wanted[i], n), w.numeric[i] && (cells[i].number || cells[i].null)
			if cells[i].exact {
				w.least[i] = max(w.least[i], Width(cells[i].text))
			}
		}
		w.least[i] = max(w.least[i], min(w.wanted[i], narrowest))
		w.wanted[i] = max(w.wanted[i], w.least[i])
		total += w.wanted[i]
	}
	w.widths = slices.Clone(w.wanted)
	for ; w.style.Width > 0 && total > w.style.Width; total-- {
		widest := -1
		for i, n := range w.widths {
			if n > w.least[i] && (widest < 0 || n > w.widths[widest]) {
				widest = i
			}
		}
		if widest < 0 {
			return false
		}
		w.widths[widest]--
	}
	return true
}

func (w *tableWriter) write(cells []cell, colour string) {
	if w.lines != nil {
		w.lines.write(cells)
		return
	}
	var line strings.Builder
	for i, c := range cells {
		limit := 0
		if w.style.Width > 0 && !c.exact {
			limit = max(w.widths[i], 1)
		}
		text := Clip(c.text, limit)
		padding := ""
		if len(text) < 32*w.widths[i] {
			padding = strings.Repeat(" ", max(w.widths[i]-Width(text), 0))
		}
		text = w.style.Paint(colour, text)
		if c.null {
			text = w.style.Dim(text)
		}
		switch {
		case w.numeric[i]:
			line.WriteString(padding + text)
		case i == len(cells)-1:
			line.WriteString(text)
		default:
			line.WriteString(text + padding)
		}
		if i < len(cells)-1 {
			line.WriteString(gap)
		}
	}
	fmt.Fprintln(w.out, line.String())
}

// lineWriter writes each value on a line of its own. Unless clipped it writes all
// of it, with its later lines indented so that they can't pass for other values.
type lineWriter struct {
	out     *bufio.Writer
	columns []string
	style   Style
	clipped bool
	begun   bool
}

func (w *lineWriter) row(values []any) { w.write(cellsOf(values, Time)) }

func (w *lineWriter) write(cells []cell) {
	if w.begun {
		fmt.Fprintln(w.out)
	}
	w.begun = true
	names := make([]string, len(w.columns))
	for i, name := range w.columns {
		names[i] = Clip(name, w.style.Width/3)
	}
	indent := Width(slices.MaxFunc(names, func(a, b string) int { return Width(a) - Width(b) }))
	for i, c := range cells {
		var text string
		if w.clipped {
			text = Clip(c.text, max(w.style.Width-indent-len(" = "), 1))
		} else {
			text = strings.ReplaceAll(SafeExcept(c.text, "\n\t"), "\n", "\n"+strings.Repeat(" ", indent)+w.style.Dim(" | "))
		}
		if c.null {
			text = w.style.Dim(text)
		}
		fmt.Fprintf(w.out, "%s%s = %s\n", strings.Repeat(" ", indent-Width(names[i])), w.style.Bold(names[i]), text)
	}
}

func (w *lineWriter) end(bool) {}
