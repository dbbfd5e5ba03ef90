package files_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/ansdb/ansdb/internal/projection/files"
	"github.com/ansdb/ansdb/internal/storetest"
	"github.com/ansdb/ansdb/ledger"
)

type object = map[string]any

// call is the body of a result that carries its own call.
type call = object

func write(path, text string) call {
	return call{"tool": "Write", "input": object{"file_path": path, "content": text}, "output": "File created successfully"}
}

func edit(path, old, added string) call {
	return call{"tool": "Edit", "input": object{"file_path": path, "old_string": old, "new_string": added}}
}

func shell(command, output string) call {
	return call{"tool": "Bash", "input": object{"command": command}, "output": output}
}

// session returns a store in which a session in a folder is event 1, and its calls follow.
func session(t *testing.T, folder string, calls ...call) *ledger.View {
	t.Helper()
	var events strings.Builder
	add := func(kind string, body object) {
		storetest.Check(t, json.NewEncoder(&events).Encode(object{"kind": kind, "agent": "finch", "session": "s", "body": body}))
	}
	add("session", object{"cwd": folder})
	for i, c := range calls {
		c["call_id"], c["is_error"] = fmt.Sprint(i), false
		add("tool.result", c)
	}
	view, err := storetest.With(t, events.String()).View(t.Context())
	storetest.Check(t, err)
	return view
}

func TestBlame(t *testing.T) {
	const a, b, c = "first_of_the_lines()\n", "second_of_the_lines()\n", "third_of_the_lines()\n"
	for _, test := range []struct {
		name  string
		calls []call
		// want has the seq of each line on disk, or 0.
		disk, want string
	}{
		{"written", []call{write("/app/x.py", a+b), edit("/app/x.py", b, c)}, a + c + "mine()\n", "[2 3 0]"},
		{"a part of a line", []call{edit("/app/x.py", "old_name", "compute_total")}, "x = compute_total(1)\n", "[2]"},
		{"a part that was undone", []call{edit("/app/x.py", "old_name", "compute_total")}, "def compute_total():\nx = old_name\n", "[0 0]"},
		{"only moved", []call{edit("/app/x.py", a+b, b+a)}, b + a, "[0 0]"},
		{"moved by a later edit", []call{write("/app/x.py", a+b+c), edit("/app/x.py", a+b+c, b+c+a)}, b + c + a, "[2 2 2]"},
		{"removed by a later edit", []call{edit("/app/x.py", "pass\n", a), edit("/app/x.py", a, b)}, b + "mine()\n" + a, "[3 0 0]"},
		{"a copy that was undone", []call{shell("cat x.py", a+b+"pass\n"), edit("/app/x.py", "pass\n", a)}, a + b + "pass\n", "[0 0 0]"},
		{"a copy that stayed", []call{shell("cat x.py", a+b+"pass\n"), edit("/app/x.py", "pass\n", a)}, a + b + a, "[0 0 3]"},
		{"a project that moved", []call{write("/old/app/x.py", a+b+c)}, a + b + "mine()\n", "[2 2 0]"},
		{"another project", []call{write("/other/app/x.py", "import argparse\n"+a)}, "import argparse\n" + b, "[0 0]"},
	} {
		t.Run(test.name, func(t *testing.T) {
			lines, _, err := files.Trace(session(t, "/app", test.calls...), files.Question{Path: "/app/x.py", Zone: time.UTC}, test.disk)
			storetest.Check(t, err)
			seqs := make([]uint64, len(lines))
			for i, l := range lines {
				if l.Seq != nil {
					seqs[i] = *l.Seq
				}
			}
			if got := fmt.Sprint(seqs); got != test.want {
				t.Errorf("got %s, want %s", got, test.want)
			}
		})
	}
}

func TestNetChange(t *testing.T) {
	for _, test := range []struct {
		name, folder string
		calls        []call
		// want has a "?" after what git could not apply.
		want string
	}{
		{"a rename", "/app", []call{shell("mv a.py b.py", "")}, "rename a.py +0 -0"},
		{"a name with no extension", "/app", []call{write("/app/A", "x\n"), shell("mv A B", "")}, "create B +1 -0"},
		{"a new file moved over an old one", "/app", []call{shell("cat a.py", "x\n"), write("/app/a.tmp", "y\n"), shell("mv a.tmp a.py", "")}, "edit a.py +1 -1"},
		{"an old file moved over another", "/app", []call{shell("cat a.py", "x\n"), shell("cat b.py", "y\n"), shell("mv b.py a.py", "")}, "edit a.py +1 -1; delete b.py +0 -1"},
		{"a moved folder", "/app", []call{write("/app/old/a.py", "x\n"), shell("mv old new", "")}, "create new/a.py +1 -0; rename old +0 -0?"},
		{"a deleted folder", "/app", []call{write("/app/v1.2/a.py", "x\n"), shell("rm -r v1.2", "")}, "delete v1.2 +0 -0?"},
		{"spellings on Windows", `C:\App`, []call{write(`c:\app\a.py`, "x\n"), shell("echo y >> /c/App/a.py", "")}, "create a.py +2 -0"},
	} {
		t.Run(test.name, func(t *testing.T) {
			nets, folder, err := files.Change(session(t, test.folder, test.calls...), files.Question{Session: "s"}, 0)
			storetest.Check(t, err)
			var all []string
			for _, n := range nets {
				name, _ := files.Within(folder, n.Path)
				all = append(all, fmt.Sprintf("%s %s +%d -%d%s", n.Action, name, n.Added, n.Removed, map[bool]string{false: "?"}[n.Complete]))
			}
			if got := strings.Join(all, "; "); got != test.want {
				t.Errorf("got %s, want %s", got, test.want)
			}
		})
	}
}

func TestSpellingsOnWindowsAreOneFile(t *testing.T) {
	view := session(t, `C:\App`, write(`c:\app\a.py`, "x\n"), shell("echo y >> /c/App/a.py", ""), edit("a.py", "x", "z"))
	file, err := files.Rebuild(view, files.Question{Path: "a.py", Zone: time.UTC})
	storetest.Check(t, err)
	if file.Path != "C:/App/a.py" || !file.Complete || *file.Text != "z\ny\n" {
		t.Errorf("got %+v", file)
	}
}

func TestAFileCostsNoMoreThanTheCallsThatNameIt(t *testing.T) {
	storetest.WantLinear(t, 200, func(n int) map[string]func() {
		var calls []call
		for i := range n {
			calls = append(calls, edit("/app/x.py", fmt.Sprint("limit = ", i), fmt.Sprint("limit = ", i+1)))
		}
		view := session(t, "/app", calls...)
		return map[string]func(){"file": func() {
			file, err := files.Rebuild(view, files.Question{Path: "x.py", Zone: time.UTC})
			if err != nil || file.Seq != uint64(n+1) {
				t.Errorf("got %+v, and the error %v", file, err)
			}
		}}
	})
}
