package gemini

// When Gemini CLI compresses or masks its history, it writes what it keeps again, under new
// ids and times. Then it drops the old ids, by a $set of all its messages or a $patch. A copy
// of a prompt looks just like a prompt that was typed twice. So the records since the latest
// response are unsettled until that is known: one is a copy if it takes the place of an
// earlier message that has the same words.

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/ansdb/ansdb/internal/record/importer/format"
	"github.com/ansdb/ansdb/internal/text/rawjson"
)

// history has the messages that are in the model's context, by the digests of their ids.
type history struct {
	Entries map[string]*entry
	// Noted is how many there have ever been.
	Noted int
	// MidTurn says that the latest response called tools.
	MidTurn bool
}

type entry struct {
	Place int `json:"n"`
	// Time is in microseconds. For a copy it is that of the original.
	Time int64 `json:"t,omitempty"`
	// Words has a digest of the text, and of each part if there are several.
	Words []string `json:"w,omitempty"`
	// IsSetting says that it is the session's context, which every history starts with.
	IsSetting bool `json:"s,omitempty"`
	// HasOpenCall says that one of its calls has no result.
	HasOpenCall bool `json:"o,omitempty"`
}

func (e *entry) time() time.Time {
	if e.Time == 0 {
		return time.Time{}
	}
	return time.UnixMicro(e.Time)
}

func short(text string) string { return format.Digest(text)[:12] }

func wordsOf(content rawjson.Value) (words []string) {
	digest := func(text string) string { return short(strings.Join(strings.Fields(text), "")) }
	texts := splitParts(content).texts()
	if whole := strings.Join(texts, ""); strings.TrimSpace(whole) != "" {
		words = append(words, digest(whole))
	}
	for i := 0; len(texts) > 1 && i < len(texts); i++ {
		words = append(words, digest(texts[i]))
	}
	return words
}

// note enters a message, and reports whether its id was there already.
func (h *history) note(rec *record, message rawjson.Fields) (known bool) {
	if rec.ID == "" {
		return false
	}
	key := short(rec.ID)
	e, known := h.Entries[key]
	if !known {
		h.Noted++
		e = &entry{Place: h.Noted, IsSetting: rec.Role == setting}
		if at := format.FirstTime(message.Get("timestamp")); !at.IsZero() {
			e.Time = at.UnixMicro()
		}
		h.Entries[key], rec.Entry = e, e.Place
	}
	e.Words, e.HasOpenCall = wordsOf(message.Get("content")), false
	if rec.Role == response {
		h.MidTurn = false
	}
	for _, call := range message.Get("toolCalls").Elements() {
		h.MidTurn, e.HasOpenCall = true, e.HasOpenCall || !isFinal(call.Get("status").Text())
	}
	return known
}

// rewind drops a message and all after it, and returns its time, or zero.
func (h *history) rewind(id string) time.Time {
	first := h.Entries[short(id)]
	if first == nil {
		return time.Time{}
	}
	maps.DeleteFunc(h.Entries, func(_ string, e *entry) bool { return e.Place >= first.Place })
	return first.time()
}

// replaceHistory reads a list of all the messages that are now in the context. Its version
// of a known message is not read, since that may have its outputs masked.
func (r *reader) replaceHistory(messages rawjson.Value, line int) {
	listed := map[string]bool{}
	for _, message := range messages.Elements() {
		key := short(message.Get("id").Display())
		listed[key] = true
		if known := r.Entries[key]; message.Kind() == rawjson.Object && (known == nil || known.HasOpenCall) {
			r.hold(message, line)
		}
	}
	r.rewrite(func(key string) bool { return !listed[key] })
}

func (r *reader) removeFromHistory(ids rawjson.Value) {
	removed := map[string]bool{}
	for _, id := range ids.Elements() {
		removed[short(id.Display())] = true
	}
	r.rewrite(func(key string) bool { return removed[key] })
}

// rewrite drops messages from the history, and settles the records that take their place.
func (r *reader) rewrite(isDropped func(key string) bool) {
	var dropped []*entry
	for key, e := range r.Entries {
		if isDropped(key) {
			dropped = append(dropped, e)
			delete(r.Entries, key)
		}
	}
	unsettled := r.unsettled()
	r.markCopies(unsettled, dropped)
	r.markSummary(unsettled, slices.Collect(maps.Values(r.Entries)))
	r.Unsettled = 0
}

