package org

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"unicode/utf8"
)

func show(tasks []Task, problems []Problem) string {
	var lines []string
	for _, t := range tasks {
		text := fmt.Sprintf("%d %s|%s", t.Line, t.Keyword, t.Title)
		if t.Done {
			text += " done"
		}
		if t.Priority != "" || t.Tags != nil {
			text += fmt.Sprint(" #", t.Priority, t.Tags)
		}
		for i, s := range []*Stamp{t.Deadline, t.Scheduled, t.Noted} {
			if s != nil {
				text += fmt.Sprintf(" %c=%s", "DSN"[i], s.Wall.Format("01-02T15:04"))
				if s.Period.Unit != 0 {
					text += fmt.Sprintf("-%d%c", s.Period.Count, s.Period.Unit)
				}
			}
		}
		lines = append(lines, text)
	}
	for _, p := range problems {
		lines = append(lines, fmt.Sprint("problem ", p.Line))
	}
	return strings.Join(lines, "; ")
}

var cases = []struct{ name, text, want string }{
	{"headline", "** TODO [#A] Ship [1/3] it [50%]  :a:b_2:", "1 TODO|Ship it #A[a b_2]"},
	{"not headlines", "*TODO a\n * TODO b\n*bold* c\n* TODOS d\n* todo e\n*", ""},
	{"no tags or cookies", "* TODO At 10:30: [[1/2]] [x] :a b:", "1 TODO|At 10:30: [[1/2]] [x] :a b:"},
	{"keywords declared below", "* A x\n* B y\n* TODO z\n* D w\n#+seq_todo: A(a@/!) B(b)\n#+TYP_TODO: C | D E", "1 A|x; 2 B|y done; 4 D|w done"},
	{"no done keyword", "#+TODO: A B |\n* B x", "2 B|x"},
	{"waiting undeclared", "#+TODO: A | B\n* WAIT x\n* WAITING y", "2 WAIT|x; 3 WAITING|y"},
	{"a block", "#+BEGIN_SRC org\n#+TODO: A | B\n#+end_src\n* A x\n* TODO y", "5 TODO|y"},
	{"a block left open", "#+begin_src\n#+TODO: A | B\n* A x", "3 A|x"},
	{"hidden trees", "* TODO [#A] COMMENT a\n** TODO b\nDEADLINE: <x>\n* c :x:ARCHIVE:\n*** TODO d\n* TODO COMMENTS", "6 TODO|COMMENTS"},
	{"a hidden file", "* TODO a\n#+FILETAGS: :x:ARCHIVE:", ""},
	{"open under done", "* DONE a\n** TODO b", "1 DONE|a done; 2 TODO|b"},
	{"planning", "* a\r\n SCHEDULED: <2025-03-01 .+2d/4d --1d> DEADLINE:<2025-03-10 lun. 9:30 ++1w -5d>\r\n", "1 |a D=03-10T09:30-5d S=03-01T00:00-1d"},
	{"ranges", "* a\nDEADLINE: <2025-03-12 三 10:00-11:00>--<2025-03-13> SCHEDULED: <2025-03-01 10:00--11:20>", "1 |a D=03-12T10:00 S=03-01T10:00"},
	{"inactive", "* TODO a\nDEADLINE: [2025-03-10 Mon]", "1 TODO|a"},
	{"closed", "* NOPE a\nCLOSED: [2025-03-02] DEADLINE: <2025-03-01>", "1 |NOPE a done D=03-01T00:00"},
	{"planning too late", "* TODO a\ntext\nDEADLINE: <2025-03-10>", "1 TODO|a; problem 3"},
	{"one bad stamp of two", "* a\nDEADLINE: <2025-03-01 SCHEDULED: <2025-03-02>", "1 |a S=03-02T00:00; problem 2"},
	{"notes", "* WAITING a\n- State \"WAITING\" from \"TODO\" [2025-02-01]\n:LOGBOOK:\n- State \"WAITING\"  from  [2025-03-02 Sun 10:00] \\\\\n- State \"TODO\" from \"WAITING\" [2025-03-05]\n- State \"WAITING\" [2025-13-01]\n:END:", "1 WAITING|a N=03-02T10:00; problem 6"},
}

