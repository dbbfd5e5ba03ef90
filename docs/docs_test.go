// Package docs has the tests that keep the manual true.
package docs

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/ansdb/ansdb"
	"github.com/ansdb/ansdb/internal/projection/settings"
	"github.com/ansdb/ansdb/internal/show/answer"
	"github.com/ansdb/ansdb/internal/show/demo"
	"github.com/ansdb/ansdb/internal/storetest"
	"github.com/ansdb/ansdb/internal/text/render"
	"github.com/ansdb/ansdb/internal/text/sqltoken"
	"github.com/ansdb/ansdb/query"
)

var update = flag.Bool("update", false, "write the results and the list of tables into the pages")

func read(t *testing.T, path string) string {
	t.Helper()
	text, err := os.ReadFile(path)
	storetest.Check(t, err)
	return strings.ReplaceAll(string(text), "\r\n", "\n")
}

func pages(t *testing.T) []string {
	t.Helper()
	paths, err := filepath.Glob("*.md")
	storetest.Check(t, err)
	formats, err := filepath.Glob("formats/*.md")
	storetest.Check(t, err)
	return append(append(paths, formats...), "../README.md", "../FORMAT.md")
}

func mustBe(t *testing.T, path, want string) {
	t.Helper()
	if *update {
		storetest.Check(t, os.WriteFile(path, []byte(want), 0o644))
	} else if read(t, path) != want {
		t.Errorf("%s is out of date: run go test ./docs -update, and read the change", path)
	}
}

// example is a block of SQL, and the block of its results if one follows.
var example = regexp.MustCompile("(?s)```sql\n(.*?)```\n(```text\n.*?```\n)?")

func TestEveryQueryRunsOnTheStory(t *testing.T) {
	db := storetest.Open(t)
	_, err := demo.Load(t.Context(), db)
	storetest.Check(t, err)
	for _, path := range pages(t) {
		mustBe(t, path, example.ReplaceAllStringFunc(read(t, path), func(blocks string) string {
			parts := example.FindStringSubmatch(blocks)
			if results := run(t, db, parts[1]); parts[2] != "" {
				return "```sql\n" + parts[1] + "```\n```text\n" + results + "```\n"
			}
			return blocks
		}))
	}
}

func run(t *testing.T, db *ansdb.DB, script string) string {
	var out strings.Builder
	for !sqltoken.Blank(script) {
		statement, rest, _ := sqltoken.Cut(script + ";")
		result, err := db.Query(t.Context(), statement)
		if err != nil {
			t.Fatalf("%s\n%v", statement, err)
		}
		rows, err := answer.Result(&out, result, render.Table, render.Style{Width: 110})
		if err != nil || rows == 0 && !strings.Contains(statement, "DIFF") {
			t.Errorf("%s\ngave %d rows, and the error %v", statement, rows, err)
		}
		script = rest
	}
	return out.String()
}

func TestTheReferenceHasEveryTableAndFunction(t *testing.T) {
	const marker = "<!-- tables -->\n"
	page, _, _ := strings.Cut(read(t, "query.md"), marker)
	for _, name := range query.Functions() {
		if !strings.Contains(page, "`"+name+"`") && !strings.Contains(page, "`"+name+"(") {
			t.Errorf("query.md lacks the function %s", name)
		}
	}
	page += marker
	for _, table := range query.Tables() {
		page += fmt.Sprintf("\n### %s\n\n%s A %s table.\n\n| Column | Type | |\n|---|---|---|\n", table.Name, table.Doc, map[bool]string{false: "log", true: "state"}[table.State])
		for _, c := range table.Columns {
			page += fmt.Sprintf("| `%s` | %s | %s |\n", c.Name, c.Type, c.Doc)
		}
	}
	mustBe(t, "query.md", page)
}

func TestEverySettingIsListed(t *testing.T) {
	const marker = "<!-- settings -->\n"
	page, _, _ := strings.Cut(read(t, "settings.md"), marker)
	page += marker + "\n| Key | Default | |\n|---|---|---|\n"
	for _, s := range settings.Keys() {
		page += fmt.Sprintf("| `%s` | `%s` | %s |\n", s.Key, s.Value, s.Doc)
	}
	mustBe(t, "settings.md", page)
}

func TestLinksLeadSomewhere(t *testing.T) {
	link, notInAnchor := regexp.MustCompile(`\]\(([^):#]*)#?([^):]*)\)`), regexp.MustCompile(`[^a-z0-9_\n#-]`)
	for _, path := range pages(t) {
		for _, parts := range link.FindAllStringSubmatch(read(t, path), -1) {
			target := path
			if parts[1] != "" {
				target = filepath.Join(filepath.Dir(path), parts[1])
			}
			if _, err := os.Stat(target); err != nil {
				t.Errorf("%s: %v", path, err)
			} else if parts[2] != "" && !strings.Contains(notInAnchor.ReplaceAllString(strings.ReplaceAll(strings.ToLower(read(t, target)), " ", "-"), ""), "#-"+parts[2]+"\n") {
				t.Errorf("%s: %s has no heading %s", path, target, parts[2])
			}
		}
	}
}
