package mcp

import (
	"regexp"
	"strings"
	"testing"

	"github.com/ansdb/ansdb/internal/storetest"
	"github.com/ansdb/ansdb/query"
)

func TestNoDescriptionIsLongEnoughToBeCut(t *testing.T) {
	listed, err := inMemory(t, serverOf(storetest.Open(t))).ListTools(t.Context(), nil)
	storetest.Check(t, err)
	for _, tool := range listed.Tools {
		if len(tool.Description) >= 2000 {
			t.Errorf("the description of %s has %d characters", tool.Name, len(tool.Description))
		}
	}
}

func TestEveryTableIsNamedAndCanBeDescribed(t *testing.T) {
	c := inMemory(t, serverOf(storetest.Open(t)))
	_, list, _ := strings.Cut(describeQuery(), "Tables:")
	for _, name := range mainTables {
		if !strings.Contains(list, "\n"+name+"(") {
			t.Errorf("the description lacks the columns of %s", name)
		}
	}
	for _, table := range append(query.Tables(), query.TableFunctions()...) {
		if !regexp.MustCompile(`(?m)^(Also:.* )?` + table.Name + `\b`).MatchString(list) {
			t.Errorf("the description lacks %s", table.Name)
		}
		c.answers("query", `{"sql":"SHOW TABLES"}`, `["`+table.Name)
		c.answers("query", `{"sql":"DESCRIBE `+table.Name+`"}`, `"`+table.Columns[0].Name+`"`)
	}
}
