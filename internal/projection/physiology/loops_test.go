package physiology_test

import (
	"fmt"
	"testing"
)

func (s *session) replace(old, with string) *session {
	return s.call(1, "Edit", fmt.Sprintf(`{"file_path":"/p/a.py","old_string":%q,"new_string":%q}`, old, with), "ok", "")
}

func (s *session) write(text string) *session {
	return s.call(1, "Write", fmt.Sprintf(`{"file_path":"/p/a.py","content":%q}`, text), "ok", "")
}

func rounds(n int, round func(s *session, i int)) *session {
	s := start()
	for i := range n {
		round(s, i)
	}
	return s
}

func TestLoops(t *testing.T) {
	status := func(s *session) *session { return s.run(1, "git status", "ok", "clean") }
	repeated := func(n int) *session { return start().run(n, "git status", "ok", "clean") }
	toggle := func(s *session, _ int) { s.replace("x", "y").replace("y", "x") }
	for name, c := range map[string]struct {
		*session
		want string
	}{
		"looking again is none": {repeated(2), "clear"},
		"a third time is":       {repeated(3), "watch git status×2"},
		"a sixth blocks":        {repeated(6), "block git status×5"},
		"a tool's call":         {start().call(4, "Read", `{"file_path":"a"}`, "ok", "text"), "ache Read a×3"},
		"two that take turns":   {rounds(4, func(s *session, _ int) { status(s).run(1, "ls", "ok", "a") }), "ache ls×3, git status×2"},
		"reading changes none":  {rounds(4, func(s *session, _ int) { status(s.read(1)) }), "ache git status×3"},

		"a result that changes": {rounds(6, func(s *session, i int) { s.run(1, "date", "ok", fmt.Sprint(i)) }), "clear"},
		"edits in between":      {rounds(6, func(s *session, i int) { status(s.write(fmt.Sprint(i))) }), "clear"},
		"commands in between":   {rounds(6, func(s *session, i int) { status(s.pass(fmt.Sprint("./step", i))) }), "clear"},
		"prompts in between":    {rounds(6, func(s *session, _ int) { status(s.add("observation", `{"text":"Again."}`)) }), "clear"},
		"waiting in between":    {rounds(6, func(s *session, _ int) { status(s.pass("sleep 30")) }), "clear"},
		"polling":               {start().call(6, "BashOutput", `{"bash_id":"1"}`, "ok", "running"), "clear"},
		"watching a job":        {start().run(6, "gh run view 1", "ok", "build"), "clear"},
		"or work that is to do": {start().run(6, "curl x", "ok", `{"state":"queued"}`), "clear"},
		"but not what is done":  {start().run(4, "curl x", "ok", `{"state":"done"}`), "ache curl x×3"},
		"pressing a key":        {start().call(6, "browser_press_key", `{"key":"Down"}`, "ok", "Pressed"), "clear"},
		"moving on ends it":     {repeated(6).pass("make deploy"), "clear"},

		"one undo is none":        {rounds(1, toggle), "clear"},
		"nor are experiments":     {rounds(5, func(s *session, i int) { s.replace("x", fmt.Sprint(i)).replace(fmt.Sprint(i), "x") }), "clear"},
		"back and forth":          {rounds(2, toggle), "ache edit /p/a.py×3"},
		"round three versions":    {rounds(2, func(s *session, _ int) { s.replace("x", "y").replace("y", "z").replace("z", "x") }), "ache edit /p/a.py×4"},
		"whole writes":            {rounds(4, func(s *session, _ int) { s.write("x").write("y") }), "block edit /p/a.py×6"},
		"sed":                     {rounds(2, func(s *session, _ int) { s.pass("sed -i s/x/y/ a.py").pass("sed -i 's/y/x/' a.py") }), "ache edit a.py×3"},
		"edits that go forward":   {rounds(8, func(s *session, i int) { s.replace(fmt.Sprint(i), fmt.Sprint(i+1)) }), "clear"},
		"passing tests end it":    {rounds(3, toggle).green("pytest"), "clear"},
		"a prompt may ask for it": {rounds(3, func(s *session, i int) { toggle(s.add("observation", `{"text":"Try, and undo."}`), i) }), "clear"},
	} {
		wantPain(t, name, c.session, c.want)
	}
}
