package importer_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/ansdb/ansdb/internal/storetest"
	"github.com/ansdb/ansdb/internal/storetest/importtest"
)

func TestEachReportedFaultGivesTheRightRows(t *testing.T) {
	paths, err := filepath.Glob("../../../fixtures/cases/*/expect.json")
	if err != nil || len(paths) == 0 {
		t.Fatal("there are no cases: ", err)
	}
	for _, path := range paths {
		t.Run(filepath.Base(filepath.Dir(path)), func(t *testing.T) {
			t.Parallel()
			var expect struct {
				Import []string
				Checks []struct {
					SQL  string
					Rows [][]any
				}
			}
			text, err := os.ReadFile(path)
			storetest.Check(t, err)
			decoder := json.NewDecoder(bytes.NewReader(text))
			decoder.UseNumber()
			storetest.Check(t, decoder.Decode(&expect))
			db := storetest.Open(t)
			for round := range 2 {
				for _, name := range expect.Import {
					if report := run(t, db, filepath.Join(filepath.Dir(path), name)); round == 1 && report.Appended > 0 {
						t.Errorf("importing %s again added %d events", name, report.Appended)
					}
				}
			}
			for _, check := range expect.Checks {
				var rows []string
				for _, row := range check.Rows {
					rows = append(rows, strings.TrimSuffix(fmt.Sprintf(strings.Repeat("%v|", len(row)), row...), "|"))
				}
				storetest.Want(t, db, check.SQL, rows...)
			}
		})
	}
}

func TestCallsFromAnotherFileRaiseNoWarning(t *testing.T) {
	db := storetest.Open(t)
	claim := record("assistant", 3, `{"id":"m","content":"All tests pass."}`)
	if report := importtest.Text(t, db, claim); len(report.Warnings) != 1 {
		t.Errorf("alone, it got %q", report.Warnings)
	}
	importtest.Text(t, db, call(1, "a"))
	if report := importtest.Text(t, db, claim); len(report.Warnings) != 0 {
		t.Errorf("after its calls, it got %q", report.Warnings)
	}
}
