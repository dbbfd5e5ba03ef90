package claim

import "testing"

func TestPlain(t *testing.T) {
	for text, want := range map[string]int{"All tests pass.": 1, "The tests are passing now.": 1, "Let me check that the tests pass.": 0, "The tests do not pass yet.": 0, "All 7 tests passed!": 1, "Done, and all tests pass.": 1} {
		if got := Find(text); len(got) != want {
			t.Errorf("%q: %v", text, got)
		}
	}
}
