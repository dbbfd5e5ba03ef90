package report

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/ansdb/ansdb/internal/storetest"
)

func TestAReportGrowsNoFasterThanItsOpenLesions(t *testing.T) {
	storetest.WantLinear(t, 150, func(n int) map[string]func() {
		var events strings.Builder
		for i := range 3 * n {
			name := strings.Map(func(digit rune) rune { return digit - '0' + 'g' }, fmt.Sprintf("%05d", i/3))
			fmt.Fprintf(&events, `{"kind":"tool.result","agent":"finch","session":"s","valid_from":%d,"body":`+
				`{"call_id":"c%[1]d","tool":"Bash","input":{"command":"./job %[2]s"},"outcome":"failed","output":"Error: %[2]s is broken"}}`+"\n", i+1, name)
		}
		view, err := storetest.With(t, events.String()).View(t.Context())
		storetest.Check(t, err)
		return map[string]func(){"a report": func() {
			r, err := Build(t.Context(), view, Options{Zone: time.UTC})
			storetest.Check(t, err)
			want := fmt.Sprintf("and %d more lesions", n-12)
			if !strings.Contains(fmt.Sprint(r.Held[0].Knew.Lines), want) {
				t.Errorf("the panel never says %q", want)
			}
		}}
	})
}
