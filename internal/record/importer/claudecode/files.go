package claudecode

import (
	"bytes"
	"hash/crc32"
	"slices"

	"github.com/ansdb/ansdb/internal/judge/outcome"
	"github.com/ansdb/ansdb/internal/record/importer/format"
	"github.com/ansdb/ansdb/internal/text/rawjson"
)

// texts has a checksum of the text that a session's events give for each file, by its path.
//
// Copies of files are half of a transcript, so they are edited and compared as the JSON
// strings that they are, without decoding. A text that is spelt another way only costs a
// copy that could have been spared.
type texts map[string]uint64

func checksum(text rawjson.Value) uint64 {
	return uint64(crc32.ChecksumIEEE(text))<<32 | uint64(crc32.Checksum(text, crc32.MakeTable(crc32.Castagnoli)))
}

// fileOf returns what a successful call's response says of its file, and notes the text that
// the session's events now give.
func (t texts) fileOf(call *openCall, response *toolResponse) format.File {
	path, input := call.Acts.Target, rawjson.Value(call.Input)
	if response.read != nil {
		return t.rangeOf(path, response.read)
	}
	if call.Acts.File != outcome.EditsFile {
		return format.File{}
	}
	file := format.Copies{}.Before("", response.original)
	if t[path] == checksum(response.original) {
		file.Before = nil
	}
	// An edit with nothing to replace makes a file.
	if response.kind.Text() == "create" || string(response.original) == `""` && string(input.Get("old_string")) == `""` {
		file = format.File{Created: true}
	}
	delete(t, path)
	after := edited(response.original, input)
	if after != nil && !response.userModified {
		t[path] = checksum(after)
	}
	return file
}

func (t texts) rangeOf(path string, read rawjson.Value) format.File {
	fields := read.Fields()
	first, _ := fields.Get("startLine").Int()
	count, _ := fields.Get("numLines").Int()
	total, _ := fields.Get("totalLines").Int()
	if count <= 0 {
		return format.File{TotalLines: total}
	}
	first = max(first, 1)
	if first == 1 && count == total {
		t[path] = checksum(fields.Get("content"))
	}
	return format.File{FirstLine: first, LastLine: first + count - 1, TotalLines: total}
}

// edited returns the text that the input of a Write, an Edit or a MultiEdit makes of a file, or nil.
func edited(text, input rawjson.Value) rawjson.Value {
	content := input.Get("content")
	if content.Kind() == rawjson.String {
		return content
	}
	edits := input.Get("edits")
	if edits == nil {
		return replaced(text, input)
	}
	for _, edit := range edits.Elements() {
		text = replaced(text, edit)
	}
	return text
}

func replaced(text, edit rawjson.Value) rawjson.Value {
	fields := edit.Fields()
	old, replacement := fields.Get("old_string"), fields.Get("new_string")
	if text.Kind() != rawjson.String || old.Kind() != rawjson.String || replacement.Kind() != rawjson.String {
		return nil
	}
	if len(old) == len(`""`) {
		return replacement
	}
	old, replacement = old[1:len(old)-1], replacement[1:len(replacement)-1]
	if fields.Get("replace_all").True() {
		return bytes.ReplaceAll(text, old, replacement)
	}
	at := index(text, old)
	if at < 0 {
		return nil
	}
	return slices.Concat(text[:at], replacement, text[at+len(old):])
}

// index is bytes.Index, which is several times faster for a short needle than for a long one.
func index(text, needle []byte) int {
	const short = 32
	for at := 0; ; at++ {
		skip := bytes.Index(text[at:], needle[:min(len(needle), short)])
		if skip < 0 {
			return -1
		}
		at += skip
		if bytes.HasPrefix(text[at:], needle) {
			return at
		}
	}
}
