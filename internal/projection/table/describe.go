package table

import (
	"fmt"
	"strings"

	"github.com/ansdb/ansdb/internal/text/sqltoken"
	"github.com/ansdb/ansdb/internal/text/when"
)

// maxDescribed is how many values of a list EXPLAIN shows.
const maxDescribed = 4

// DescribeTexts describes a column that must have one of some values.
func DescribeTexts(column string, texts []string) string {
	quoted := make([]string, 0, maxDescribed+1)
	for _, text := range texts[:min(len(texts), maxDescribed)] {
		quoted = append(quoted, sqltoken.Quote(text))
	}
	if len(texts) == 1 {
		return column + " = " + quoted[0]
	} else if len(texts) > maxDescribed {
		quoted = append(quoted, fmt.Sprintf("and %d more", len(texts)-maxDescribed))
	}
	return column + " IN (" + strings.Join(quoted, ", ") + ")"
}

// DescribeListed describes those of the columns whose values the request lists.
func DescribeListed(r *Request, columns ...string) (conditions []string) {
	for _, name := range columns {
		if texts, listed := r.Texts[name]; listed {
			conditions = append(conditions, DescribeTexts(name, texts))
		}
	}
	return conditions
}

// DescribeTimes describes a span of valid time.
func DescribeTimes(span Span) string {
	first, last := span.Times()
	switch {
	case span.First == when.Min:
		return "time up to " + when.Format(last)
	case span.Last == when.Max:
		return "time from " + when.Format(first)
	}
	return "time from " + when.Format(first) + " to " + when.Format(last)
}

// DescribeSeqs describes a span of seqs.
func DescribeSeqs(span Span) string { return fmt.Sprintf("seq %d to %d", span.First, span.Last) }

// Describe writes an access path as SQLite does: SEARCH uses an index, and SCAN reads all.
func Describe(table, index string, conditions []string) string {
	if len(conditions) == 0 {
		return "SCAN " + table
	}
	return fmt.Sprintf("SEARCH %s USING INDEX %s (%s)", table, index, strings.Join(conditions, ", "))
}
