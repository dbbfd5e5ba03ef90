package crontab

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"
	_ "time/tzdata"
)

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func parse(t testing.TB, text string) *Table {
	t.Helper()
	table, err := Parse("tab", []byte(text), time.UTC)
	check(t, err)
	return table
}

const sample = "\ufeffMAILTO = \" me \"\r\n# 0 5 * * 1 an example\n\n\t*/5\t* * * 7  A=b run # ans:one\r\n61 * * * * bad\n" +
	"CRON_TZ=Asia/Tokyo\n#@reboot up #ans:two\nX='open\n@daily date +\\%F%a%b\n@daily # ans:empty\n0 0 * * * echo '# ans:no'"

func TestParse(t *testing.T) {
	table := parse(t, sample)
	var got []string
	for _, e := range table.Entries {
		got = append(got, e.Name+"|"+e.Schedule.String()+"|"+e.Command)
	}
	want := []string{"one|*/5 * * * 7|A=b run", "two|@reboot|up", `|@daily|date +\%F%a%b`, "|0 0 * * *|echo '# ans:no'"}
	if !slices.Equal(got, want) || !table.Entries[1].Disabled {
		t.Fatalf("the entries are %q", got)
	}
	var bad []int
	for _, p := range table.Problems {
		bad = append(bad, p.Line)
	}
	if !slices.Equal(bad, []int{5, 8, 10}) || len(table.Hazards) != 3 {
		t.Errorf("problems %v, hazards %v", table.Problems, table.Hazards)
	}
	daily := table.Entries[2]
	if mail, _ := daily.Env.Get("MAILTO"); mail != " me " {
		t.Errorf("MAILTO is %q", mail)
	}
	if script, input := daily.Script(); script != "date +%F" || input != "a\nb\n" {
		t.Errorf("the script is %q, with input %q", script, input)
	}
	if next := daily.Schedule.Next(time.Date(2025, 1, 1, 0, 0, 0, 0, time.UTC)); next.Hour() != 15 {
		t.Errorf("midnight in Tokyo is %v", next)
	}
}

func TestSchedules(t *testing.T) {
	for _, c := range []struct{ spec, zone, from, want string }{
		{"0 0 * * 7", "UTC", "2025-03-10T00:00:00Z", "2025-03-16T00:00:00Z"},
		{"0 0 * * FRI-sun", "UTC", "2025-03-15T00:00:00Z", "2025-03-16T00:00:00Z"},
		{"0 0 * * 5-0", "UTC", "2025-03-15T00:00:00Z", "2025-03-16T00:00:00Z"},
		{"0 0 * * 2,fri-0", "UTC", "2025-03-16T00:00:00Z", "2025-03-18T00:00:00Z"},
		{"0 0 * * 0-0", "UTC", "2025-03-10T00:00:00Z", "2025-03-16T00:00:00Z"},
		{"0 0 * * 1-7/3", "UTC", "2025-03-13T00:00:00Z", "2025-03-16T00:00:00Z"},
		{"0 0 13 * 5", "UTC", "2025-03-10T00:00:00Z", "2025-03-13T00:00:00Z"},
		{"0 0 */2 * 5", "UTC", "2025-03-10T00:00:00Z", "2025-03-21T00:00:00Z"},
		{"0 0 29 feb *", "UTC", "2096-03-01T00:00:00Z", "2104-02-29T00:00:00Z"},
		{"0 0 30 2 *", "UTC", "2025-03-10T00:00:00Z", "0001-01-01T00:00:00Z"},
		{"30 2 * * *", "America/New_York", "2025-03-09T00:00:00Z", "2025-03-09T07:00:00Z"},
		{"30 1 * * *", "America/New_York", "2025-11-02T05:30:00Z", "2025-11-03T06:30:00Z"},
		{"30 * * * *", "America/New_York", "2025-11-02T05:30:00Z", "2025-11-02T06:30:00Z"},
		{"0 9 * * *", "Asia/Kathmandu", "2025-03-10T00:00:00Z", "2025-03-10T03:15:00Z"},
		{"0 9 * * *", "Pacific/Apia", "2011-12-29T20:00:00Z", "2011-12-30T19:00:00Z"},
	} {
		zone, err := time.LoadLocation(c.zone)
		check(t, err)
		s, err := ParseSchedule(c.spec, zone)
		check(t, err)
		from, err := time.Parse(time.RFC3339, c.from)
		check(t, err)
		next := s.Next(from)
		if got := next.Format(time.RFC3339); got != c.want {
			t.Errorf("%s in %s after %s is %s, want %s", c.spec, c.zone, c.from, got, c.want)
		} else if !next.IsZero() && (!s.Previous(s.Next(next).Add(-time.Second)).Equal(next) || s.Previous(next.Add(-time.Second)).After(from)) {
			t.Errorf("Previous of %s in %s disagrees with Next", c.spec, c.zone)
		}
	}
	for _, spec := range []string{"", "@every 1h", "TZ=UTC * * * *", "? * * * *", "1,,2 * * * *", "5/10 * * * *", "*/0 * * * *", "*-5 * * * *", "* * 0 * *", "* * * * 8", "* * * * 5-1", "* * * * 5-0/2", "* * * * *  *"} {
		if _, err := ParseSchedule(spec, time.UTC); err == nil {
			t.Errorf("%q was accepted", spec)
		}
	}
}

