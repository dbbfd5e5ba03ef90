package telemetry

import (
	"bytes"
	"compress/gzip"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/iotest"
	"testing/synctest"
	"time"

	"google.golang.org/protobuf/encoding/protowire"

	"github.com/ansdb/ansdb"
	"github.com/ansdb/ansdb/internal/record/importer"
	"github.com/ansdb/ansdb/internal/storetest"
	"github.com/ansdb/ansdb/internal/storetest/importtest"
	"github.com/ansdb/ansdb/internal/text/rawjson"
)

const oneSpan = `{"traceId":"0102030405060708090a0b0c0d0e0f10","spanId":"0102030405060708","name":"execute_tool ls","startTimeUnixNano":"1790000000000000000"}`

func exportOf(spans ...string) string {
	return `{"resourceSpans":[{"scopeSpans":[{"spans":[` + strings.Join(spans, ",") + `]}]}]}`
}

func handlerOf(db *ansdb.DB, token string) *handler {
	return newHandler(importer.NewReceiver(db), token, func(string) {})
}

// send gives a handler a request of JSON. Each header is "Name: value".
func send(h http.Handler, line, body string, headers ...string) *httptest.ResponseRecorder {
	method, path, _ := strings.Cut(line, " ")
	r := httptest.NewRequest(method, "http://127.0.0.1:4318"+path, strings.NewReader(body)) //nolint:noctx // Nothing is sent.
	r.Header.Set("Content-Type", jsonType)
	for _, header := range headers {
		name, value, _ := strings.Cut(header, ": ")
		r.Header.Set(name, value)
		if name == "Host" {
			r.Host = value
		}
	}
	w := httptest.NewRecorder()
	h.ServeHTTP(w, r)
	return w
}

func zipped(t *testing.T, text string) string {
	var out bytes.Buffer
	w, err := gzip.NewWriterLevel(&out, gzip.BestSpeed)
	storetest.Check(t, err)
	_, err = w.Write([]byte(text))
	storetest.Check(t, err)
	storetest.Check(t, w.Close())
	return out.String()
}

const (
	postTraces = "POST /v1/traces"
	asProtobuf = "Content-Type: " + protobufType
	asGzip     = "Content-Encoding: gzip"
)

func TestRefusals(t *testing.T) {
	good, huge := exportOf(oneSpan), strings.Repeat(" ", maxBodyBytes+1)
	db := storetest.Open(t)
	for _, c := range []struct {
		name, token, line, body, header string
		status                          int
		wantHeader                      string
	}{
		{name: "cut JSON", body: good[:len(good)-1], status: 400},
		{name: "no JSON", status: 400},
		{name: "an array", body: "[" + good + "]", status: 400},
		{name: "a list that is none", body: `{"resourceSpans":[{"scopeSpans":"x"}]}`, status: 400},
		{name: "cut protobuf", body: "\x0a\x05\x12", header: asProtobuf, status: 400},
		{name: "the wrong wire type", body: "\x08\x01", header: asProtobuf, status: 400},
		{name: "no gzip", body: good, header: asGzip, status: 400},
		{name: "cut gzip", body: zipped(t, good)[:60], header: asGzip, status: 400},
		{name: "no token", token: "s3cret", body: good, status: 401, wantHeader: "Www-Authenticate"},
		{name: "the wrong token", token: "s3cret", body: good, header: "Authorization: Bearer s3cre", status: 401},
		{name: "the wrong scheme", token: "s3cret", body: good, header: "Authorization: Basic s3cret", status: 401},
		{name: "an origin", body: good, header: "Origin: http://localhost:4318", status: 403},
		{name: "a page's fetch", body: good, header: "Sec-Fetch-Site: same-origin", status: 403},
		{name: "a preflight", line: "OPTIONS /v1/traces", header: "Origin: null", status: 403},
		{name: "another's name", body: good, header: "Host: localhost.example:4318", status: 403},
		{name: "another path", line: "POST /", body: good, status: 404},
		{name: "another method", line: "GET /v1/logs", status: 405, wantHeader: "Allow"},
		{name: "too large", body: huge, status: 413},
		{name: "too large once decompressed", body: zipped(t, huge), header: asGzip, status: 413},
		{name: "too many records", body: exportOf(strings.Repeat("{},", 100_000) + "{}"), status: 413},
		{name: "too many values", body: exportOf(`{"events":[` + strings.Repeat("0,", maxValues) + `0]}`), status: 413},
		{name: "another type", body: good, header: "Content-Type: text/plain", status: 415},
		{name: "another compression", body: good, header: "Content-Encoding: br", status: 415},
	} {
		t.Run(c.name, func(t *testing.T) {
			if c.line == "" {
				c.line = postTraces
			}
			w := send(handlerOf(db, c.token), c.line, c.body, c.header)
			message := rawjson.Value(w.Body.Bytes()).Get("message").Text()
			if c.header == asProtobuf {
				message, _ = protowire.ConsumeString(bytes.TrimPrefix(w.Body.Bytes(), []byte{0x12}))
			}
			if w.Code != c.status || message == "" || c.wantHeader != "" && w.Header().Get(c.wantHeader) == "" {
				t.Errorf("got %d, %v and %q, want %d", w.Code, w.Header(), w.Body, c.status)
			}
			storetest.Want(t, db, "SELECT count(*) FROM events WHERE agent = 'otlp'", "0")
		})
	}
}

