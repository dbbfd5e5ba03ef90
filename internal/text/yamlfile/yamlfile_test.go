package yamlfile_test

import (
	"strings"
	"testing"

	"github.com/ansdb/ansdb/internal/text/yamlfile"
)

func TestAnErrorNamesWhatIsHardToSee(t *testing.T) {
	for text, want := range map[string]string{
		"a:\n\tb: 1\n":         "line 2 is indented with a tab",
		"a:\u00a0x\nb: 1\n":    "line 1 has a no-break space",
		"```yaml\na: 1\n```\n": "the Markdown fence on line 1",
	} {
		if _, err := yamlfile.Parse("f", []byte(text)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", text, err, want)
		}
	}
}
