package importer

import (
	"strings"
	"testing"

	"github.com/ansdb/ansdb/internal/storetest"
	"github.com/ansdb/ansdb/internal/storetest/planted"
	"github.com/ansdb/ansdb/internal/text/rawjson"
)

func TestTelemetryIsRedacted(t *testing.T) {
	token := planted.Token(1)
	db := storetest.With(t, `{"kind":"config","body":{"key":"ans.redact","value":true}}`)
	request := `{"resourceSpans":[{"scopeSpans":[{"spans":[{"traceId":"0af7651916cd43dd8448eb211c80319c","spanId":"b7ad6b7169203331","name":"execute_tool sh",` +
		`"startTimeUnixNano":"1740830400000000000","endTimeUnixNano":"1740830401000000000","attributes":[` +
		`{"key":"gen_ai.operation.name","value":{"stringValue":"execute_tool"}},{"key":"gen_ai.tool.call.result","value":{"stringValue":"got ` + token + `"}},` +
		`{"key":"app.api_key","value":{"stringValue":"` + planted.Token(2)[4:] + `"}}]}]}]}]}`
	var exports [2]strings.Builder
	for i := range exports {
		_, err := NewReceiver(db).Receive(t.Context(), rawjson.Value(request))
		storetest.Check(t, err)
		_, err = db.Export(t.Context(), &exports[i])
		storetest.Check(t, err)
	}
	got := exports[1].String()
	if got != exports[0].String() || !strings.Contains(got, "got [REDACTED:github-token]") || strings.Contains(got, token) || strings.Contains(got, planted.Token(2)[4:]) {
		t.Errorf("after the request was sent twice, the export is:\n%s", got)
	}
}
