package claudecode

import (
	"bytes"
	"cmp"

	"github.com/ansdb/ansdb/internal/text/rawjson"
)

// record is one line of a transcript, or of headless output. The two spell some keys differently.
type record struct {
	raw  rawjson.Value
	line int

	kind, subtype, uuid, parentUUID, sessionID, agentID string
	// parentCall is the call that started the subagent whose line of headless output this is.
	parentCall string

	message, content, attachment, compactMetadata rawjson.Value
	cwd, gitBranch, version, timestamp            rawjson.Value
	entrypoint, requestID, cost                   rawjson.Value
	// origin and promptSource say who wrote a user line.
	origin, promptSource rawjson.Value
	// These go with a line's tool results.
	toolUseResult, resultMeta, denialKind, permission rawjson.Value

	// injected says that the harness wrote the line, whatever its role.
	injected, summary, sidechain bool
	// linked says that the line is one of a transcript's conversation, and headless that it is one of headless output's.
	linked, headless bool
}

func parseRecord(raw rawjson.Value, line int) record {
	r := record{raw: raw, line: line}
	for key, v := range raw.Members() {
		switch string(key) {
		case "type":
			r.kind = v.Text()
		case "subtype":
			r.subtype = v.Text()
		case "uuid":
			r.uuid = v.Text()
		case "parentUuid":
			r.parentUUID, r.linked = v.Text(), true
		case "isSidechain":
			r.sidechain, r.linked = v.True(), true
		case "parent_tool_use_id":
			r.parentCall, r.headless = v.Text(), true
		case "sessionId":
			r.sessionID = v.Text()
		case "session_id":
			r.sessionID, r.headless = cmp.Or(r.sessionID, v.Text()), true
		case "agentId", "agent_id":
			r.agentID = v.Text()
		case "message":
			r.message = v
		case "content":
			r.content = v
		case "attachment":
			r.attachment = v
		case "compactMetadata", "compact_metadata":
			r.compactMetadata = v
		case "cwd":
			r.cwd = v
		case "gitBranch":
			r.gitBranch = v
		case "version", "claude_code_version":
			r.version = v
		case "timestamp":
			r.timestamp = v
		case "entrypoint":
			r.entrypoint = v
		case "requestId", "request_id":
			r.requestID = v
		case "costUSD":
			r.cost = v
		case "origin":
			r.origin = v
		case "promptSource":
			r.promptSource = v
		case "toolUseResult", "tool_use_result":
			r.toolUseResult = v
		case "tool_result_meta":
			r.resultMeta = v
		case "toolDenialKind":
			r.denialKind = v
		case "permissionDecision":
			r.permission = v
		case "isCompactSummary":
			r.summary = v.True()
		case "isMeta", "isSynthetic", "isVisibleInTranscriptOnly", "isApiErrorMessage":
			r.injected = r.injected || v.True()
		}
	}
	r.headless = r.headless && !r.linked
	return r
}

// clone returns a record that outlives the visit of its line.
func (r *record) clone() record { return parseRecord(bytes.Clone(r.raw), r.line) }

func (r *record) isTurn() bool { return r.kind == "user" || r.kind == "assistant" }

// isRunResult reports whether the record is the one that ends a headless run's turn.
func (r *record) isRunResult() bool {
	return r.kind == "result" && r.headless && r.raw.First("uuid", "num_turns", "total_cost_usd") != nil
}

// showsSession reports whether the record is proof that a session took place.
func (r *record) showsSession() bool {
	return r.isTurn() || r.isRunResult() || r.subtype == "compact_boundary" || r.subtype == "init" ||
		r.agentID == modelCalls || r.attachment.Get("type").Text() == "queued_command"
}

type message struct {
	id, model string
	usage     rawjson.Value
	blocks    []block
}

// block is one part of a message's content.
type block struct {
	raw                           rawjson.Value
	kind, id, name                string
	text, input, content, isError rawjson.Value
}

func parseMessage(raw rawjson.Value) (m message) {
	for key, v := range raw.Members() {
		switch string(key) {
		case "id":
			m.id = v.Text()
		case "model":
			m.model = v.Text()
		case "usage":
			m.usage = v
		case "content":
			m.blocks = parseBlocks(v)
		}
	}
	return m
}

func parseBlocks(content rawjson.Value) (blocks []block) {
	if content.Kind() == rawjson.String {
		return []block{parseBlock(content)}
	}
	for _, raw := range content.Elements() {
		blocks = append(blocks, parseBlock(raw))
	}
	return blocks
}

func parseBlock(raw rawjson.Value) block {
	b := block{raw: raw}
	if raw.Kind() == rawjson.String {
		b.kind, b.text = "text", raw
	}
	for key, v := range raw.Members() {
		switch string(key) {
		case "type":
			b.kind = v.Text()
		case "id":
			b.id = cmp.Or(b.id, v.Display())
		case "tool_use_id":
			b.id = cmp.Or(v.Display(), b.id)
		case "name":
			b.name = v.Text()
		case "text", "thinking":
			b.text = v
		case "input":
			b.input = v
		case "content":
			b.content = v
		case "is_error":
			b.isError = v
		}
	}
	return b
}

func (b *block) is(kind string) bool { return b.kind == kind && b.text.Kind() == rawjson.String }

// given returns v, unless it is absent or null.
func given(v, otherwise rawjson.Value) rawjson.Value {
	if v.Given() {
		return v
	}
	return otherwise
}
