package pi

import (
	"slices"
	"time"

	"github.com/ansdb/ansdb/internal/record/importer/format"
	"github.com/ansdb/ansdb/internal/text/rawjson"
	"github.com/ansdb/ansdb/projections/kind"
)

// maxEntries is how far back a rewind or a compaction can refer. It bounds a bookmark's size.
const maxEntries = 1024

// tree has the latest entries, in the file's order. An entry's parent is as a rule the one
// before it. Where it isn't, the user went back, and what lies between left the context.
type tree []entry

type entry struct {
	ID        string `json:"i"`
	Micros    int64  `json:"t"`
	IsMessage bool   `json:"m,omitempty"`
}

// find returns an entry's position, or -1.
func (t tree) find(id string) int {
	for i, e := range slices.Backward(t) {
		if e.ID == id {
			return i
		}
	}
	return -1
}

// timeOf returns an entry's time, or zero.
func (t tree) timeOf(id string) time.Time {
	i := t.find(id)
	if i < 0 {
		return time.Time{}
	}
	return time.UnixMicro(t[i].Micros)
}

// droppedBy returns the first message that a new child of parent leaves behind. A null parent
// starts the conversation again.
func (t tree) droppedBy(parent rawjson.Value) (first entry, found bool) {
	i := t.find(parent.Text())
	if i < 0 && parent.Kind() != rawjson.Null {
		return entry{}, false
	}
	for _, e := range t[i+1:] {
		if e.IsMessage {
			return e, true
		}
	}
	return entry{}, false
}

// followTree notes an entry's place, and adds a rewind if it starts a branch.
func (r *reader) followTree(record rawjson.Fields, isMessage bool) {
	id := record.Get("id").Text()
	if id == "" {
		return
	}
	dropped, rewound := r.Tree.droppedBy(record.Get("parentId"))
	if rewound {
		r.Add(kind.Other, "rewind:"+format.Digest(r.Session, id), format.Rewind(time.UnixMicro(dropped.Micros), nil), nil)
	}
	r.Tree = append(r.Tree[max(len(r.Tree)-maxEntries+1, 0):], entry{id, r.Time.UnixMicro(), isMessage})
}
