package effect_test

import (
	"fmt"
	"slices"
	"testing"

	"github.com/ansdb/ansdb/internal/judge/effect"
	"github.com/ansdb/ansdb/internal/judge/outcome"
	"github.com/ansdb/ansdb/internal/text/rawjson"
)

func of(tool string, input rawjson.Value, output string) *effect.Effect {
	result := rawjson.Builder{}.Raw("is_error", rawjson.Value("false")).Text("output", output).Done()
	return effect.Of(outcome.Describe(tool, input), input, outcome.ReadStored("", result))
}

func command(line string) rawjson.Value { return rawjson.Builder{}.Text("command", line).Done() }

func TestScope(t *testing.T) {
	for line, want := range map[string]effect.Scope{
		"pytest": effect.All, "pytest -n 4 --cov src/app tests/": effect.All, "go test -count 1 ./...": effect.All, "cargo test --workspace": effect.All,
		"npm test": effect.All, "make test": effect.All, "npx vitest run": effect.All, "ruff check .": effect.All,
		"pytest tests/test_a.py": effect.Some, "pytest -k slow": effect.Some, "pytest --lf": effect.Some, "go test ./store": effect.Some,
		"go test -run X ./...": effect.Some, "cargo test retry": effect.Some, "cargo test -p core": effect.Some, "npm test -- a.test.ts": effect.Some,
		"pnpm --filter web test": effect.Some, "mvn test -Dtest=ATest": effect.Some, "python manage.py test shop.tests": effect.Some, "python test_api.py": effect.Some,
		"go test": "", "npm run test:unit": "", "./verify.sh": "",
	} {
		if runs := of("Bash", command(line), "").Runs; len(runs) != 1 || runs[0].Scope != want {
			t.Errorf("%s: got %+v, want the scope %q", line, runs, want)
		}
	}
}

func TestChanges(t *testing.T) {
	const patch = "*** Begin Patch\n*** Update File: a.go\n@@ func A\n-x\n+y\n*** Delete File: b.go\n*** Add File: c.go\n+z\n*** End Patch"
	for _, c := range []struct {
		tool  string
		input rawjson.Value
		want  []effect.Change
	}{
		{"MultiEdit", rawjson.Value(`{"file_path":"C:\\p\\a.go","edits":[{"old_string":"a","new_string":"b"}]}`), []effect.Change{{Path: "C:/p/a.go", Old: "a", New: "b"}}},
		{"write_file", rawjson.Value(`{"file_path":"a.go","content":"x"}`), []effect.Change{{Path: "a.go", Action: effect.Write, New: "x"}}},
		{"apply_patch", rawjson.Quote(patch), []effect.Change{
			{Path: "a.go", Old: "func A\nx\n", New: "func A\ny\n"}, {Path: "b.go", Action: effect.Delete}, {Path: "c.go", Action: effect.Write, New: "z\n"},
		}},
		{"edit", rawjson.Value(`{"filePath":"a.go","oldString":"a","newString":"b"}`), []effect.Change{{Path: "a.go", Old: "a", New: "b"}}},
		{"editor", rawjson.Value(`{"path":"a.go","old_text":"a","new_text":"b"}`), []effect.Change{{Path: "a.go", Old: "a", New: "b"}}},
		{"patch", rawjson.Value(`{"patchText":"*** Begin Patch\n*** Delete File: b.go\n*** End Patch"}`), []effect.Change{{Path: "b.go", Action: effect.Delete}}},
		{"Delete", rawjson.Value(`{"path":"a.go"}`), []effect.Change{{Path: "a.go", Action: effect.Delete}}},
		{"multi_replace_string_in_file", rawjson.Value(`{"replacements":[{"filePath":"a.go","oldString":"a"},{"filePath":"b.go","newString":"b"}]}`), []effect.Change{
			{Path: "a.go", Old: "a"}, {Path: "b.go", New: "b"},
		}},
		{"exec_command", rawjson.Value(`{"cmd":"rm a.go && go vet","workdir":"/p"}`), []effect.Change{{Path: "/p/a.go", Action: effect.Delete}}},
		{"Bash", command("ls > /dev/null; sed s/a/b/ a.go"), nil},
	} {
		got := of(c.tool, c.input, "").Changes
		// Package files tests how to make them again.
		for i := range got {
			got[i].Exact, got[i].InPlace = nil, false
		}
		if !slices.Equal(got, c.want) {
			t.Errorf("%s %s changes %+v, want %+v", c.tool, c.input, got, c.want)
		}
	}
}

func TestPublished(t *testing.T) {
	for line, want := range map[string]string{
		"git -C a commit -m One -m Two":                          "[{commit One\n\nTwo}]",
		"git commit -F - <<E\nText\nE":                           "[{commit Text\n}]",
		"cat > b.md <<E\nText\nE\ngh pr create --body-file b.md": "[{pull request Text\n}]",
		"gh pr view 1 --comments; git log --grep commit":         "[]",
	} {
		if got := fmt.Sprint(effect.Published(outcome.Describe("Bash", command(line)), command(line))); got != want {
			t.Errorf("%q publishes %q, want %q", line, got, want)
		}
	}
}
