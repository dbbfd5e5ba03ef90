package suggest_test

import (
	"testing"

	"github.com/ansdb/ansdb/internal/text/suggest"
)

func TestNearest(t *testing.T) {
	names := []string{"id", "kind", "session", "valid_from", "valid_to", "SELECT"}
	for word, want := range map[string]string{
		"knid": "kind", "di": "id", "KIND": "kind", "selct": "SELECT", "session_id": "session", "validFrom": "valid_from", "valid_too": "valid_to",
		"": "", "x": "", "colour": "", "日本語": "",
	} {
		if got := suggest.Nearest(word, names); got != want {
			t.Errorf("%q suggests %q, want %q", word, got, want)
		}
	}
	if near, far := suggest.Hint("knd", names), suggest.Hint("colour", names); near != " (did you mean kind?)" || far != "" {
		t.Errorf("the hints are %q and %q", near, far)
	}
}
