package page

import (
	"slices"

	"github.com/ansdb/ansdb/internal/projection/conversation"
	"github.com/ansdb/ansdb/internal/projection/streams"
)

// Item is a part of a conversation. Folded says that one of its texts was cut.
type Item = conversation.Item

// Window is a stretch of a conversation.
type Window struct {
	Items []Item `json:"items"`
	// HasEarlier and HasLater say that the conversation goes on.
	HasEarlier bool `json:"earlier"`
	HasLater   bool `json:"later"`
}

// Span picks a stretch of a conversation: so many items before an event's own, and so many from that on.
type Span struct {
	// Seq is 0 for the start, or with IsEnd for the end.
	Seq          uint64
	IsEnd        bool
	Before, From int
}

// Items reads a stretch of a conversation, with its texts whole. A span with no From has all of it.
func (r *Reader) Items(s streams.Stream, span Span) (Window, error) {
	c, err := conversation.OpenAt(r.Trail.Reader, s.Info, r.Zone)
	if err != nil {
		return Window{}, err
	}
	w := Window{Items: []Item{}}
	if span.Seq != 0 || span.IsEnd {
		w.HasEarlier, err = c.Seek(span.Seq, span.Before)
	}
	if err != nil {
		return w, err
	}
	if span.From > 0 {
		c.Limit(span.Before + span.From)
	}
	next, err := c.Each(func(item *Item) error {
		w.Items = append(w.Items, *item)
		return r.ctx.Err()
	})
	w.HasLater = next != 0
	return w, err
}

// Texts returns those of an item's texts that may be long.
func Texts(item *Item) []*string {
	texts := []*string{&item.Text}
	if item.Call != nil {
		texts = append(texts, &item.Call.Input, &item.Call.Output)
		for i := range item.Call.Edits {
			texts = append(texts, &item.Call.Edits[i].Diff)
		}
	}
	return texts
}

// Cut shortens each of an item's texts to about limit bytes, and returns how many were longer.
func Cut(item *Item, limit int) (cut int) {
	for _, text := range slices.DeleteFunc(Texts(item), func(text *string) bool { return len(*text) <= limit }) {
		*text, item.Folded = ends(*text, limit), true
		cut++
	}
	return cut
}
