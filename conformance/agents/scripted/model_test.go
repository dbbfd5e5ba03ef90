package scripted_test

import (
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/ansdb/ansdb/conformance/agents/scripted"
)

// The real agents test the shape of each reply. This tests what they never should do.
func TestOnlyARequestForAReplyTakesATurn(t *testing.T) {
	var model scripted.Model
	model.Add(scripted.Turn{Text: "First."}, scripted.Turn{Text: "Second."}, scripted.Turn{Text: "Third."})
	const valid = `{"model": "m"}`
	for _, c := range []struct {
		path, body   string
		status, left int
		reply        string
	}{
		{"/v1/messages/count_tokens", valid, http.StatusNotFound, 3, "not found"},
		{"/v1/messages", "{", http.StatusBadRequest, 3, "JSON"},
		{"/v1/messages?beta=true", valid, http.StatusOK, 2, "First."},
		{"/v1/responses", valid, http.StatusOK, 1, "Second."},
		{"/v1beta/models/m:streamGenerateContent?alt=sse", valid, http.StatusOK, 0, "Third."},
		{"/v1/responses", valid, http.StatusBadRequest, 0, "the script has no turn 4"},
	} {
		got := httptest.NewRecorder()
		model.ServeHTTP(got, httptest.NewRequest(http.MethodPost, c.path, strings.NewReader(c.body)))
		if got.Code != c.status || model.Left() != c.left || !strings.Contains(got.Body.String(), c.reply) {
			t.Errorf("%s gave %d %q and left %d turns, want %d with %q and %d", c.path, got.Code, got.Body, model.Left(), c.status, c.reply, c.left)
		}
	}
	for _, exchange := range model.Exchanges() {
		if exchange.Request != valid {
			t.Errorf("it recorded the request %q, want %q", exchange.Request, valid)
		}
	}
}
