package claudecode

import (
	"cmp"
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"slices"

	"github.com/ansdb/ansdb/internal/text/rawjson"
)

// minRepeat is the length in bytes of the shortest value that is stored only once.
const minRepeat = 256

// repeating lists the records, subtypes and attachments that carry the system prompt or the
// definitions of tools. Claude Code writes them again on each resume and compaction.
var repeating = []string{
	"api-request-shape", "init", "prompt_snapshot", "skill_listing",
	"deferred_tools_delta", "deferred_tools_record", "agent_listing_delta", "mcp_instructions_delta",
}

// withoutRepeats returns a record in which each long value that its session has stored before
// is {"repeats":DIGEST}, with the start of the SHA-256 of that value's JSON.
func (r *reader) withoutRepeats(rec *record) rawjson.Value {
	if !slices.Contains(repeating, cmp.Or(rec.attachment.Get("type").Text(), rec.subtype, rec.kind)) {
		return rec.raw
	}
	session := sha256.Sum256([]byte(r.Session))
	return r.shortenParts(rec.raw, binary.BigEndian.Uint64(session[:]), 0)
}

func (r *reader) shorten(v rawjson.Value, session uint64, depth int) rawjson.Value {
	// That reaches a tool's description and schema.
	const deepest = 5
	if len(v) < minRepeat || depth > deepest {
		return v
	}
	sum := sha256.Sum256(v)
	key := binary.BigEndian.Uint64(sum[:]) ^ session
	if r.Stored[key] {
		return rawjson.Builder{}.Text("repeats", hex.EncodeToString(sum[:8])).Done()
	}
	r.Stored[key] = true
	return r.shortenParts(v, session, depth)
}

func (r *reader) shortenParts(v rawjson.Value, session uint64, depth int) rawjson.Value {
	if v.Kind() == rawjson.Object {
		var object rawjson.Builder
		for key, member := range v.Members() {
			object = object.Raw(string(key), r.shorten(member, session, depth+1))
		}
		return object.Done()
	}
	var items []rawjson.Value
	for _, item := range v.Elements() {
		items = append(items, r.shorten(item, session, depth+1))
	}
	return given(rawjson.NewArray(items), v)
}
