package mcp

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/ansdb/ansdb/internal/text/rawjson"
	"github.com/ansdb/ansdb/query"
)

const (
	// maxQueryMemory is what a query may hold. Several may run at once.
	maxQueryMemory = 256 << 20
	// roomForNotes is the part of a result that rows leave free.
	roomForNotes = 2 << 10
)

type queryArguments struct {
	SQL string `json:"sql" jsonschema:"One read-only statement."`
}

type queryAnswer struct {
	Columns []string          `json:"columns"`
	Rows    []json.RawMessage `json:"rows"`
	// Cut says what was left out, if anything was.
	Cut   []string `json:"cut,omitempty"`
	Notes []string `json:"notes,omitempty"`
}

// mainTables are those that most questions need. The columns of all would not fit in
// the 2,000 characters at which clients cut a description.
var mainTables = []string{"events", "messages", "tool_calls", "sessions", "edits", "claims", "facts"}

// describeQuery names every table, and the main ones' columns, which spares the model a round of guessing.
func describeQuery() string {
	var d strings.Builder
	fmt.Fprintf(&d, "Query the record in read-only SQL, as in SQLite, with WITH and window functions. Reach into JSON with dots (body.text). "+
		"Put AS OF '2h ago' after a table to read it as it was recorded then. At most %d rows come back; \"cut\" says what was left out. "+
		"SHOW TABLES says what each table holds, and DESCRIBE name explains its columns. Tables:", maxRows)
	var others []string
	for _, table := range query.Tables() {
		if !slices.Contains(mainTables, table.Name) {
			others = append(others, table.Name)
			continue
		}
		names := make([]string, len(table.Columns))
		for i, column := range table.Columns {
			names[i] = column.Name
		}
		fmt.Fprintf(&d, "\n%s(%s)", table.Name, strings.Join(names, ", "))
	}
	for _, function := range query.TableFunctions() {
		others = append(others, function.Name+"()")
	}
	return d.String() + "\nAlso: " + strings.Join(others, ", ")
}

func (s *server) query(ctx context.Context, in queryArguments) (any, error) {
	db, err := s.store(s.Open)
	if err != nil {
		return nil, err
	}
	result, err := db.Query(ctx, in.SQL, query.Zone(s.Zone), query.MaxMemory(maxQueryMemory))
	if err != nil {
		return nil, err
	}
	answer := queryAnswer{Columns: result.Columns(), Rows: []json.RawMessage{}}
	room, clipped := maxResult-roomForNotes-len(strings.Join(answer.Columns, `","`)), false
	for row, err := range result.Rows() {
		if errors.Is(err, context.DeadlineExceeded) && len(answer.Rows) > 0 {
			answer.Cut = append(answer.Cut, fmt.Sprintf("stopped at the limit of %s, so there may be more rows", s.timeout))
			break
		} else if err != nil {
			return nil, err
		}
		text, cut, err := encodeRow(row)
		if err != nil {
			return nil, err
		}
		// The first row is kept whatever its size, and shortened with the reply.
		room -= len(text) + len(",")
		if len(answer.Rows) == maxRows || room < 0 && len(answer.Rows) > 0 {
			answer.Cut = append(answer.Cut, fmt.Sprintf("there are more than these %d rows; use WHERE, fewer columns, or LIMIT with OFFSET", len(answer.Rows)))
			break
		}
		answer.Rows, clipped = append(answer.Rows, text), clipped || cut
	}
	if clipped {
		answer.Cut = append(answer.Cut, fmt.Sprintf("values end at %d bytes; use substr to read on", maxCell))
	}
	answer.Notes = result.Notes()
	return answer, nil
}

// encodeRow writes a row as a JSON array, and says whether it cut a value.
func encodeRow(row []any) (text json.RawMessage, cut bool, err error) {
	cells := make([]any, len(row))
	for i, value := range row {
		cells[i] = value
		switch v := value.(type) {
		case string:
			cells[i], cut = clip(v, maxCell), cut || len(v) > maxCell
		case json.RawMessage:
			if len(v) > maxCell {
				cells[i], cut = clip(string(v[:maxCell+1]), maxCell), true
			}
		case float64:
			if math.IsInf(v, 0) || math.IsNaN(v) {
				cells[i] = nil // JSON has no such number.
			}
		}
	}
	encoded, err := rawjson.Marshal(cells)
	return json.RawMessage(encoded), cut, err
}