func TestALeadingOptionIsNotPartOfTheScript(t *testing.T) {
	for command, want := range map[string]string{"-n \t backup -n": "backup -n", "-name": "-name", "-n": "", "-n # ans:x": ""} {
		got := ""
		if entries := parse(t, "@daily "+command+"\n").Entries; len(entries) > 0 {
			got, _ = entries[0].Script()
		}
		if got != want {
			t.Errorf("%q runs %q, want %q", command, got, want)
		}
	}
}

func TestKeyIgnoresOnlyIdleSpace(t *testing.T) {
	e := parse(t, "* * * * * a 'b c' # ans:x\n*\t*  * * *  a \t 'b c'  #ans:x \n* * * * * a 'b  c' # ans:x\n").Entries
	if e[0].Key() != e[1].Key() || e[0].Key() == e[2].Key() {
		t.Errorf("the keys are %q, %q and %q", e[0].Key(), e[1].Key(), e[2].Key())
	}
}

func TestWhatCronCannotTakeIsRefused(t *testing.T) {
	for _, word := range []string{"a\n* * * * * b", "a\r", "\x00", "\xff"} {
		if _, err := Command("echo", word); err == nil {
			t.Errorf("%q was accepted", word)
		}
	}
	if _, err := NewEntry("@daily", strings.Repeat("x", maxCommand), "long"); err == nil {
		t.Error("a command that cron would cut was accepted")
	}
}

func FuzzEditsKeepOtherLines(f *testing.F) {
	for _, seed := range []string{sample, "  # @daily x # ans:a\r\n\xff\xfe\n@daily y # ans:b", "@daily x # ans:a\r", "TZ=\n* * * * * \\"} {
		f.Add(seed)
	}
	added, err := NewEntry("@hourly", "new", "new")
	check(f, err)
	f.Fuzz(func(t *testing.T, text string) {
		table, err := Parse("tab", []byte(text), time.UTC)
		if err != nil || table.recoded {
			t.Skip()
		}
		edited := func(table *Table, change func(*Edit)) string {
			d := table.Edit()
			change(d)
			out, err := d.Bytes()
			check(t, err)
			return string(out)
		}
		if out := edited(table, func(d *Edit) { d.Append(added) }); !strings.HasPrefix(out, text) || !strings.HasSuffix(out, added.Text+"\n") {
			t.Fatalf("appending gave %q", out)
		}
		body := strings.TrimPrefix(text, bom)
		lines := slices.Collect(strings.Lines(body))
		for i, e := range table.Entries {
			above, below := text[:len(text)-len(body)]+strings.Join(lines[:e.Line-1], ""), strings.Join(lines[e.Line:], "")
			if out := edited(table, func(d *Edit) { d.Remove(e) }); out != above+below {
				t.Fatalf("removing line %d gave %q", e.Line, out)
			} else if e.Name == "" {
				continue
			}
			out := edited(table, func(d *Edit) { d.SetDisabled(e, !e.Disabled) })
			again := parse(t, out)
			if !strings.HasPrefix(out, above) || !strings.HasSuffix(out, below) || len(again.lines) != len(lines) || again.Entries[i].Disabled == e.Disabled {
				t.Fatalf("switching line %d gave %q", e.Line, out)
			} else if back := edited(again, func(d *Edit) { d.SetDisabled(again.Entries[i], false) }); !e.Disabled && back != text {
				t.Fatalf("disabling and enabling line %d gave %q", e.Line, back)
			}
		}
	})
}

func TestWriteRefusesAChangedCrontab(t *testing.T) {
	t.Setenv("XDG_STATE_HOME", t.TempDir())
	s := Source{File: filepath.Join(t.TempDir(), "tab")}
	check(t, os.WriteFile(s.File, []byte("@daily a # ans:a\n"), 0o600))
	table, err := s.Read(t.Context())
	check(t, err)
	d := table.Edit()
	d.Remove(table.Entries[0])
	check(t, os.WriteFile(s.File, []byte("@daily b\n"), 0o600))
	_, err = s.Write(t.Context(), d)
	if now, _ := os.ReadFile(s.File); !errors.Is(err, ErrChanged) || string(now) != "@daily b\n" {
		t.Errorf("the error is %v, and the file has %q", err, now)
	}
}
