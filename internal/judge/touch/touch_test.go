package touch_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/ansdb/ansdb/internal/judge/outcome"
	"github.com/ansdb/ansdb/internal/judge/touch"
	"github.com/ansdb/ansdb/internal/text/rawjson"
)

// describe writes a read as PATH FIRST-LAST, "whole", and any lines with the number of the first.
func describe(touches []touch.Touch) string {
	var all []string
	for _, t := range touches {
		text := [...]string{"read", "write", "edit", "delete", "rename", "disturb"}[t.Action] + " " + t.Path + " " + t.To
		if t.Action == touch.Read {
			text = fmt.Sprintf("%s %d-%d", t.Path, t.Shown.First, t.Shown.Last)
		}
		if t.Shown.Whole {
			text += " whole"
		}
		if e := t.Shown.Excerpt; e.Lines != nil {
			text += fmt.Sprintf(" %d:%q", e.First, strings.Join(e.Lines, ""))
		}
		for _, c := range t.Changes {
			if c.Exact != nil {
				text += fmt.Sprintf("%q", c.New)
			}
		}
		all = append(all, strings.TrimSpace(text))
	}
	return strings.Join(all, "; ")
}

func of(tool, input, output, file string, ended outcome.Outcome) string {
	body := rawjson.Builder{}.Text("output", output).Raw("file", rawjson.Value(file)).Done()
	return describe(touch.Of(outcome.Describe(tool, rawjson.Value(input)), rawjson.Value(input), touch.Result{Outcome: ended, Body: body}))
}

func shell(command, output string, ended outcome.Outcome) string {
	input, _ := json.Marshal(map[string]string{"command": command})
	return of("Bash", string(input), output, "", ended)
}

func TestToolReads(t *testing.T) {
	for _, c := range []struct{ tool, input, output, file, want string }{
		{"Read", `{"file_path":"a"}`, "     1→x\n     2→\ty\n     3→\n\n<system-reminder>\nhm\n</system-reminder>", `{"total_lines":3}`, `a 1-2 whole 1:"x\n\ty\n"`},
		{"Read", `{"file_path":"a"}`, "1\tx", `{"total_lines":1}`, `a 1-1 whole 1:"x"`},
		{"Read", `{"file_path":"a","offset":5,"limit":1}`, "     5→x", "", `a 5-5 5:"x\n"`},
		{"Read", `{"file_path":"a","offset":0,"limit":2}`, "     0→x\n     1→y", "", `a 1-2 1:"x\ny\n"`},
		{"Read", `{"file_path":"a"}`, "File unchanged since last read.", "", "a 0-0"},
		{"Read", `{"file_path":"C:\\p\\a.png"}`, "", "", "C:/p/a.png 0-0"},
		{"read", `{"filePath":"a"}`, "<path>a</path>\n<content>\n1: x\n\n(Showing lines 1-1 of 9. Use offset=2)\n</content>", "", `a 1-1 1:"x\n"`},
		{"read", `{"path":"a"}`, "1. Buy\n2. Sell\nThen rest.\n", "", `a 1-3 whole 1:"1. Buy\n2. Sell\nThen rest.\n"`},
		{"read", `{"path":"a","offset":7}`, "x\n\n[Showing lines 7-7 of 90. Use offset=8 to continue.]", "", `a 7-7 7:"x\n"`},
		{"read_file", `{"file_path":"a"}`, "x\r\ny", "", `a 1-2 whole 1:"x\r\ny"`},
		{"read_file", `{"file_path":"a"}`, "Cannot display content of binary file: a", "", "a 0-0"},
		{"read_files", `{"files":[{"path":"a","start_line":1,"end_line":2}]}`, "1 | x\n2 | y", "", `a 1-2 1:"x\ny\n"`},
		{"read_file", `{"path":"a","tail":1}`, "x\n", "", `a 0-0 0:"x\n"`},
		{"Read", `{"path":"a","read_range":[1,2]}`, "1: x\n2: y", "", `a 1-2 1:"x\ny\n"`},
		{"exec_command", `{"cmd":"cat a","cwd":"file:///my%20app"}`, "x\n", "", `/my app/a 1-1 whole 1:"x\n"`},
		{"exec_command", `{"cmd":"cat a","cwd":"file:///C:/app"}`, "x\n", "", `C:/app/a 1-1 whole 1:"x\n"`},
		{"str_replace_editor", `{"command":"view","path":"a","view_range":[3,3]}`, "Here's the result of running `cat -n` on a:\n     3\tx\n", "", `a 3-3 3:"x\n"`},
	} {
		if got := of(c.tool, c.input, c.output, c.file, outcome.OK); got != c.want {
			t.Errorf("%s %s\ngot  %s\nwant %s", c.tool, c.input, got, c.want)
		}
	}
}

