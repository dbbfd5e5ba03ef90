package api

import (
	"fmt"
	"go/importer"
	"go/token"
	"go/types"
	"io"
	"os"
	"strings"
	"testing"

	"github.com/ansdb/ansdb/internal/storetest"
	"github.com/ansdb/ansdb/internal/storetest/golden"
)

func TestTheGoAPIIsAsRecorded(t *testing.T) {
	var public, lines []string
	for _, p := range list(t, "./...") {
		if p.Name != "main" && len(p.GoFiles) > 0 && !strings.Contains(p.ImportPath+"/", "/internal/") {
			public = append(public, p.ImportPath)
		}
	}
	compiled := map[string]string{}
	for _, p := range list(t, append([]string{"-export"}, public...)...) {
		compiled[p.ImportPath] = p.Export
	}
	packages := importer.ForCompiler(token.NewFileSet(), "gc", func(path string) (io.ReadCloser, error) { return os.Open(compiled[path]) })
	for _, path := range public {
		p, err := packages.Import(path)
		storetest.Check(t, err)
		for _, name := range p.Scope().Names() {
			if object := p.Scope().Lookup(name); object.Exported() {
				lines = append(lines, promisesOf(object)...)
			}
		}
	}
	for _, line := range lines {
		// The ledger is handed its indexes through types that only ansdb can name.
		takesIndexer := strings.HasPrefix(line, "ansdb/ledger.") && strings.Contains(line, "internal/index.Indexer")
		if strings.Contains(line, "/internal/") && !takesIndexer {
			t.Errorf("an internal type is part of the API: %s", line)
		}
	}
	golden.Lines(t, "go.txt", lines)
}

func qualify(p *types.Package) string { return strings.TrimPrefix(p.Path(), "github.com/ansdb/") }

// spell writes a type without the names of its parameters, which are no promise.
func spell(t types.Type) string {
	if s, ok := t.(*types.Signature); ok && s.TypeParams() == nil {
		t = types.NewSignatureType(nil, nil, nil, unnamed(s.Params()), unnamed(s.Results()), s.Variadic())
	}
	return types.TypeString(t, qualify)
}

func unnamed(tuple *types.Tuple) *types.Tuple {
	var list []*types.Var
	for v := range tuple.Variables() {
		list = append(list, types.NewParam(token.NoPos, nil, "", v.Type()))
	}
	return types.NewTuple(list...)
}

func promisesOf(object types.Object) []string {
	name := qualify(object.Pkg()) + "." + object.Name()
	switch object := object.(type) {
	case *types.Const:
		return []string{fmt.Sprintf("%s const %s = %s", name, spell(object.Type()), object.Val().ExactString())}
	case *types.Var:
		return []string{name + " var " + spell(object.Type())}
	case *types.TypeName:
		if object.IsAlias() {
			return []string{name + " type = " + spell(types.Unalias(object.Type()))}
		}
		return append(promisesOfType(name, object.Type()), promisesOfMethods(name, object.Type())...)
	}
	return []string{name + " " + spell(object.Type())}
}

func promisesOfType(name string, t types.Type) (lines []string) {
	structure, ok := t.Underlying().(*types.Struct)
	if !ok {
		return []string{name + " type " + spell(t.Underlying())}
	}
	if types.Comparable(t) {
		lines = append(lines, name+" comparable")
	}
	return append(append(lines, name+" type struct"), promisesOfFields(name, structure)...)
}

func promisesOfFields(name string, structure *types.Struct) (lines []string) {
	for i := range structure.NumFields() {
		field := structure.Field(i)
		if field.Exported() {
			sort := map[bool]string{false: "field", true: "embedded"}[field.Embedded()]
			lines = append(lines, strings.TrimSpace(fmt.Sprintf("%s.%s %s %s %s", name, field.Name(), sort, spell(field.Type()), structure.Tag(i))))
		} else if inner, ok := field.Type().Underlying().(*types.Struct); ok && field.Embedded() {
			lines = append(lines, promisesOfFields(name, inner)...)
		}
	}
	return lines
}

func promisesOfMethods(name string, t types.Type) (lines []string) {
	ofValue := types.NewMethodSet(t)
	for selection := range types.NewMethodSet(types.NewPointer(t)).Methods() {
		if method := selection.Obj(); method.Exported() {
			sort := map[bool]string{false: "method", true: "pointer method"}[ofValue.Lookup(nil, method.Name()) == nil]
			lines = append(lines, fmt.Sprintf("%s.%s %s %s", name, method.Name(), sort, spell(method.Type())))
		}
	}
	return lines
}
