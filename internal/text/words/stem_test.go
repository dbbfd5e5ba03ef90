package words

import (
	"strings"
	"testing"
)

func TestFormsOfAWordShareAStem(t *testing.T) {
	for want, forms := range map[string]string{
		"creat": "create creates created creating", "debug": "debug debugging debugged", "pas": "pass passes passing",
		"verif": "verify verifies verified verifying", "fix": "fix fixes fixed", "red": "red", "发布": "发布",
	} {
		for form := range strings.FieldsSeq(forms) {
			if got := Stem(form); got != want {
				t.Errorf("the stem of %s is %s, want %s", form, got, want)
			}
		}
	}
}