func TestShell(t *testing.T) {
	for _, c := range []struct{ command, output, want string }{
		{"cd src && cat a", "x\n", `src/a 1-1 whole 1:"x\n"`},
		{"sed -n '2,3p' a", "x\ny", `a 2-3 2:"x\ny\n"`},
		{"sed -n 1,9p a", "x\n", `a 1-1 whole 1:"x\n"`},
		{"sed -n 2,4p a", "x\ny", `a 2-4 0:"x\ny\n"`},
		{"nl -ba a | sed -n '4,4p'", "     4\tx\n", `a 4-4 4:"x\n"`},
		{"head -n 1 a && sed -n '5,5p;7,7p' b", "x\ny\nz\n", `a 1-1 1:"x\n"; b 5-5 5:"y\n"; b 7-7 7:"z\n"`},
		{"tail -n +3 a | head -1", "x\n<shellId: 0 completed with exit code 0>", `a 3-3 3:"x\n"`},
		{"tail -1 a", "x\n", `a 0-0 0:"x\n"`},
		{"cat a b", "x\ny\n", "a 1-0 whole; b 1-0 whole"},
		{"echo hi; cat a", "hi\nx\n", "a 1-0 whole"},
		{"cat -A a", "x$\n", "a 1-0"},
		{"cat a", "x\n... [9 lines truncated] ...\ny", "a 0-0"},
		{"cat a", "x\x00", "a 1-0 whole"},
		{"cat a | grep x", "x\n", ""},
		{"echo $(cat a)", "x\n", ""},
		{"cat *.py", "x\n", ""},

		{"cat > a <<'E'\n$x\nE", "", `write a "$x\n"`},
		{"cat > a <<E\n$x\nE", "", "write a"},
		{"echo x >> a", "", `edit a "x\n"`},
		{"{ echo x; echo y; } > a", "", "write a; write a"},
		{"sed -i s/x/y/ a.py && cat a.py", "y\n", "a.py 1-0 whole; edit a.py"},
		{"mv a.py lib/", "", "rename a.py lib/a.py"},
		{"rm a.py *.pyc", "", "delete a.py; disturb *.pyc"},
		{"mv Makefile GNUmakefile", "", "rename Makefile GNUmakefile; disturb Makefile/*"},
		{"rm -rf v1.2", "", "delete v1.2; disturb v1.2/*"},
		{"find src -name '*.go' -delete", "", "disturb src/*.go"},

		// What may not have run, or failed, is no fact.
		{"test -f a || echo x > a", "", "disturb a"},
		{"if [ -f a ]; then rm a; fi; echo x > b", "", `disturb a; write b "x\n"`},
		{"case $x in y) echo x > a;; esac", "", "disturb a"},
		{"grep -q x a && cd . && echo x >> a; ls", "", "disturb a"},
		{"grep -q x a && echo x >> a", "", `edit a "x\n"`},
		{"mkdir d && echo x > d/a; ls", "", `write d/a "x\n"`},
		{"echo x > d/a; ls", "bash: line 1: d/a: No such file or directory", "disturb d/a"},
		{"rm a.py; ls", "rm: cannot remove 'a.py': Permission denied", "disturb a.py"},
		{"cat a 2>/dev/null || echo none", "none", "a 1-0"},
		{"cd d; cat a", "bash: cd: d: No such file or directory\nx\n", "d/a 0-0"},
		{"cd d; cat a", "(eval):cd:1: no such file or directory: d\nx\n", "d/a 0-0"},

		{"black a.py", "reformatted a.py", "disturb a.py"},
		{"ruff format", "3 files left unchanged", ""},
		{"git checkout main", "", "disturb"},
	} {
		if got := shell(c.command, c.output, outcome.OK); got != c.want {
			t.Errorf("%s\ngot  %s\nwant %s", c.command, got, c.want)
		}
	}
}

func TestOnlyASuccessIsAChange(t *testing.T) {
	const edit = `{"file_path":"a","old_string":"x","new_string":"y"}`
	for got, want := range map[string]string{
		"1" + of("Edit", edit, "not found", "", outcome.Failed):   "1",
		"2" + of("Edit", edit, "", "", outcome.Interrupted):       "2disturb a",
		"3" + shell("echo x > a; ./b", "no", outcome.Failed):      "3disturb a",
		"4" + shell("echo x > a; ./b", "no", outcome.Rejected):    "4",
		"5" + shell("cat a", "cat: a: not there", outcome.Failed): "5",
	} {
		if got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func FuzzOf(f *testing.F) {
	f.Add("nl -ba a | sed -n '1,2p'; git apply <<E\n--- a\n+++ b\n@@ -1 +1 @@\n-a\n\\ No\nE", "1\tx\n")
	f.Fuzz(func(t *testing.T, command, output string) {
		got := shell(command, output, outcome.OK) + of("read", `{"path":"a"}`, output, "", outcome.OK)
		if strings.Contains(got, " -1-") && !strings.Contains(command+output, "-1") {
			t.Errorf("a line number is negative in %s", got)
		}
	})
}
