// Package format is the contract between the importer and each format of log.
package format

import (
	"bufio"
	"io/fs"
	"time"

	"github.com/ansdb/ansdb/internal/text/rawjson"
)

// Format reads one tool's logs.
type Format interface {
	// Name is the format's name, and the agent's by default.
	Name() string
	// Version goes up whenever Read makes other events of the same file. The importer then
	// reads its files again, and revises the events that differ.
	Version() int64
	// Detect reports whether a file that starts with head is of this format. head
	// may end in the middle of a line.
	Detect(head []byte) bool
	// Read gives the sink the file's events. It fails only if reading or the sink does.
	Read(source Source, sink Sink) error
}

// Source is a file, as UTF-8 text.
type Source struct {
	Text *bufio.Reader
	// Stem is the file's name without its folder and extensions.
	Stem    string
	ModTime time.Time
	// Size is a guess at the text's length.
	Size int64
	// Folder is the folder being imported, or that of a file that was named, and Name is the
	// file's path in it. A side file is read only from there, and no link leads out of it.
	// Folder is nil for a pipe.
	Folder fs.FS
	Name   string
	// Dir is the whole path of the file's own folder, or "". It is for naming a session, which
	// must not depend on how the file was reached.
	Dir string
	// Bookmark is nil unless a later reading could go on from where this one ends.
	Bookmark *Bookmark
}

// Event is an event that a format has read.
type Event struct {
	Kind, Session string
	// ID is unique within the format, and is the same in every copy of the file.
	ID   string
	Time time.Time
	Line int
	// Body is left open, for the importer to add "source".
	Body rawjson.Builder
	// Content tells the event from another in the same place. Only a Thread reads it.
	Content rawjson.Value
	// ContentKind is the kind that an earlier reader gave this event, or "". A Thread
	// derives the ID from that one.
	ContentKind string
	// Forkable says that a session in which this ID turns up again is a fork.
	Forkable bool
	// OtherType is the source's name for an event of the kind "other".
	OtherType string
}

// Sink takes what a format finds.
type Sink interface {
	Add(Event) error
	// Damaged reports a line that could not be read, or not all of it.
	Damaged(line int, reason string)
	// Unfinished reports a last line that is still being written.
	Unfinished(line int)
	// IDs returns the ids that this format has added to a session, in any run.
	IDs(session string) ([]string, error)
	// Times returns the time of each of those that has been stored.
	// That of an erased event is zero.
	Times(session string) (map[string]time.Time, error)
}
