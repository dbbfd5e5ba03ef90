package codex

import (
	"bytes"
	"io/fs"

	"github.com/ansdb/ansdb/internal/text/rawjson"
)

// titleIndex is the file in Codex's own folder that has a line for each naming of a session.
const (
	titleIndex    = "session_index.jsonl"
	maxIndexBytes = 4 << 20
)

// indexedTitle returns a session's latest name, if the folder being imported has the index.
func (r *reader) indexedTitle(id string) (title string) {
	if r.source.Folder == nil {
		return ""
	}
	info, err := fs.Stat(r.source.Folder, titleIndex)
	if err != nil || !info.Mode().IsRegular() || info.Size() > maxIndexBytes {
		return ""
	}
	index, err := fs.ReadFile(r.source.Folder, titleIndex)
	if err != nil {
		return ""
	}
	for line := range bytes.Lines(index) {
		if !bytes.Contains(line, []byte(id)) {
			continue
		}
		entry, err := rawjson.Clean(line, rawjson.MaxDepth)
		if err == nil && entry.Get("id").Text() == id {
			title = entry.Get("thread_name").Text()
		}
	}
	return title
}
