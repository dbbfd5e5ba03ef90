package claudecode

import (
	"github.com/ansdb/ansdb/internal/text/rawjson"
)

// toolResponse is a tool's own account of a call, beside the text that the model was given.
type toolResponse struct {
	// details has what that text doesn't repeat: numbers, flags that are set, and a few names.
	details rawjson.Value

	kind, read, original, stdout, stderr, savedPath rawjson.Value
	userModified                                    bool
}

// parseResponse goes through a response once, since it may hold a whole file.
func parseResponse(raw rawjson.Value) (t toolResponse) {
	var kept rawjson.Builder
	for key, v := range raw.Members() {
		keep := v.True() || v.Kind() == rawjson.Number
		switch string(key) {
		case "backgroundTaskId", "status", "agentId", "returnCodeInterpretation":
			keep = true
		case "type":
			t.kind = v
		case "file":
			t.read = v
		case "originalFile", "originalFileContents":
			t.original = v
		case "userModified":
			t.userModified = v.True()
		case "stdout":
			t.stdout = v
		case "stderr":
			t.stderr = v
		case "persistedOutputPath":
			t.savedPath = v
		}
		if keep {
			kept = kept.Raw(string(key), v)
		}
	}
	if kept != nil {
		t.details = kept.Done()
	}
	return t
}

func keptDetails(response rawjson.Value) rawjson.Value { return parseResponse(response).details }
