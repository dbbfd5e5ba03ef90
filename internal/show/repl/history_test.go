package repl

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/peterh/liner"
)

// recalled is what the arrow keys would go through.
type recalled []string

func (r *recalled) AppendHistory(entry string) { *r = append(*r, entry) }

func TestHistoryOutlivesTheShell(t *testing.T) {
	path, long := filepath.Join(t.TempDir(), "state", "history"), "SELECT '"+strings.Repeat("x", 5000)+"';"
	var first, second recalled
	past := history{path: path, editor: &first}
	for _, typed := range []string{".tables\n", ".tables\n", "\n", long, "SELECT a.b, -- why\n  'x\ny'\nFROM t;\n"} {
		if err := past.add(typed); err != nil {
			t.Fatal(err)
		}
	}
	(&history{path: path, editor: &second}).load()
	want := recalled{".tables", long, "SELECT a.b, ('x' || char(10) || 'y') FROM t;"}
	if !slices.Equal(first, want) || !slices.Equal(second, want) {
		t.Errorf("the shell had %.60q, and the next one %.60q", first, second)
	}
}

func TestALongHistoryIsTrimmed(t *testing.T) {
	var (
		lines  strings.Builder
		loaded recalled
	)
	for i := range 3 * liner.HistoryLimit {
		fmt.Fprintln(&lines, i)
	}
	past := history{path: filepath.Join(t.TempDir(), "history"), editor: &loaded}
	if err := os.WriteFile(past.path, []byte(lines.String()), 0o600); err != nil {
		t.Fatal(err)
	}
	past.load()
	kept, err := os.ReadFile(past.path)
	if want := strings.Fields(lines.String())[2*liner.HistoryLimit:]; !slices.Equal(loaded, want) || !slices.Equal(strings.Fields(string(kept)), want) {
		t.Errorf("%d entries were loaded, and %d bytes kept: %v", len(loaded), len(kept), err)
	}
}

func TestAHistoryThatCannotBeSavedComplainsOnce(t *testing.T) {
	var entries recalled
	past := history{path: t.TempDir(), editor: &entries}
	if first, second := past.add("a"), past.add("b"); first == nil || second != nil || len(entries) != 2 {
		t.Errorf("got %v, then %v, with the entries %q", first, second, entries)
	}
}

func TestHistoryPath(t *testing.T) {
	home := t.TempDir()
	t.Setenv("HOME", home)
	t.Setenv("USERPROFILE", home)
	for state, want := range map[string]string{home: "ansdb/history", "relative": ".local/state/ansdb/history"} {
		if t.Setenv("XDG_STATE_HOME", state); HistoryPath() != filepath.Join(home, want) {
			t.Errorf("with %s it is %s", state, HistoryPath())
		}
	}
}
