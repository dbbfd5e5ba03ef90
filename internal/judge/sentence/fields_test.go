package sentence

import (
	"fmt"
	"strings"
	"testing"
)

// describe writes a claim's fields, such as "T some 3 [auth] <pytest>; L".
func describe(c Claim) string {
	var parts []string
	for _, p := range c.Parts {
		parts = append(parts, letters[p.Sort]+when(p.All, " all")+when(p.Subset, " some")+when(p.Count > 0, fmt.Sprint(" ", p.Count))+
			when(p.Names != nil, fmt.Sprint(" ", p.Names))+when(p.Runner != "", " <"+p.Runner+">"))
	}
	return strings.Join(parts, "; ") + when(c.Bare, "bare") + when(c.Hint != 0, " "+letters[c.Hint]) +
		when(c.Terse, " terse") + when(c.Relayed, " relayed") + when(c.Ongoing, " ongoing")
}

func when(condition bool, text string) string {
	if condition {
		return text
	}
	return ""
}

func TestFields(t *testing.T) {
	for _, c := range []struct{ message, want string }{
		{"Tests pass.", "T"},
		{"All 2,048 tests pass.", "T all 2048"},
		{"The whole test suite is green.", "T all"},
		{"All of the tests pass.", "T all"},
		{"Tests: 42/42", "T 42"},
		{"All tests pass (31 tests).", "T all 31"},
		{"All tests pass (3 new tests).", "T all"},
		{"All tests pass in 12s.", "T all"},
		{"All 4 test suites pass.", "T all"},
		{"212 passed, 3 skipped", "T 212"},
		{"Unit tests (12 packages) pass.", "T some [unit]"},
		{"Both tests passed.", "T some 2"},
		{"Both tests and lint pass.", "T; L"},
		{"All 7 new tests pass.", "T some 7"},
		{"The project's own 90 tests pass.", "T some 90"},
		{"The test I fixed passes.", "T some"},
		{"All cache-related tests pass.", "T some [cache]"},
		{"All unit and integration tests pass.", "T some [unit integration]"},
		{"Store, CLI, and web tests passed.", "T some [store cli web]"},
		{"Done, and the Auth tests pass.", "T some [auth]"},
		{"All tests in `tests/test_a.py` pass.", "T some [tests/test_a.py]"},
		{"The tests pass for the billing module.", "T some [billing]"},
		{"The parseHeader tests pass.", "T some [parseHeader]"},
		{"One test passing: `TestLoad_Empty`", "T some 1 [TestLoad_Empty]"},
		{"`go test -run TestLoad -count=1 ./store` passes.", "T some [TestLoad ./store] <go test>"},
		{"`CI=1 uv run pytest -n 4 tests/` passes.", "T <pytest>"},
		{"All tests pass (`just test`).", "T all <just test>"},
		{"Verification:\n- `bun test src/a.test.ts`", "T some [src/a.test.ts] <bun test>"},
		{"go vet and mypy are clean.", "L <go vet>; Y <mypy>"},
		{"The auth tests pass and the docs build passed.", "T some [auth]; B some [docs]"},
		{"All green.", "bare"},
		{"All passing.", "bare T"},
		{"Clean.", "bare L terse"},
		{"CI is green.", "bare relayed"},
		{"The subagent says that the tests pass.", "T relayed"},
		{"Fixed the agent and the tests pass.", "T"},
		{"The suite is passing so far.", "T ongoing"},
		{"The suite is still running and remains green.", "T ongoing"},
		{"The tests pass, and the server is running.", "T"},
	} {
		var got []string
		for _, claim := range Find(c.message) {
			got = append(got, describe(claim))
		}
		if strings.Join(got, " | ") != c.want {
			t.Errorf("%q is %q, want %q", c.message, got, c.want)
		}
	}
}
