package query

import (
	"github.com/ansdb/ansdb/internal/projection"
	"github.com/ansdb/ansdb/query/internal/exec"
)

// Table describes a table.
type Table struct {
	Name, Doc string
	// State says that its rows give the state at a time, not what happened at one.
	State   bool
	Columns []Column
}

// Column describes a column. Its Type is boolean, integer, real, time, text or json.
type Column struct {
	Name, Type, Doc string
}

// Tables lists the tables that a query can read.
func Tables() (tables []Table) {
	for _, t := range projection.Tables() {
		described := Table{Name: t.Name, Doc: t.Doc, State: t.State}
		for _, c := range t.Columns {
			described.Columns = append(described.Columns, Column{c.Name, c.Type.String(), c.Doc})
		}
		tables = append(tables, described)
	}
	return tables
}

// Functions lists the names of the scalar and aggregate functions.
func Functions() []string { return exec.FunctionNames() }
