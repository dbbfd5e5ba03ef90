package render

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/ansdb/ansdb/internal/schedule/cron"
	"github.com/ansdb/ansdb/projections/kind"
)

func jobName(name string, line int) string { return cmp.Or(name, fmt.Sprint("line ", line)) }

func jobTime(t time.Time) string {
	if t.IsZero() {
		return "-"
	}
	return t.Format("2006-01-02 15:04")
}

// uncut is text that a narrow table must show whole, as it does a time.
type uncut string

func jobTable(w io.Writer, columns []string, rows [][]any, style Style) error {
	if len(rows) == 0 {
		_, err := fmt.Fprintln(w, "no jobs")
		return err
	}
	_, err := Rows(w, columns, func(yield func([]any, error) bool) {
		for _, row := range rows {
			if !yield(row, nil) {
				return
			}
		}
	}, Table, style)
	return err
}

// CronProblems writes what is wrong in the crontabs.
func CronProblems(w io.Writer, f cron.Findings, style Style) {
	for _, p := range f.Problems {
		fmt.Fprintln(w, style.paint(yellow, "warning:"), Safe(p.String()))
	}
}

// CronStatus writes a row for each job, and then what needs attention.
func CronStatus(w io.Writer, status *cron.Status, style Style) error {
	s := newScreen(style)
	fmt.Fprintf(s, "%s\n\n", s.Bold(Safe(status.Crontab)+" at "+status.At.Format("2006-01-02 15:04:05 MST")))
	var rows [][]any
	counts := map[string]int{}
	for _, r := range status.Rows {
		var last time.Time
		if r.LastRun != nil {
			last = r.LastRun.Time
		}
		rows = append(rows, []any{jobName(r.Name, r.Line), r.Schedule.String(), r.Health, r.Drift, uncut(jobTime(last)), uncut(jobTime(r.Next))})
		counts[r.Health]++
	}
	if err := jobTable(s, []string{"job", "schedule", "health", "drift", "last run", "next run"}, rows, style); err != nil {
		return err
	}
	var tally []string
	for _, health := range []string{cron.Failed, cron.Stale, cron.OK, cron.Pending, cron.Unknown, cron.Disabled} {
		if counts[health] > 0 {
			tally = append(tally, fmt.Sprint(counts[health], " ", health))
		}
	}
	s.WriteByte('\n')
	s.line("health", cmp.Or(strings.Join(tally, ", "), "no jobs"), map[bool]string{false: red}[status.Healthy], nil)
	for _, r := range status.Rows {
		if slices.Contains([]string{cron.Stale, cron.Failed}, r.Health) || r.Health == cron.Unknown && r.Trace != nil {
			s.paragraph("", jobName(r.Name, r.Line)+": "+r.Reason, nil)
		}
	}
	s.cronDrift(status)
	return s.flush(w)
}

func (s *screen) cronDrift(status *cron.Status) {
	switch {
	case status.Canonical == "":
		s.line("drift", "unknown: it takes a --work-root that has config/crontab", dim, nil)
	case !status.Drifted:
		s.line("drift", "none from "+status.Canonical, "", nil)
	default:
		s.line("drift", "from "+status.Canonical, yellow, nil)
	}
	for _, r := range status.Rows {
		if r.Drift != cron.InSync && r.Drift != cron.Unknown {
			s.line("", r.Drift+": "+r.Text, "", nil)
		}
	}
}

// CronList writes a crontab's jobs.
func CronList(w io.Writer, jobs []cron.Listed, style Style) error {
	var rows [][]any
	for _, job := range jobs {
		next := jobTime(job.Next)
		if job.Disabled {
			next = cron.Disabled
		}
		rows = append(rows, []any{int64(job.Line), job.Name, job.Schedule.String(), uncut(next), job.Command})
	}
	return jobTable(w, []string{"line", "name", "schedule", "next run", "command"}, rows, style)
}

// CronRuns writes a line for each run, and under it what the job printed.
func CronRuns(w io.Writer, runs []cron.Run, style Style) error {
	var out strings.Builder
	for _, r := range runs {
		what := map[string]string{kind.Wake: "woke " + r.Agent, kind.WakeSkipped: "its condition did not hold", kind.CronRun: "ran"}[r.Kind]
		if what = Safe(cmp.Or(what, r.Kind)); r.Error != "" {
			what = style.paint(red, "failed: "+Safe(r.Error))
		}
		fmt.Fprintf(&out, "%s  %s  %s  %s\n", Time(r.Time.Truncate(time.Second)), style.Bold(Safe(jobName(r.Name, r.Line))), what, style.Dim(fmt.Sprint("seq ", r.Seq)))
		for line := range strings.Lines(r.Output) {
			fmt.Fprintf(&out, "  | %s\n", escape(strings.TrimRight(line, "\r\n"), "\t"))
		}
	}
	_, err := io.WriteString(w, cmp.Or(out.String(), "no runs are recorded\n"))
	return err
}

// CronLaunches writes how and when cron would start each job, with nothing cut.
func CronLaunches(w io.Writer, launches []cron.Launch, style Style) error {
	var out strings.Builder
	for _, l := range launches {
		var times []string
		for _, t := range l.NextRuns {
			times = append(times, t.Format("2006-01-02 15:04 MST"))
		}
		fmt.Fprintln(&out, style.Bold(Safe(jobName(l.Name, l.Line))), "", l.Schedule)
		for _, pair := range [][2]string{{"next", strings.Join(times, ", ")}, {"shell", l.Shell + " in " + l.Dir}, {"script", l.Script}, {"stdin", l.Input}, {"env", strings.Join(l.Env, " ")}} {
			if pair[1] != "" {
				fmt.Fprintf(&out, "  %-7s %s\n", pair[0], Safe(pair[1]))
			}
		}
	}
	_, err := fmt.Fprintln(w, out.String()+style.Dim("nothing was run: run-now --name NAME --execute runs a job"))
	return err
}

// CronPlan writes the lines that change, and how to apply that or where the backup is.
func CronPlan(w io.Writer, p *cron.Plan, style Style) error {
	var out strings.Builder
	for _, c := range p.Changes {
		if c.Before != "" {
			fmt.Fprintln(&out, style.paint(red, fmt.Sprintf("%4d - %s", c.Line, escape(c.Before, "\t"))))
		}
		if c.After != "" {
			fmt.Fprintln(&out, style.paint(green, fmt.Sprintf("%4d + %s", c.Line, escape(c.After, "\t"))))
		}
	}
	Notes(&out, p.Notes, style)
	switch {
	case !p.Changed:
		fmt.Fprintln(&out, "there is nothing to change")
	case !p.Applied:
		fmt.Fprintf(&out, "\nNothing was written. Add --apply, or run:\n  %s\n", escape(p.Delegate, "\t"))
	case p.Backup != "":
		fmt.Fprintln(&out, "the crontab was written, and its backup is", Safe(p.Backup))
	default:
		fmt.Fprintln(&out, "the crontab was written")
	}
	_, err := io.WriteString(w, out.String())
	return err
}
