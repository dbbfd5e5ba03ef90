package ui

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"

	"github.com/ansdb/ansdb/internal/show/answer"
	"github.com/ansdb/ansdb/internal/text/render"
	"github.com/ansdb/ansdb/internal/text/secret"
	"github.com/ansdb/ansdb/query"
)

// The bounds on a statement.
const (
	maxQueries  = 2
	queryTime   = 10 * time.Second
	queryMemory = 256 << 20
	maxRows     = 1000
	maxCell     = 4 << 10
	maxTable    = 8 << 20
	maxCSV      = 64 << 20
)

// table is a statement's result.
type table struct {
	Columns []string `json:"columns"`
	Rows    [][]cell `json:"rows"`
	// Text is KNEW's answer as the terminal has it, or the whole result as CSV if that was asked for.
	Text  string   `json:"text"`
	Notes []string `json:"notes"`
}

// cell is a value as text, since JavaScript would round a large integer.
type cell struct {
	// Type is null, number, json or text.
	Type string `json:"type"`
	Text string `json:"text"`
}

// failure is an error, as the page has it.
type failure struct {
	Error string `json:"error"`
	// Before is the part of a statement that comes before its mistake, or nil.
	Before *string `json:"before"`
}

func failureOf(err error) failure {
	wrapped, _ := errors.AsType[mistake](err)
	if inStatement, ok := errors.AsType[*query.Error](wrapped.error); ok {
		before := inStatement.Statement[:min(max(inStatement.Offset, 0), len(inStatement.Statement))]
		return failure{inStatement.Message, &before}
	}
	return failure{Error: err.Error()}
}

func (a *api) query(r request) (any, error) {
	ctx, cancel := context.WithTimeout(r.ctx, queryTime)
	defer cancel()
	select {
	case a.queries <- struct{}{}:
		defer func() { <-a.queries }()
	case <-ctx.Done():
		return nil, errors.New("other queries are still running: try again when they have ended")
	}
	t, err := a.run(ctx, r.Get("sql"), r.Has("csv"))
	switch {
	case errors.Is(err, context.DeadlineExceeded):
		return nil, mistake{fmt.Errorf("the query was stopped after %s: narrow it, or run it with ansdb query", queryTime)}
	case err != nil:
		return nil, mistake{err}
	}
	return t, nil
}

func (a *api) run(ctx context.Context, statement string, isCSV bool) (*table, error) {
	result, err := a.db.Query(ctx, statement, query.Zone(a.zone), query.MaxMemory(queryMemory))
	if err != nil {
		return nil, err
	}
	t := &table{Columns: result.Columns(), Rows: [][]cell{}, Notes: []string{}}
	var text boundedText
	switch {
	case isCSV:
		_, err = answer.Result(&text, result, render.CSV, render.Style{})
	case result.Knowledge() != nil:
		err = answer.Knowledge(&text, result.Knowledge(), render.Style{Width: 120})
	default:
		err = t.fill(result)
	}
	t.Text, t.Notes = text.text.String(), append(t.Notes, result.Notes()...)
	return t, err
}

func (t *table) fill(result *query.Result) error {
	size := 0
	for row, err := range result.Rows() {
		if err != nil {
			return err
		}
		if len(t.Rows) == maxRows || size > maxTable {
			t.Notes = append(t.Notes, fmt.Sprintf("Only the first %s are shown. The CSV has them all.", render.Count(len(t.Rows), "row")))
			break
		}
		cells := make([]cell, len(row))
		for i, value := range row {
			cells[i] = cellOf(value)
			size += len(cells[i].Text)
		}
		t.Rows = append(t.Rows, cells)
	}
	return nil
}

func cellOf(value any) (c cell) {
	switch v := value.(type) {
	case nil:
		return cell{Type: "null"}
	case int64:
		return cell{"number", strconv.FormatInt(v, 10)}
	case float64:
		if math.Abs(v) >= 1e-4 && math.Abs(v) < 1e15 {
			return cell{"number", strconv.FormatFloat(v, 'f', -1, 64)}
		}
		return cell{"number", fmt.Sprint(v)}
	case time.Time:
		return cell{"text", render.Time(v)}
	case json.RawMessage:
		c = cell{"json", string(secret.MaskJSON(v))}
	default:
		c = cell{"text", secret.Mask(fmt.Sprint(v))}
	}
	if len(c.Text) > maxCell {
		c.Text = strings.ToValidUTF8(c.Text[:maxCell], "") + "…"
	}
	return c
}

// boundedText is a text that refuses to grow past maxCSV.
type boundedText struct{ text strings.Builder }

func (b *boundedText) Write(more []byte) (int, error) {
	if b.text.Len()+len(more) > maxCSV {
		return 0, errors.New("the result is over 64 MiB: save it with ansdb query --format csv")
	}
	return b.text.Write(more)
}
