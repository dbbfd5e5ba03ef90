package api

import (
	"slices"
	"strings"
	"testing"
)

// layers lists the folders from the bottom up. A package is in the layer of the
// longest folder that holds it, and imports nothing from a higher one. So a new
// package in internal/ is above the library until it is listed here.
var layers = [][]string{
	// These know nothing of a store.
	{"fixtures", "internal/sys", "internal/text", "internal/index", "internal/kv", "internal/judge"},
	{"ledger"},
	{"projections", "internal/spool"},
	{"internal/projection", "internal/record/importer/format"},
	{"query"},
	{"."},
	{"organism"},
	{"internal"},
	{"cmd", "scripts", "api", "docs"},
}

// confined says which folders alone may import a dependency.
var confined = map[string][]string{
	"github.com/cockroachdb/pebble":    {"ledger"},
	"github.com/alecthomas/participle": {"query/internal/syntax"},
	"github.com/alecthomas/kong":       {"cmd", "internal/show/completion"},
	"github.com/modelcontextprotocol":  {"internal/show/mcp"},
	"github.com/minio":                 {"internal/keep/fleet"},
}

// machinery is what a command would need only if it had logic of its own.
var machinery = []string{"internal/text/binenc", "internal/index", "internal/kv", "internal/judge/outcome", "internal/projection/trail", "internal/projection/headers"}

func within(path string, folders ...string) bool {
	return slices.ContainsFunc(folders, func(folder string) bool { return path == folder || strings.HasPrefix(path, folder+"/") })
}

func folderOf(importPath string) string {
	if importPath == module {
		return "."
	}
	return strings.TrimPrefix(importPath, module+"/")
}

func layerOf(t *testing.T, path string) (layer int) {
	longest := ""
	for i, folders := range layers {
		for _, folder := range folders {
			if within(path, folder) && len(folder) > len(longest) {
				layer, longest = i, folder
			}
		}
	}
	if longest == "" {
		t.Errorf("%s is in no layer", path)
	}
	return layer
}

func TestImportsFlowOneWay(t *testing.T) {
	for _, p := range list(t, "./...") {
		from := folderOf(p.ImportPath)
		for _, imported := range p.Imports {
			to := folderOf(imported)
			if within(imported, module) && layerOf(t, to) > layerOf(t, from) {
				t.Errorf("%s imports %s, which is in a higher layer", from, to)
			}
			if within(from, "cmd") && within(to, machinery...) {
				t.Errorf("%s imports %s: move that work to a package in internal/", from, to)
			}
			if within(from, "projections", "internal/projection") && within(to, "os", "net", "math/rand", "crypto/rand") {
				t.Errorf("%s imports %s, but a fold reads only the ledger", from, to)
			}
			for dependency, folders := range confined {
				if within(to, dependency) && !within(from, folders...) {
					t.Errorf("%s imports %s, which is only for %s", from, to, strings.Join(folders, " and "))
				}
			}
		}
	}
}

// groupOf returns the folder of internal/ that holds a package, or "".
func groupOf(importPath string) string {
	rest, inside := strings.CutPrefix(folderOf(importPath), "internal/")
	if !inside || !within(importPath, module) {
		return ""
	}
	group, _, _ := strings.Cut(rest, "/")
	return group
}

func TestNoTwoFoldersOfInternalImportEachOther(t *testing.T) {
	type edge struct{ from, to string }
	examples := map[edge]string{}
	for _, p := range list(t, "./internal/...") {
		for _, imported := range p.Imports {
			e := edge{groupOf(p.ImportPath), groupOf(imported)}
			if e.to != "" && e.to != e.from {
				examples[e] = folderOf(p.ImportPath) + " imports " + folderOf(imported)
			}
		}
	}
	if len(examples) == 0 {
		t.Fatal("no imports were found")
	}
	for e, example := range examples {
		if back, mutual := examples[edge{e.to, e.from}]; mutual && e.from < e.to {
			t.Errorf("%s, and %s", example, back)
		}
	}
}
