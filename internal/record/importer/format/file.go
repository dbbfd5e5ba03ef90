package format

import (
	"crypto/sha256"
	"encoding/hex"
	"sync"

	"github.com/ansdb/ansdb/internal/text/rawjson"
)

// File is what a result says of its call's file, beyond its output. The zero File says nothing.
type File struct {
	// FirstLine and LastLine are those that a read showed, from 1, of TotalLines. Each may be 0.
	FirstLine, LastLine, TotalLines int64
	// Created says that there was no such file before the call.
	Created bool
	// Before is the text before an edit, as a JSON string, and BeforeSHA256 its digest.
	// Copies sets them.
	Before       rawjson.Value
	BeforeSHA256 string
}

func (f File) value() rawjson.Value {
	var object rawjson.Builder
	for _, number := range [...]struct {
		key   string
		value int64
	}{{"first_line", f.FirstLine}, {"last_line", f.LastLine}, {"total_lines", f.TotalLines}} {
		if number.value > 0 {
			object = object.Int(number.key, number.value)
		}
	}
	if f.Created {
		object = object.Raw("created", rawjson.Value("true"))
	}
	object = object.Text("before_sha256", f.BeforeSHA256).Raw("before", f.Before)
	if object == nil {
		return nil
	}
	return object.Done()
}

// Copies has the digest of the text that a session's events give for each file, by its path.
// Some agents log a whole file with each edit, and a copy is kept only when it is news.
type Copies map[string]string

// Learn notes a text that the session's events now give in full: one that was written or
// read whole, or that an edit of a known text has made.
func (c Copies) Learn(path, text string) { c[path] = textDigest([]byte(text)) }

// Before returns what to keep of a file's text before an edit, which is a JSON string.
func (c Copies) Before(path string, text rawjson.Value) File {
	if text.Kind() != rawjson.String {
		return File{}
	}
	decoded := decodings.Get().(*[]byte)
	defer decodings.Put(decoded)
	*decoded = text.AppendText((*decoded)[:0])
	file := File{BeforeSHA256: textDigest(*decoded)}
	if c[path] != file.BeforeSHA256 {
		file.Before = text
	}
	return file
}

// decodings spares allocating each copy of a file, since those are half of some logs.
var decodings = sync.Pool{New: func() any { return new([]byte) }}

func textDigest(text []byte) string {
	sum := sha256.Sum256(text)
	return hex.EncodeToString(sum[:])
}
