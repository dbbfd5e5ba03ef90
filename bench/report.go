package main

import (
	"fmt"
	"io"
	"strings"
	"text/tabwriter"
)

// result is one row of the report. A figure that was not measured is 0.
type result struct {
	Corpus  string  `json:"corpus"`
	Measure string  `json:"measure"`
	Unit    string  `json:"unit"`
	Ansdb   float64 `json:"ansdb"`
	SQLite  float64 `json:"sqlite,omitempty"`
	Floor   float64 `json:"floor,omitempty"`
	// Ratio is how many times as fast as SQLite ansdb is, or for sizes how many times
	// as large. Where the target is a plain number, it is ansdb's figure over that.
	Ratio  float64 `json:"ratio,omitempty"`
	Target string  `json:"target,omitempty"`
	Met    *bool   `json:"met,omitempty"`
}

// faster sets a target of being that many times faster than SQLite.
func (r result) faster(times float64) result {
	if r.Ratio = r.SQLite / r.Ansdb; strings.HasSuffix(r.Unit, "/s") {
		r.Ratio = 1 / r.Ratio
	}
	if times > 0 {
		r.Target, r.Met = fmt.Sprint(times, "× SQLite"), new(r.Ratio >= times)
	}
	return r
}

// nearFloor sets a target of taking at most that many times as long as the plain file.
func (r result) nearFloor(times float64) result {
	r = r.faster(0)
	r.Target, r.Met = fmt.Sprint("at most ", times, "× the plain file"), new(r.Ansdb <= times*r.Floor)
	return r
}

func (r result) smaller(share float64) result {
	if r.Ratio = r.Ansdb / r.SQLite; share > 0 {
		r.Target, r.Met = fmt.Sprint("at most ", share, "× SQLite"), new(r.Ratio <= share)
	}
	return r
}

func (r result) atLeast(n float64) result {
	r.Ratio, r.Target, r.Met = r.Ansdb/n, fmt.Sprint("at least ", n), new(r.Ansdb >= n)
	return r
}

func (r result) under(n float64) result {
	r.Ratio, r.Target, r.Met = r.Ansdb/n, fmt.Sprint("under ", n), new(r.Ansdb < n)
	return r
}

func figure(n float64) string {
	switch {
	case n == 0:
		return ""
	case n >= 100:
		return fmt.Sprintf("%.0f", n)
	}
	return fmt.Sprintf("%.3g", n)
}

func printResults(w io.Writer, results []result) error {
	table := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	for i, r := range results {
		if i == 0 || r.Corpus != results[i-1].Corpus {
			fmt.Fprintf(table, "\nOn %s\tunit\tansdb\tSQLite\tplain file\tratio\ttarget\t\n", r.Corpus)
		}
		verdict := ""
		if r.Met != nil && *r.Met {
			verdict = "met"
		} else if r.Met != nil {
			verdict = "MISSED"
		}
		fmt.Fprintf(table, "%s\t%s\t%s\t%s\t%s\t%s\t%s\t%s\n", r.Measure, r.Unit, figure(r.Ansdb), figure(r.SQLite), figure(r.Floor), figure(r.Ratio), r.Target, verdict)
	}
	return table.Flush()
}
