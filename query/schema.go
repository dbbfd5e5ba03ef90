package query

import (
	"strings"

	"github.com/ansdb/ansdb/internal/projection"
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

// Tables lists the tables that a query can read by their name alone. SHOW TABLES also has the table functions.
func Tables() (tables []Table) {
	for _, t := range projection.Tables() {
		if t.Params != nil {
			continue
		}
		described := Table{Name: t.Name, Doc: t.Doc, State: t.State}
		for _, c := range t.Columns {
			described.Columns = append(described.Columns, Column{c.Name, c.Type.String(), c.Doc})
		}
		tables = append(tables, described)
	}
	return tables
}

// Functions lists the names of the scalar, aggregate and window functions.
func Functions() []string { return exec.FunctionNames() }

// showSchema answers SHOW TABLES or DESCRIBE.
func (r *Result) showSchema(asked *syntax.Schema) error {
	var names []string
	var rows [][]string
	for _, t := range exec.Tables() {
		if strings.EqualFold(t.Name, asked.Table) {
			rows = nil
			for _, c := range t.Columns {
				rows = append(rows, []string{c.Name, c.Type.String(), c.Doc})
			}
			r.show([]string{"name", "type", "description"}, rows)
			return nil
		}
		name, sort := t.Name, "log"
		if t.Params != nil {
			name, sort = t.Name+"("+strings.Join(t.Params, ", ")+")", "function"
		} else if t.State {
			sort = "state"
		}
		names, rows = append(names, t.Name), append(rows, []string{name, sort, t.Doc})
	}
	if asked.Table != "" {
		return syntax.Errorf(asked.Offset, "there is no table %.60s%s", asked.Table, plan.HintOrList(asked.Table, names))
	}
	r.show([]string{"name", "type", "description"}, rows)
	return nil
}
