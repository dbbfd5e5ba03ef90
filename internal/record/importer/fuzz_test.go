package importer

import (
	"bufio"
	"bytes"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/ansdb/ansdb/internal/record/importer/format"
	"github.com/ansdb/ansdb/internal/text/rawjson"
)

// strictSink fails the test on an event that no input should be able to bring about.
type strictSink struct{ *testing.T }

func (s strictSink) Add(e format.Event) error {
	if _, err := rawjson.Clean(e.Body.Done(), 2*rawjson.MaxDepth); err != nil || e.Kind == "" || e.ID == "" || e.Line < 1 {
		s.Errorf("got the event %s %q of line %d, with %s: %v", e.Kind, e.ID, e.Line, e.Body, err)
	}
	return nil
}
func (strictSink) Damaged(int, string)          {}
func (strictSink) Unfinished(int)               {}
func (strictSink) IDs(string) ([]string, error) { return nil, nil }

func (strictSink) Times(string) (map[string]time.Time, error) { return nil, nil }

// FuzzFormats gives every format the same text, whichever would be detected.
func FuzzFormats(f *testing.F) {
	paths, _ := filepath.Glob("../../../fixtures/logs/*.json*")
	for _, path := range paths {
		text, err := os.ReadFile(path)
		if err != nil {
			f.Fatal(err)
		}
		f.Add(text)
		for line := range bytes.Lines(text) {
			f.Add(line)
		}
	}
	f.Fuzz(func(t *testing.T, text []byte) {
		for _, candidate := range formats {
			candidate.Detect(text)
			source := format.Source{Text: bufio.NewReader(bytes.NewReader(text)), Stem: "log", ModTime: time.Unix(1, 0)}
			if err := candidate.Read(source, strictSink{t}); err != nil {
				t.Errorf("%s: %v", candidate.Name(), err)
			}
		}
	})
}
