package cron

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/ansdb/ansdb/internal/storetest"
	"github.com/ansdb/ansdb/internal/text/crontab"
	"github.com/ansdb/ansdb/internal/text/render"
)

// load reads a work root, whose file "tab" is the actual crontab.
func load(t *testing.T, root string) Tables {
	t.Helper()
	tables, err := Load(t.Context(), crontab.Source{File: filepath.Join(root, "tab")}, root)
	storetest.Check(t, err)
	return tables
}

func wantFile(t *testing.T, path, want string) {
	t.Helper()
	text, err := os.ReadFile(path)
	storetest.Check(t, err)
	storetest.Equal(t, path, string(text), want)
}

func TestInstallKeepsExtraJobsUnlessPruning(t *testing.T) {
	const actual = "@daily mine\n@daily x # ans:x\n# @daily off # ans:off\n"
	tables := Tables{Actual: table(t, actual), Canonical: table(t, "# @daily later # ans:later\n")}
	for prune, want := range map[bool]string{false: actual, true: "@daily mine\n# @daily off # ans:off\n"} {
		p, err := tables.Install(prune)
		storetest.Check(t, err)
		got, err := p.edit.Bytes()
		storetest.Check(t, err)
		storetest.Equal(t, "the crontab", string(got), want)
	}
}

func TestInstallRefuses(t *testing.T) {
	for want, canonical := range map[string]*crontab.Table{
		"nothing to install":    nil,
		"both jobs are named a": table(t, "@daily x # ans:a\n@daily y # ans:a\n"),
		"--prune would remove":  table(t, "61 * * * * a # ans:a\n"),
	} {
		_, err := Tables{Actual: table(t, "@daily a # ans:a\n"), Canonical: canonical}.Install(true)
		storetest.WantError(t, err, want)
	}
}

func TestOnlyApplyWrites(t *testing.T) {
	const before, after = "@daily mine\n", "@daily mine\n@yearly ansdb heartbeat a # ans:a\n"
	root := storetest.Folder(t, storetest.Files{"tab": before, "config/crontab": "@yearly ansdb heartbeat a # ans:a\n"})
	stores, digest := storesWith(t, ""), load(t, root).Actual.Digest()
	install := func(apply bool, expect string) (string, error) {
		p, err := load(t, root).Install(false)
		storetest.Check(t, err)
		var out strings.Builder
		err = errors.Join(p.Finish(t.Context(), stores, apply, expect), PrintPlan(&out, p, render.Style{}))
		return out.String(), err
	}

	printed, err := install(false, "")
	storetest.Check(t, err)
	storetest.Contains(t, printed, "2 + @yearly", "Nothing was written", "--expect="+digest)
	if _, err := install(true, "stale"); !errors.Is(err, crontab.ErrChanged) {
		t.Errorf("with another digest, the error is %v", err)
	}
	wantFile(t, filepath.Join(root, "tab"), before)
	if _, err := os.Stat(stores.Dir); err == nil {
		t.Error("a store was created before anything was applied")
	}

	for _, want := range []string{"its backup is", "nothing to change"} {
		printed, err = install(true, digest)
		storetest.Check(t, err)
		storetest.Contains(t, printed, want)
		wantFile(t, filepath.Join(root, "tab"), after)
		wantFile(t, filepath.Join(root, "tab.bak"), before)
	}
	status, err := load(t, root).Status(t.Context(), stores, time.Now(), time.Hour)
	storetest.Check(t, err)
	storetest.Equal(t, "the new job's health", status.Rows[1].Health, Pending)
}

func TestSetEnabled(t *testing.T) {
	const on, off = "@daily a # ans:a\r\n", "# @daily a # ans:a\r\n"
	for _, c := range []struct {
		before  string
		enabled bool
		want    string
	}{{on, false, off}, {off, true, on}, {on, true, on}, {off, false, off}} {
		p, err := Tables{Actual: table(t, c.before)}.SetEnabled("a", c.enabled)
		storetest.Check(t, err)
		got, err := p.edit.Bytes()
		storetest.Check(t, err)
		storetest.Equal(t, c.before, string(got), c.want)
		storetest.Equal(t, "the job is disabled", p.Job.Disabled, !c.enabled)
	}
}

func orchestrate(t *testing.T, change func(*Orchestration)) (*Plan, error) {
	t.Helper()
	o := Orchestration{Condition: "hermes_inbox_unread>0", Action: "inject:check-inbox", Schedule: "*/5 * * * *", Trigger: "cron", Send: true}
	change(&o)
	root := storetest.Folder(t, storetest.Files{"tab": "", "inbox/claude-code/a": "", "inbox/a-b/a": "", "inbox/a.b/a": ""})
	return load(t, root).Orchestrate(o, "store")
}

func TestAnOrchestratedJobIsOneThatHealthCanFollow(t *testing.T) {
	for _, c := range []struct{ condition, agent, wantAgent string }{
		{"hermes_inbox_unread>0", "", "hermes"},
		{"claude_code_inbox_unread>0", "", "claude-code"},
		{"a_b_inbox_unread>0", "a.b", "a.b"},
		{`mode LIKE '%$(date) \ "x"; # ans:y'`, "o'brien", "o'brien"},
	} {
		p, err := orchestrate(t, func(o *Orchestration) { o.Condition, o.Agent = c.condition, c.agent })
		storetest.Check(t, err)
		written, err := p.edit.Bytes()
		storetest.Check(t, err)
		store, err := filepath.Abs("store")
		storetest.Check(t, err)
		storetest.Equal(t, string(written), traceOf(table(t, string(written)).Entries[0]), &Trace{Command: "wake", Agent: c.wantAgent, Trigger: "cron", Condition: c.condition, Dir: store})
	}
}

func TestOrchestrateRefuses(t *testing.T) {
	for want, change := range map[string]func(*Orchestration){
		"the action must be inject:": func(o *Orchestration) { o.Action = "run:x" },
		"the trigger is empty":       func(o *Orchestration) { o.Trigger = " " },
		"urgnt":                      func(o *Orchestration) { o.Condition = "urgnt" },
		"names no one agent":         func(o *Orchestration) { o.Condition = "urgent" },
		"more than one agent's name": func(o *Orchestration) { o.Condition = "a_b_inbox_unread>0" },
		"sees only its own inbox":    func(o *Orchestration) { o.Agent = "finch" },
		"on a command line":          func(o *Orchestration) { o.Condition, o.Agent = "urgent", "--send" },
		"never comes round":          func(o *Orchestration) { o.Schedule = "0 0 30 2 *" },
		"line":                       func(o *Orchestration) { o.Action = "inject:a\n@daily b" },
		"998":                        func(o *Orchestration) { o.Action = "inject:" + strings.Repeat("x", 998) },
	} {
		_, err := orchestrate(t, change)
		storetest.WantError(t, err, want)
		if _, ok := errors.AsType[Mistake](err); !ok {
			t.Errorf("%v is not a Mistake", err)
		}
	}
}

func TestDifferentTextsGetDifferentNames(t *testing.T) {
	storetest.Equal(t, "a fit name", nameFor("hermes-check-inbox"), "hermes-check-inbox")
	taken := map[string]bool{}
	for _, text := range []string{"a-Read it.", "a-Read it!", "日本", "中国", strings.Repeat("x", 200) + "1", strings.Repeat("x", 200) + "2"} {
		name := nameFor(text)
		if err := crontab.CheckName(name); err != nil || taken[name] {
			t.Errorf("%q is named %q, which is taken or unfit: %v", text, name, err)
		}
		taken[name] = true
	}
}
