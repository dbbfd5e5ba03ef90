package fixes_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/ansdb/ansdb/internal/projection/fixes"
	"github.com/ansdb/ansdb/internal/storetest"
)

func TestHabitsFoldASessionOnceForAllItsErrors(t *testing.T) {
	storetest.WantLinear(t, 25, func(n int) map[string]func() {
		var events strings.Builder
		second := 0
		run := func(command, outcome, output string) {
			second++
			fmt.Fprintf(&events, `{"kind":"tool.result","agent":"finch","session":"s","valid_from":%d,"body":`+
				`{"call_id":"c%[1]d","tool":"Bash","input":{"command":%q},"outcome":%q,"output":%q}}`+"\n", second, command, outcome, output)
		}
		for range 3 {
			run("python app.py", "failed", "ModuleNotFoundError: No module named 'yaml'")
			run("pip install pyyaml", "ok", "")
			run("python app.py", "ok", "")
		}
		for i := range 3 * n {
			// Digits would not tell one error from another.
			name := strings.Map(func(digit rune) rune { return digit - '0' + 'g' }, fmt.Sprintf("%05d", i/3))
			run("./job "+name, "failed", "Error: "+name+" is broken")
		}
		view, err := storetest.With(t, events.String()).View(t.Context())
		storetest.Check(t, err)
		return map[string]func(){"habits": func() {
			habits, err := fixes.Habits(view, "finch", view.Now(), 3)
			if err != nil || len(habits) != 1 || len(habits[0].Proofs) != 3 {
				t.Errorf("got %v for %d errors, and the error %v", habits, n, err)
			}
		}}
	})
}
