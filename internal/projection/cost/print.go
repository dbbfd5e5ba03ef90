package cost

import (
	"fmt"
	"io"
	"math"
	"slices"
	"strings"

	"github.com/ansdb/ansdb/internal/text/render"
)

// maxNamed is how many models, or sessions, a note names.
const maxNamed = 8

// PrintRows writes the rows alone, with every figure exact.
func (r *Report) PrintRows(w io.Writer, format render.Format, style render.Style) error {
	rows := make([][]any, len(r.Rows))
	for i, row := range r.Rows {
		var cost any
		if row.Cost != nil {
			cost = *row.Cost
		}
		rows[i] = append(r.cells(row.Group, nil), cost, row.InPain, row.Responses, row.Unpriced,
			row.InputTokens, row.CacheReadTokens, row.CacheWriteTokens, row.OutputTokens)
	}
	columns := r.columns("cost_usd", "in_pain_usd", "responses", "unpriced", "input_tokens", "cache_read_tokens", "cache_write_tokens", "output_tokens")
	return render.Listing(w, columns, rows, format, style)
}

// Print writes a table for people, with the total last. To fit a terminal, it has one column for all input.
func (r *Report) Print(w io.Writer, style render.Style) error {
	var rows [][]any
	for _, row := range r.Rows {
		rows = append(rows, append(r.cells(row.Group, "(none)"), row.figures()...))
	}
	if len(r.By) > 0 {
		total := r.cells(Group{}, "")
		total[0] = "total"
		rows = append(rows, append(total, r.Total.figures()...))
	}
	columns := r.columns("cost", "in pain", "responses", "input", "output")
	for i := len(r.By); i < len(columns); i++ {
		alignRight(rows, i, columns[i])
	}
	return render.Listing(w, columns, rows, render.Table, style)
}

func (r *Report) columns(figures ...string) (columns []string) {
	for _, d := range r.By {
		columns = append(columns, string(d))
	}
	return append(columns, figures...)
}

func (r *Report) cells(g Group, none any) (cells []any) {
	for _, d := range r.By {
		cell := none
		if name := *g.field(d); name != "" {
			cell = name
		}
		cells = append(cells, cell)
	}
	return cells
}

// figures marks with + a cost that leaves some responses out. Other costs end in a space, to line up.
func (s *Sum) figures() []any {
	cost, inPain := dollars(s.dollars())+" ", ""
	switch {
	case s.Cost == nil:
		cost = "? "
	case s.Unpriced > 0:
		cost = dollars(*s.Cost) + "+"
	}
	if s.InPain != 0 {
		inPain = dollars(s.InPain)
	}
	return []any{cost, inPain, fmt.Sprint(s.Responses), short(s.InputTokens + s.CacheReadTokens + s.CacheWriteTokens), short(s.OutputTokens)}
}

// alignRight pads a column of text to the width of its widest cell, or of its heading.
func alignRight(rows [][]any, column int, heading string) {
	width := len(heading)
	for _, row := range rows {
		width = max(width, len(fmt.Sprint(row[column])))
	}
	for _, row := range rows {
		if row[column] != "" {
			row[column] = render.Whole(fmt.Sprintf("%*s", width, row[column]))
		}
	}
}

func dollars(usd float64) string {
	switch {
	case usd > 0 && usd < 0.005:
		return "<$0.01"
	case usd <= -0.005:
		return fmt.Sprintf("-$%.2f", -usd)
	}
	return fmt.Sprintf("$%.2f", math.Abs(usd))
}

func short(tokens int64) string {
	switch n := float64(tokens); {
	case n >= 999.95e6:
		return fmt.Sprintf("%.1fB", n/1e9)
	case n >= 999.95e3:
		return fmt.Sprintf("%.1fM", n/1e6)
	case n >= 1e3:
		return fmt.Sprintf("%.1fk", n/1e3)
	}
	return fmt.Sprint(tokens)
}

// Notes returns what a reader must know of the figures, a sentence or two to each.
func (r *Report) Notes() []string {
	notes := []string{fmt.Sprintf(
		"These are estimates: a source's own figure, or else tokens at list prices (genai-prices, %s) or ans.prices. A subscription is billed otherwise.",
		r.PricesDate)}
	if slices.Contains(r.By, Day) {
		notes = append(notes, fmt.Sprintf("Days are in the zone %s; --tz changes that.", r.Zone))
	}
	if total := r.Total.dollars(); r.Total.InPain > 0 && total > 0 {
		notes = append(notes, fmt.Sprintf("%s (%.1f%%) was spent while pain was at ache or worse.", dollars(r.Total.InPain), 100*r.Total.InPain/total))
	} else if r.Total.Cost != nil && !r.costsOnly {
		notes = append(notes, "Nothing was spent while pain was at ache or worse.")
	}
	if len(r.Unpriced) > 0 {
		notes = append(notes, r.unpricedNote())
	}
	if len(r.Undercounted) > 0 {
		notes = append(notes, r.undercountNote())
	}
	return notes
}

func (r *Report) unpricedNote() string {
	var models []string
	for _, u := range r.Unpriced {
		name := render.Clip(u.Model, 60)
		if name == "" {
			name = "an unnamed model"
		}
		models = append(models, fmt.Sprintf("%s (%d)", name, u.Responses))
	}
	return fmt.Sprintf("The costs leave out %s with no price: %s. The setting ans.prices gives a model one.",
		render.Count(int(r.Total.Unpriced), "response"), some(models, maxNamed))
}

func (r *Report) undercountNote() string {
	var names []string
	missing := 0.0
	for _, u := range r.Undercounted {
		names = append(names, render.Clip(u.Session, 80))
		missing += u.Missing
	}
	note := fmt.Sprintf("Output tokens are far too few for the text in %s: %s.", render.Count(len(names), "log"), some(names, 2))
	if missing >= 0.01 {
		note += fmt.Sprintf(" Roughly %s is missing from the costs.", dollars(missing))
	}
	return note
}

func some(names []string, most int) string {
	if len(names) > most {
		return fmt.Sprintf("%s and %d more, which --json lists", strings.Join(names[:most], ", "), len(names)-most)
	}
	return strings.Join(names, ", ")
}