func TestParse(t *testing.T) {
	for _, c := range cases {
		if got := show(Parse("f", c.text)); got != c.want {
			t.Errorf("%s:\ngot  %s\nwant %s", c.name, got, c.want)
		}
	}
}

func TestABadStampIsReportedAndTheRestIsRead(t *testing.T) {
	for _, stamp := range []string{"", "soon", "<>", "<2025-02-30>", "<2025-13-01>", "<2025-0-1>", "<2025-1-0>", "<25-03-01>", "<0000-03-01>", "<2025-03-01-02>", "<2025-03-01 25:00>", "<2025-03-01 9:5>", "<2025-03-06 Thu 3>", "<2025-03-01 3:00 pm>", "<2025-03-01 +1x>", "<2025-03-01 -d>", "<2025-03-01]", "<%%(diary-float t 4 2)>"} {
		if got := show(Parse("f", "* TODO a\nDEADLINE: "+stamp+"\n* TODO b")); got != "1 TODO|a; 3 TODO|b; problem 2" {
			t.Errorf("%s: %s", stamp, got)
		}
	}
}

func TestADaysNameMayHaveADigit(t *testing.T) {
	want := show(Parse("f", "* a\nDEADLINE: <2025-03-11 10:00 -1d>"))
	for _, day := range []string{"T3", "Th 3", "Thứ 3"} {
		if got := show(Parse("f", "* a\nDEADLINE: <2025-03-11 "+day+" 10:00 -1d>")); got != want {
			t.Errorf("%s: got %s, want %s", day, got, want)
		}
	}
}

func TestReadingAFolder(t *testing.T) {
	dir := t.TempDir()
	for name, text := range map[string]string{"a.org": "\ufeff* TODO a", "sub/b.ORG": "* TODO b", ".git/c.org": "* TODO c", "d.txt": "* TODO d", "zeros.org": "\x00\x00\x00\x00"} {
		path := filepath.Join(dir, name)
		if os.MkdirAll(filepath.Dir(path), 0o700) != nil || os.WriteFile(path, []byte(text), 0o600) != nil {
			t.Fatal("can't write", path)
		}
	}
	_ = os.Symlink(dir, filepath.Join(dir, "sub", "loop")) // Windows may refuse.
	r, err := Read([]string{dir, filepath.Join(dir, "a.org")})
	if err != nil || len(r.Files) != 2 || len(r.Files[0].Tasks) != 1 || len(r.Problems) != 1 {
		t.Fatalf("%+v, %v", r, err)
	}
	for name, want := range map[string]bool{"a.org": true, "deleted.org": true, "zeros.org": false, "d.txt": false, ".git/c.org": false, "../x.org": false} {
		if r.Covers(filepath.Join(dir, name)) != want {
			t.Errorf("Covers(%s) is not %v", name, want)
		}
	}
	if _, err := Read([]string{filepath.Join(dir, "missing.org")}); err == nil {
		t.Error("a missing file was read")
	}
}

func FuzzParse(f *testing.F) {
	for _, c := range cases {
		f.Add(c.text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		tasks, _ := Parse("f", text)
		last := 0
		for _, task := range tasks {
			if task.Line <= last || !utf8.ValidString(task.Title+task.Priority) || strings.Contains(task.Title, "\n") {
				t.Fatalf("%+v", task)
			}
			last = task.Line
		}
		if !strings.Contains(text, "\r") {
			if plain, windows := show(Parse("f", text)), show(Parse("f", strings.ReplaceAll(text, "\n", "\r\n"))); plain != windows {
				t.Fatalf("CRLF changes %q to %q", plain, windows)
			}
		}
	})
}