func TestWhatIsTaken(t *testing.T) {
	good := exportOf(oneSpan)
	for _, c := range []struct{ name, token, line, body, header, answer, calls string }{
		{"JSON", "", postTraces, good, "Content-Type: application/json; charset=utf-8", "{}", "1"},
		{"gzip", "", postTraces, zipped(t, good), asGzip, "{}", "1"},
		{"Node's fetch", "", postTraces, good, "Sec-Fetch-Mode: cors", "{}", "1"},
		{"localhost", "", postTraces, good, "Host: localhost:4318", "{}", "1"},
		{"IPv6", "", postTraces, good, "Host: [::1]:4318", "{}", "1"},
		{"a token", "s3cret", postTraces, good, "Authorization: Bearer s3cret", "{}", "1"},
		{"a bad byte", "", postTraces, strings.Replace(good, " ls", " l\xff", 1), "", "{}", "1"},
		{"nothing", "", postTraces, "{}", "", "{}", "0"},
		{"nothing in protobuf", "", "POST /v1/logs", "", asProtobuf, "", "0"},
		{"metrics", "", "POST /v1/metrics", `{"resourceMetrics":[{}]}`, "", "{}", "0"},
		{"metrics among spans", "", postTraces, `{"resourceMetrics":[{}],` + good[1:], "", "{}", "1"},
		{
			"a span that is none", "", postTraces, exportOf("7", oneSpan), "",
			`{"partialSuccess":{"rejectedSpans":"1","errorMessage":"it is a number, not a JSON object"}}`, "1",
		},
	} {
		t.Run(c.name, func(t *testing.T) {
			db := storetest.Open(t)
			w := send(handlerOf(db, c.token), c.line, c.body, c.header)
			if w.Code != http.StatusOK || w.Body.String() != c.answer {
				t.Errorf("got %d and %q, want %q", w.Code, w.Body, c.answer)
			}
			storetest.Want(t, db, "SELECT count(*) FROM tool_calls", c.calls)
		})
	}
}

func TestARecordThatTheLedgerRefusesIsReportedEachTime(t *testing.T) {
	db := storetest.Open(t)
	h := handlerOf(db, "")
	bad := fmt.Sprintf(`{"traceId":"t","spanId":%q,"startTimeUnixNano":"1790000000000000000"}`, strings.Repeat("a", 5000))
	for range 2 {
		w := send(h, postTraces, exportOf(bad, oneSpan))
		if rejected := rawjson.Value(w.Body.Bytes()).Get("partialSuccess").Get("rejectedSpans").Text(); rejected != "1" {
			t.Errorf("got %d and %q", w.Code, w.Body)
		}
	}
	storetest.Want(t, db, "SELECT count(*) FROM tool_calls", "1")
}

