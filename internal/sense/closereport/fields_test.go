package closereport

import "testing"

func TestWhatAFileStates(t *testing.T) {
	const notOne = "not a report"
	for _, c := range []struct{ extension, text, want string }{
		{".md", "---\nartifact: \"a.go\"\nproof:\n  - one\n  - two\nowner: x\n---\nText", "a.go|one two"},
		{".md", "- **Artifact:** `a.go`\n- **Proof**: go test: ok", "a.go|go test: ok"},
		{".md", "## Artifact\n\na.go\n\n## Proof\n```\n# ok\n```\n## Next\nmore", "a.go|# ok"},
		{".md", "Proof\n-----\nseq 4\n\nNext\n----\nmore", "|seq 4"},
		{".md", "Artifact:\nProof: n/a\n", "|"},
		{".md", "## Proof\n<!-- paste it here -->\n", "|"},
		{".md", "Artifact: a\rProof: b\r", "a|b"},
		{".md", "# Close report", "|"},
		{".md", "---\ntype: close_report\n---", "|"},
		{".md", "# Notes\n## Close the door\n```\nproof: x\n```", notOne},
		{".md", "", notOne},
		{".json", `{"type":"close-report","artifact":null}`, "|"},
		{".json", `{"payload":{"Artifacts":["a","b"],"proof":12}}`, "a, b|12"},
		{".json", `[1]`, notOne},
	} {
		f, err := readers[c.extension]([]byte(c.text))
		got := f[artifact] + "|" + f[proof]
		if !f.isCloseReport("closet" + c.extension) {
			got = notOne
		}
		if err != nil || got != c.want {
			t.Errorf("%q: got %q, %v", c.text, got, err)
		}
	}
}