func (r *reader) unsettled() []*record { return r.Waiting[len(r.Waiting)-r.Unsettled:] }

// settleBeforeResponse settles all but the prompt that is being answered, which is no copy.
func (r *reader) settleBeforeResponse() {
	end := len(r.Waiting)
	for end > len(r.Waiting)-r.Unsettled && r.Waiting[end-1].Role == change {
		end--
	}
	if end > len(r.Waiting)-r.Unsettled && r.Waiting[end-1].Role == prompt {
		end--
	}
	r.settle(end)
}

// settleAtEnd allows for a file that ends in the middle of a rewriting. Masking starts with
// the first message again, at a point where a person has no turn.
func (r *reader) settleAtEnd() {
	unsettled := r.unsettled()
	if r.MidTurn && len(unsettled) > 0 {
		first := slices.MinFunc(slices.AppendSeq([]*entry{{Place: r.Noted + 1}}, maps.Values(r.Entries)), byPlace)
		r.markCopies(unsettled[len(unsettled)-1:], []*entry{first})
	}
	r.settle(len(r.Waiting))
}

// settle decides on the waiting records before end, when no dropping of ids has followed
// them. They are a rewriting only if they hold what nothing else writes.
func (r *reader) settle(end int) {
	records := r.Waiting[len(r.Waiting)-r.Unsettled : end]
	r.Unsettled = 0
	if !slices.ContainsFunc(records, func(rec *record) bool { return rec.Role == setting || rec.Role == summary || rec.Role == restored }) {
		return
	}
	first := r.Noted + 1
	for _, rec := range records {
		first = min(first, cmp.Or(rec.Entry, first))
	}
	var earlier, later []*entry
	for _, e := range r.Entries {
		if e.Place < first {
			earlier = append(earlier, e)
		}
	}
	r.markCopies(records, earlier)
	for _, rec := range records {
		if rec.IsCopy {
			later = append(later, r.Entries[short(rec.ID)])
		}
	}
	r.markSummary(records, later)
}

func byPlace(a, b *entry) int { return cmp.Compare(a.Place, b.Place) }

// markCopies pairs records with originals from the end, since it is the end that is kept.
func (r *reader) markCopies(records []*record, originals []*entry) {
	slices.SortFunc(originals, byPlace)
	byWords := map[string][]*entry{}
	for _, e := range originals {
		for _, words := range e.Words {
			byWords[words] = append(byWords[words], e)
		}
	}
	for _, rec := range slices.Backward(records) {
		e := r.Entries[short(rec.ID)]
		if e == nil || rec.Entry == 0 || len(e.Words) == 0 {
			continue
		}
		words := e.Words[0]
		// Two messages in a row may have been joined into one.
		if parts := e.Words[1:]; byWords[words] == nil && len(parts) > 0 && !slices.ContainsFunc(parts, func(part string) bool { return byWords[part] == nil }) {
			words = parts[0]
		}
		same := byWords[words]
		if len(same) == 0 || same[len(same)-1].Place >= e.Place {
			continue
		}
		rec.IsCopy, e.Time, byWords[words] = true, same[len(same)-1].Time, same[:len(same)-1]
	}
}

// markSummary dates what a new summary kept, by the earliest message that is older than it.
func (r *reader) markSummary(records []*record, kept []*entry) {
	for i, rec := range records {
		if rec.Role == acknowledgement {
			// What is acknowledged is the summary, even if the model left out its tags.
			for _, before := range slices.Backward(records[:i]) {
				if before.Role == prompt {
					before.Role = summary
				}
				if before.Role != change {
					break
				}
			}
		}
	}
	for _, rec := range slices.Backward(records) {
		if rec.Role != summary || rec.IsCopy {
			continue
		}
		written := timeOf(rec)
		for _, e := range kept {
			at := e.time()
			if !e.IsSetting && !at.IsZero() && at.Before(written) && (rec.From.IsZero() || at.Before(rec.From)) {
				rec.From = at
			}
		}
		return
	}
}