func TestAStoreThatCannotBeWrittenAsksForARetry(t *testing.T) {
	db, err := ansdb.Open(t.Context(), filepath.Join(t.TempDir(), "store"))
	storetest.Check(t, err)
	storetest.Check(t, db.Close())
	var warnings []string
	h := newHandler(importer.NewReceiver(db), "", func(message string) { warnings = append(warnings, message) })
	for range 2 {
		if w := send(h, postTraces, exportOf(oneSpan)); w.Code != http.StatusServiceUnavailable || w.Header().Get("Retry-After") == "" {
			t.Errorf("got %d, %v and %q", w.Code, w.Header(), w.Body)
		}
	}
	if len(warnings) != 1 {
		t.Errorf("the warnings are %q, want one", warnings)
	}
}

func TestABusyServerAsksForARetry(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		h := newHandler(nil, "", func(string) {})
		for range maxBodies {
			h.bodies <- struct{}{}
		}
		began := time.Now()
		w := send(h, "POST /v1/metrics", "{}")
		if w.Code != http.StatusServiceUnavailable || w.Header().Get("Retry-After") == "" || time.Since(began) != queueTimeout {
			t.Errorf("got %d and %v after %s", w.Code, w.Header(), time.Since(began))
		}
		time.AfterFunc(queueTimeout/2, func() { <-h.bodies })
		w = send(h, "POST /v1/metrics", "{}")
		if w.Code != http.StatusOK || len(h.bodies) != maxBodies-1 {
			t.Errorf("once there was room it got %d, and left %d requests in memory", w.Code, len(h.bodies))
		}
	})
}

func TestABodyThatTimesOutAsksForARetry(t *testing.T) {
	for _, encoding := range []string{"identity", "gzip"} {
		r := httptest.NewRequestWithContext(t.Context(), http.MethodPost, "http://127.0.0.1:4318/v1/traces", iotest.ErrReader(os.ErrDeadlineExceeded))
		r.Header.Set("Content-Type", jsonType)
		r.Header.Set("Content-Encoding", encoding)
		w, h := httptest.NewRecorder(), newHandler(nil, "", func(string) {})
		h.ServeHTTP(w, r)
		if w.Code != http.StatusServiceUnavailable || w.Header().Get("Retry-After") == "" || len(h.bodies) != 0 {
			t.Errorf("with %s it got %d and %v, and left %d requests in memory", encoding, w.Code, w.Header(), len(h.bodies))
		}
	}
}

// Nothing listens here.
func TestEndpoints(t *testing.T) {
	dir := t.TempDir()
	token, blank := importtest.Write(t, dir, "token", "s3cret\n"), importtest.Write(t, dir, "blank", "\n")
	for _, c := range []struct{ address, tokenFile, problem string }{
		{"127.0.0.1:4318", "", ""},
		{"localhost:4318", "", ""},
		{"[::1]:4318", token, ""},
		{":4318", "", "--token-file"},
		{"0.0.0.0:4318", "", "--token-file"},
		{"[::]:4318", "", "--token-file"},
		{"192.0.2.1:4318", "", "--token-file"},
		{"host.example:4318", "", "not an IP address"},
		{"4318", "", "not an IP address"},
		{"127.0.0.1:4318", blank, "must hold a token"},
		{"127.0.0.1:4318", filepath.Join(dir, "absent"), "absent"},
	} {
		endpoint, err := NewEndpoint(c.address, c.tokenFile)
		if (err == nil) != (c.problem == "") || !strings.Contains(fmt.Sprint(err), c.problem) {
			t.Errorf("%s with %q gave %v, want %q", c.address, c.tokenFile, err, c.problem)
		}
		if c.tokenFile == token && endpoint.token != "s3cret" {
			t.Errorf("the token is %q", endpoint.token)
		}
	}
}
