package main

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"runtime/debug"
	"slices"
	"strconv"
	"strings"

	"github.com/ansdb/ansdb/internal/show/answer"
	"github.com/ansdb/ansdb/internal/text/render"
	"github.com/ansdb/ansdb/internal/text/sqltoken"
	"github.com/ansdb/ansdb/internal/text/textio"
	"github.com/ansdb/ansdb/query"
)

// outputFlags are those of every command that prints rows.
type outputFlags struct {
	Format string `placeholder:"FORMAT" help:"table (the default), line, json, jsonl, csv or markdown."`
	Raw    bool   `help:"Leave CSV cells exactly as stored, even those that a spreadsheet would run."`
}

func (f *outputFlags) format(a *app) (render.Format, error) {
	if f.Format == "" && a.json {
		return render.JSON, nil
	} else if f.Format == "" {
		return render.Table, nil
	}
	format, err := render.ParseFormat(f.Format)
	if err != nil {
		return "", usageError{err}
	} else if a.json && format != render.JSON && format != render.JSONL {
		return "", usageError{fmt.Errorf("--json and --format %s disagree", format)}
	}
	return format, nil
}

func (f *outputFlags) style(w io.Writer) render.Style {
	style := styleOf(w)
	style.Raw = f.Raw
	return style
}

// queryFlags are those of every command that runs statements.
type queryFlags struct {
	outputFlags
	Param     []string `placeholder:"NAME=VALUE" sep:"none" help:"Bind :NAME. A plain number is a number, and anything else is text."`
	MaxMemory string   `placeholder:"SIZE" help:"The most that a query may hold for sorting, grouping and joining (default: 1GiB)."`
}

func (f *queryFlags) options(a *app) ([]query.Option, error) {
	options := []query.Option{query.Zone(a.zone)}
	for _, param := range f.Param {
		name, text, ok := strings.Cut(param, "=")
		if !ok || name == "" {
			return nil, usageError{fmt.Errorf("--param %.40q must be NAME=VALUE", param)}
		}
		options = append(options, query.Param(name, paramValue(text)))
	}
	limit, err := parseSize("--max-memory", cmp.Or(f.MaxMemory, strconv.Itoa(query.DefaultMaxMemory)))
	if err != nil {
		return nil, err
	}
	boundHeap(limit)
	return append(options, query.MaxMemory(limit)), nil
}

// boundHeap has garbage collected early enough for the process to stay near a query's limit. Left
// alone, Go's heap grows to twice what is live.
func boundHeap(limit int64) {
	const (
		outsideHeap = 48 << 20 // the program's code, and some of Pebble's cache
		leastHeap   = 96 << 20 // what reading a large store needs, whatever the query holds
	)
	debug.SetMemoryLimit(max(limit+limit/5-outsideHeap, leastHeap))
}

// paramValue makes a number only of text that the number would print as, so that
// an id such as 007 or 12e4 stays text.
func paramValue(text string) any {
	if n, err := strconv.ParseInt(text, 10, 64); err == nil && strconv.FormatInt(n, 10) == text {
		return n
	}
	if f, err := strconv.ParseFloat(text, 64); err == nil && strings.Contains(text, ".") && len(text) < 16 && strconv.FormatFloat(f, 'f', -1, 64) == text {
		return f
	}
	return text
}

func parseSize(flag, text string) (int64, error) {
	digits := strings.TrimRight(strings.ToUpper(text), "KMGTIB ")
	unit := strings.TrimSuffix(strings.TrimSuffix(strings.TrimSpace(strings.ToUpper(text)[len(digits):]), "B"), "I")
	n, err := strconv.ParseFloat(digits, 64)
	power := slices.Index([]string{"", "K", "M", "G", "T"}, unit)
	n = math.Ldexp(n, 10*power)
	if err != nil || power < 0 || !(n >= 1 && n < 1<<62) {
		return 0, usageError{fmt.Errorf("%s %.40q is not a size, such as 512MiB or 4GiB", flag, text)}
	}
	return int64(n), nil
}

type queryCommand struct {
	SQL string `arg:"" name:"sql" help:"The statement, or - to read it from standard input."`
	queryFlags
}

func (*queryCommand) Help() string {
	return `The language is a read-only subset of SQL with time clauses, and KNEW. In "ansdb repl", .schema lists the tables and their columns.

Example:

	ansdb query "SELECT tool, count(*) FROM tool_calls WHERE outcome = 'failed' GROUP BY tool"
	ansdb query --json --param s=37f83ec9% "SELECT role, text FROM messages WHERE session LIKE :s"`
}

func (c *queryCommand) Run(a *app) error {
	format, err := c.format(a)
	if err != nil {
		return err
	}
	options, err := c.options(a)
	if err != nil {
		return err
	}
	statement, err := c.statement()
	if err != nil {
		return err
	}
	db, err := a.open()
	if err != nil {
		return err
	}
	result, err := db.Query(a.ctx, statement, options...)
	if err != nil {
		return err
	}
	_, err = answer.Result(os.Stdout, result, format, c.style(os.Stdout))
	render.Notes(os.Stderr, result.Notes(), styleOf(os.Stderr))
	return err
}

func (c *queryCommand) statement() (string, error) {
	if c.SQL != "-" {
		if strings.HasPrefix(c.SQL, ".") && !sqltoken.Blank(c.SQL[1:]) {
			return "", usageError{errors.New("a dot command is for the REPL: pipe it to ansdb repl")}
		}
		return c.SQL, nil
	}
	in, err := textio.Decode(os.Stdin)
	if err != nil {
		return "", err
	}
	// Enough to show the parser that it is over the limit.
	text, err := io.ReadAll(io.LimitReader(in, 2<<20))
	return string(text), err
}
