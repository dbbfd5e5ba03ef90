package skillfile

import (
	"fmt"
	"testing"
)

func TestRun(t *testing.T) {
	for front, want := range map[string]string{
		"name: x":                          `[]`,
		`run: [go, "a, b", "$(x); y", 07]`: `["go" "a, b" "$(x); y" "07"]`,
		"run:\r\n- go\r\n- 'a: b'\r":       `["go" "a: b"]`,
		"run: ./go --now":                  `["./go" "--now"]`,
		"run: go; rm x":                    "error",
		"run:":                             "error",
		"run: []":                          "error",
		"run: 5":                           "error",
		"run: [go":                         "error",
		"run: [go, [a]]":                   "error",
		"run: {a: b}":                      "error",
		"run: a\nrun: b":                   "error",
	} {
		args, err := Run("---\ndescription: not: valid: YAML\n" + front + "\nafter: x\n---\nrun: [body]\n")
		got := fmt.Sprintf("%q", args)
		if err != nil {
			got = "error"
		}
		if got != want {
			t.Errorf("%q gave %s and %v, want %s", front, got, err, want)
		}
	}
}
