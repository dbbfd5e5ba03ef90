package wake

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestTemplates(t *testing.T) {
	data := Data{Agent: "a b", Mode: "FAST", Lesions: []Lesion{{Action: "x\n\"y\"", Signature: Text(strings.Repeat("é", 500))}}}
	for text, want := range map[string]string{
		`{{.Agent}} {{.Mode}} {{eq .Mode "FAST"}}`:             `"a b" FAST true`,
		`{{range $i, $l := .Lesions}}{{$l.Action}}{{end}}`:     `"x\n\"y\""`,
		`{{(index .Lesions 0).Signature}}`:                     `"` + strings.Repeat("é", maxQuotedRunes) + `…"`,
		"\n{{if .Urgent}}{{$.Inbox.Unred}}{{end}}":             "line 2: there is no key Unred here (did you mean Unread?)",
		"{{with .Reflexes}}{{else}}\n{{len .Lesion}}{{end}}":   "line 2: there is no key Lesion",
		"\n\n{{.Extra.queue}}":                                 "line 3: ",
		"\n{{nope}}":                                           `line 2: function "nope" not defined`,
		"{{if .Urgent}}":                                       "line 1: unexpected EOF",
		"{{range .Lesions}}{{.Repair}}{{.Say}}{{end}}":         "line 1: there is no key Say",
		"{{$box := .Inbox}}{{if .Urgent}}{{$box.Size}}{{end}}": "line 1: there is no key Size",
		"{{if .Urgent}}{{(.Inbox).Path.Dir}}{{end}}":           "line 1: there is no key Dir",
		"{{join .Mode \",\"}}":                                 "line 1: at <join .Mode \",\">: error calling join: its first argument must be a list",
		"{{.At.Year}}":                                         "1",
		"{{define \"mail\"}}\n{{.Unred}}{{end}}{{if .Urgent}}{{template \"mail\" .Inbox}}{{end}}": "line 2: there is no key Unred",
		"{{if .Urgent}}{{template \"mial\"}}{{end}}":                                              `line 1: there is no template "mial"`,
		`{{define "r"}}{{if .Urgent}}{{template "r" $}}{{end}}{{.Mode}}{{end}}{{template "r" .}}`: "FAST",
		" ": "line 1: the template is empty",
	} {
		path := filepath.Join(t.TempDir(), "wake.tmpl")
		if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
		var prompt string
		l, err := loadLayout(path)
		if err == nil {
			prompt, err = l.fill(data)
		}
		if prompt != want && !strings.HasPrefix(fmt.Sprint(err), path+", "+want) {
			t.Errorf("%q: got %q, %v", text, prompt, err)
		}
	}
}
