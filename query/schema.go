package query

import (
	"strings"

	"github.com/ansdb/ansdb/internal/projection/table"
	"github.com/ansdb/ansdb/query/internal/exec"
	"github.com/ansdb/ansdb/query/internal/plan"
	"github.com/ansdb/ansdb/query/internal/syntax"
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

// Tables lists the tables that a query can read by their name alone.
func Tables() (tables []Table) {
	for _, t := range exec.Tables() {
		if t.Params == nil {
			tables = append(tables, describe(t))
		}
	}
	return tables
}

// TableFunctions lists the tables that take arguments, as in FROM json_each(body).
func TableFunctions() (functions []Table) {
	for _, t := range exec.Tables() {
		if t.Params != nil {
			functions = append(functions, describe(t))
		}
	}
	return functions
}

func describe(t *table.Table) Table {
	described := Table{Name: t.Name, Doc: t.Doc, State: t.State}
	for _, c := range t.Columns {
		described.Columns = append(described.Columns, Column{c.Name, c.Type.String(), c.Doc})
	}
	return described
}

// Functions lists the names of the scalar, aggregate and window functions.
func Functions() []string { return exec.FunctionNames() }

// showTables answers SHOW TABLES.
func (r *Result) showTables() {
	var rows [][]string
	for _, t := range exec.Tables() {
		name, sort := t.Name, "log"
		if t.Params != nil {
			name, sort = t.Name+"("+strings.Join(t.Params, ", ")+")", "function"
		} else if t.State {
			sort = "state"
		}
		rows = append(rows, []string{name, sort, t.Doc})
	}
	r.show([]string{"name", "type", "description"}, rows)
}

// showColumns answers DESCRIBE.
func (r *Result) showColumns(asked syntax.Describe) error {
	var names []string
	for _, t := range exec.Tables() {
		if !strings.EqualFold(t.Name, asked.Table) {
			names = append(names, t.Name)
			continue
		}
		var rows [][]string
		for _, c := range t.Columns {
			rows = append(rows, []string{c.Name, c.Type.String(), c.Doc})
		}
		r.show([]string{"name", "type", "description"}, rows)
		return nil
	}
	return syntax.Errorf(asked.Offset, "there is no table %.60s%s", asked.Table, plan.HintOrList(asked.Table, names))
}
