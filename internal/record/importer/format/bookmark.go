package format

import "encoding/json"

// Bookmark is a reader's place in a file of JSON Lines, from which it goes on once the
// file has grown. The importer has checked that the lines before it are unchanged.
type Bookmark struct {
	// Lines is how many lines come before the source's text.
	Lines int
	// Saved is the state that the last reading left, or nil at the file's start.
	Saved json.RawMessage
	// State is what the reader has given to Carry. It is saved when Read has returned. A
	// reader sets it to nil if it finds that it can't go on from this file's end.
	State any
}

// Carry fills state with what it held when the last reading ended, if this one goes on from
// there, and has it saved for the next. state points to all that the reader remembers from
// line to line, in fields that encoding/json keeps. Reading a file in parts must give the
// events that reading it whole does. A reader that doesn't call Carry always gets the whole file.
func (s Source) Carry(state any) error {
	if s.Bookmark == nil {
		return nil
	}
	s.Bookmark.State = state
	if s.Bookmark.Saved == nil {
		return nil
	}
	return json.Unmarshal(s.Bookmark.Saved, state)
}

// Resumed reports whether the source's text starts after lines that were read before.
func (s Source) Resumed() bool { return s.Bookmark != nil && s.Bookmark.Saved != nil }

// AppendLatest appends to a list that keeps only its latest items, so that a reader's state stays small.
func AppendLatest[T any](list []T, item T, most int) []T {
	return append(list[max(len(list)-most+1, 0):], item)
}
