// Package api has the record of what ansdb promises, and the tests that hold the code to it.
package api

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/ansdb/ansdb/internal/storetest"
	"github.com/ansdb/ansdb/internal/storetest/golden"
	"github.com/ansdb/ansdb/query"
)

const module = "github.com/ansdb/ansdb"

// listed is a package, as go list describes it.
type listed struct {
	ImportPath, Name, Dir, Export    string
	GoFiles, IgnoredGoFiles, Imports []string
}

func list(t *testing.T, args ...string) (packages []listed) {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), "go", append([]string{"list", "-json=ImportPath,Name,Dir,Export,GoFiles,IgnoredGoFiles,Imports"}, args...)...)
	cmd.Dir, cmd.Stderr = "..", os.Stderr
	out, err := cmd.Output()
	storetest.Check(t, err)
	for decoder := json.NewDecoder(bytes.NewReader(out)); decoder.More(); {
		var p listed
		storetest.Check(t, decoder.Decode(&p))
		// Reading the folder tells go test's cache that the result depends on its files.
		_, err := os.ReadDir(p.Dir)
		storetest.Check(t, err)
		packages = append(packages, p)
	}
	return packages
}

func TestTheTablesAreAsRecorded(t *testing.T) {
	var lines []string
	for _, table := range query.Tables() {
		lines = append(lines, fmt.Sprintf("table %s %s", table.Name, map[bool]string{false: "log", true: "state"}[table.State]))
		// SELECT * promises the order.
		for i, column := range table.Columns {
			lines = append(lines, fmt.Sprintf("table %s %02d %s %s", table.Name, i+1, column.Name, column.Type))
		}
	}
	for _, function := range query.TableFunctions() {
		for i, column := range function.Columns {
			lines = append(lines, fmt.Sprintf("table function %s %02d %s %s", function.Name, i+1, column.Name, column.Type))
		}
	}
	for _, name := range query.Functions() {
		lines = append(lines, "function "+name)
	}
	golden.Lines(t, "tables.txt", lines)
}

// The variables are those that the code reads by name, those that name an agent's folder,
// and all of ansdb's own, some of which it sets for the programs that it runs.
func TestTheEnvironmentIsAsRecorded(t *testing.T) {
	variable := regexp.MustCompile(`(?:Getenv|LookupEnv)\("(\w+)"|"(ANSDB_\w+)|"([A-Z_]+_(?:HOME|DIR)|APPDATA)"`)
	var names []string
	for _, p := range list(t, "-deps", "./cmd/ansdb") {
		for _, file := range slices.Concat(p.GoFiles, p.IgnoredGoFiles) {
			if !strings.HasPrefix(p.ImportPath, module) || strings.HasSuffix(file, "_test.go") {
				continue
			}
			text, err := os.ReadFile(filepath.Join(p.Dir, file))
			storetest.Check(t, err)
			for _, match := range variable.FindAllStringSubmatch(string(text), -1) {
				names = append(names, match[1]+match[2]+match[3])
			}
		}
	}
	golden.Lines(t, "environment.txt", names)
}
