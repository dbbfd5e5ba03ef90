package cron

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/ansdb/ansdb/internal/text/render"
	"github.com/ansdb/ansdb/projections/kind"
)

func jobName(name string, line int) string { return cmp.Or(name, fmt.Sprint("line ", line)) }

func jobTime(t time.Time) string {
	if t.IsZero() {
		return "-"
	}
	return t.Format("2006-01-02 15:04")
}

func jobTable(w io.Writer, columns []string, rows [][]any, style render.Style) error {
	if len(rows) == 0 {
		_, err := fmt.Fprintln(w, "no jobs")
		return err
	}
	_, err := render.Rows(w, columns, func(yield func([]any, error) bool) {
		for _, row := range rows {
			if !yield(row, nil) {
				return
			}
		}
	}, render.Table, style)
	return err
}

// PrintProblems writes what is wrong in the crontabs.
func PrintProblems(w io.Writer, f Findings, style render.Style) {
	for _, p := range f.Problems {
		fmt.Fprintln(w, style.Paint(render.Yellow, "warning:"), render.Safe(p.String()))
	}
}

// PrintStatus writes a row for each job, and then what needs attention.
func PrintStatus(w io.Writer, status *Status, style render.Style) error {
	s := render.NewScreen(style)
	fmt.Fprintf(s, "%s\n\n", s.Bold(render.Safe(status.Crontab)+" at "+status.At.Format("2006-01-02 15:04:05 MST")))
	var rows [][]any
	counts := map[string]int{}
	for _, r := range status.Rows {
		var last time.Time
		if r.LastRun != nil {
			last = r.LastRun.Time
		}
		rows = append(rows, []any{jobName(r.Name, r.Line), r.Schedule.String(), r.Health, r.Drift, render.Whole(jobTime(last)), render.Whole(jobTime(r.Next))})
		counts[r.Health]++
	}
	if err := jobTable(s, []string{"job", "schedule", "health", "drift", "last run", "next run"}, rows, style); err != nil {
		return err
	}
	var tally []string
	for _, health := range []string{Failed, Stale, OK, Pending, Unknown, Disabled} {
		if counts[health] > 0 {
			tally = append(tally, fmt.Sprint(counts[health], " ", health))
		}
	}
	s.WriteByte('\n')
	colour := ""
	if !status.Healthy {
		colour = render.Red
	}
	s.Line("health", cmp.Or(strings.Join(tally, ", "), "no jobs"), colour, nil)
	for _, r := range status.Rows {
		if slices.Contains([]string{Stale, Failed}, r.Health) || r.Health == Unknown && r.Trace != nil {
			s.Paragraph("", jobName(r.Name, r.Line)+": "+r.Reason, nil)
		}
	}
	printDrift(s, status)
	return s.Flush(w)
}

func printDrift(s *render.Screen, status *Status) {
	switch {
	case status.Canonical == "":
		s.Line("drift", "unknown: it takes a --work-root that has config/crontab", render.Dim, nil)
	case !status.Drifted:
		s.Line("drift", "none from "+status.Canonical, "", nil)
	default:
		s.Line("drift", "from "+status.Canonical, render.Yellow, nil)
	}
	for _, r := range status.Rows {
		if r.Drift != InSync && r.Drift != Unknown {
			s.Line("", r.Drift+": "+r.Text, "", nil)
		}
	}
}

// PrintList writes a crontab's jobs.
func PrintList(w io.Writer, jobs []Listed, style render.Style) error {
	var rows [][]any
	for _, job := range jobs {
		next := jobTime(job.Next)
		if job.Disabled {
			next = Disabled
		}
		rows = append(rows, []any{int64(job.Line), job.Name, job.Schedule.String(), render.Whole(next), job.Command})
	}
	return jobTable(w, []string{"line", "name", "schedule", "next run", "command"}, rows, style)
}

// PrintRuns writes a line for each run, and under it what the job printed.
func PrintRuns(w io.Writer, runs []Run, style render.Style) error {
	var out strings.Builder
	for _, r := range runs {
		what := map[string]string{kind.Wake: "woke " + r.Agent, kind.WakeSkipped: "its condition did not hold", kind.CronRun: "ran"}[r.Kind]
		what = render.Safe(cmp.Or(what, r.Kind))
		if r.Error != "" {
			what = style.Paint(render.Red, "failed: "+render.Safe(r.Error))
		}
		if r.Seq != 0 {
			what += "  " + style.Dim(fmt.Sprint("seq ", r.Seq))
		}
		fmt.Fprintf(&out, "%s  %s  %s\n", render.Time(r.Time.Truncate(time.Second)), style.Bold(render.Safe(jobName(r.Name, r.Line))), what)
		for line := range strings.Lines(r.Output) {
			fmt.Fprintf(&out, "  | %s\n", render.SafeExcept(strings.TrimRight(line, "\r\n"), "\t"))
		}
	}
	_, err := io.WriteString(w, cmp.Or(out.String(), "no runs are recorded\n"))
	return err
}

// PrintLaunches writes how and when cron would start each job, with nothing cut.
func PrintLaunches(w io.Writer, launches []Launch, style render.Style) error {
	var out strings.Builder
	for _, l := range launches {
		var times []string
		for _, t := range l.NextRuns {
			times = append(times, t.Format("2006-01-02 15:04 MST"))
		}
		fmt.Fprintln(&out, style.Bold(render.Safe(jobName(l.Name, l.Line))), "", l.Schedule)
		for _, pair := range [][2]string{{"next", strings.Join(times, ", ")}, {"shell", l.Shell + " in " + l.Dir}, {"script", l.Script}, {"stdin", l.Input}, {"env", strings.Join(l.Env, " ")}} {
			if pair[1] != "" {
				fmt.Fprintf(&out, "  %-7s %s\n", pair[0], render.Safe(pair[1]))
			}
		}
	}
	_, err := fmt.Fprintln(w, out.String()+style.Dim("nothing was run: run-now --name NAME --execute runs a job"))
	return err
}

// PrintPlan writes the lines that change, and how to apply that or where the backup is.
func PrintPlan(w io.Writer, p *Plan, style render.Style) error {
	var out strings.Builder
	for _, c := range p.Changes {
		if c.Before != "" {
			fmt.Fprintln(&out, style.Paint(render.Red, fmt.Sprintf("%4d - %s", c.Line, render.SafeExcept(c.Before, "\t"))))
		}
		if c.After != "" {
			fmt.Fprintln(&out, style.Paint(render.Green, fmt.Sprintf("%4d + %s", c.Line, render.SafeExcept(c.After, "\t"))))
		}
	}
	render.Notes(&out, p.Notes, style)
	switch {
	case !p.Changed:
		fmt.Fprintln(&out, "there is nothing to change")
	case !p.Applied:
		fmt.Fprintf(&out, "\nNothing was written. Add --apply, or run:\n  %s\n", render.SafeExcept(p.Delegate, "\t"))
	case p.Backup != "":
		fmt.Fprintln(&out, "the crontab was written, and its backup is", render.Safe(p.Backup))
	default:
		fmt.Fprintln(&out, "the crontab was written")
	}
	_, err := io.WriteString(w, out.String())
	return err
}
