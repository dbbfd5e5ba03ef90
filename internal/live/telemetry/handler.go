package telemetry

import (
	"context"
	"crypto/sha256"
	"crypto/subtle"
	"errors"
	"fmt"
	"net/http"
	"net/netip"
	"net/url"
	"strings"
	"sync"
	"time"

	logs "go.opentelemetry.io/proto/otlp/logs/v1"
	traces "go.opentelemetry.io/proto/otlp/trace/v1"
	"google.golang.org/protobuf/proto"

	"github.com/ansdb/ansdb/internal/record/importer"
	"github.com/ansdb/ansdb/internal/record/importer/otlp"
)

const (
	// maxBodies is how many requests are in memory at once. Another waits for queueTimeout.
	maxBodies    = 4
	queueTimeout = 5 * time.Second
	storeTimeout = time.Minute
	// warnEvery keeps an exporter that retries from flooding the terminal.
	warnEvery = 10 * time.Second
)

// signal is a kind of telemetry that is recorded.
type signal struct {
	// schema has the fields of the export request, whose own type would link gRPC.
	schema proto.Message
	// lists names the lists that the records are in, from the outside in.
	lists [3]string
	// rejected is the key under which an answer counts the records that were not kept.
	rejected string
}

// signals is by path. Metrics are taken and dropped, since an SDK logs each refusal.
var signals = map[string]*signal{
	"/v1/traces":  {(*traces.TracesData)(nil), [3]string{"resourceSpans", "scopeSpans", "spans"}, "rejectedSpans"},
	"/v1/logs":    {(*logs.LogsData)(nil), [3]string{"resourceLogs", "scopeLogs", "logRecords"}, "rejectedLogRecords"},
	"/v1/metrics": nil,
}

type handler struct {
	token string
	// bodies has an element for each request in memory.
	bodies chan struct{}

	receiving sync.Mutex
	receiver  *importer.Receiver

	warning  sync.Mutex
	warn     func(string)
	warnedAt time.Time
}

func newHandler(receiver *importer.Receiver, token string, warn func(string)) *handler {
	return &handler{token: token, bodies: make(chan struct{}, maxBodies), receiver: receiver, warn: warn}
}

func (h *handler) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if refused := h.admit(r); refused != nil {
		h.refuse(w, r, refused)
		return
	}
	receipt, refused := h.record(r)
	if refused != nil {
		h.refuse(w, r, refused)
		return
	}
	if receipt.Rejected > 0 {
		h.warnRarely(fmt.Sprintf("%d records of telemetry were rejected: %s", receipt.Rejected, receipt.Problem))
	}
	writeReceipt(w, r, receipt)
}

// admit checks all but a request's body.
func (h *handler) admit(r *http.Request) *refusal {
	_, isKnown := signals[r.URL.Path]
	switch {
	// Sec-Fetch-Mode is no sign of a page, since Node's fetch sends it too.
	case r.Header["Origin"] != nil || r.Header["Sec-Fetch-Site"] != nil || r.Header["Sec-Fetch-Dest"] != nil:
		return &refusal{http.StatusForbidden, "requests from a browser's page are not taken"}
	// A page's own name can be made to resolve to loopback. A token keeps it out by itself.
	case h.token == "" && !isLoopback(r.Host):
		return &refusal{http.StatusForbidden, "the Host must be localhost or a loopback address"}
	case h.token != "" && !hasToken(r, h.token):
		return &refusal{http.StatusUnauthorized, "the header Authorization must be Bearer and the server's token"}
	case !isKnown:
		return &refusal{http.StatusNotFound, "the paths are /v1/traces, /v1/logs and /v1/metrics"}
	case r.Method != http.MethodPost:
		return &refusal{http.StatusMethodNotAllowed, "the method must be POST"}
	case mediaType(r) != jsonType && mediaType(r) != protobufType:
		return &refusal{http.StatusUnsupportedMediaType, "the Content-Type must be " + protobufType + " or " + jsonType}
	}
	return nil
}

func isLoopback(host string) bool {
	name := (&url.URL{Host: host}).Hostname()
	address, err := netip.ParseAddr(name)
	return err == nil && address.IsLoopback() || strings.EqualFold(name, "localhost")
}

func hasToken(r *http.Request, token string) bool {
	scheme, given, _ := strings.Cut(r.Header.Get("Authorization"), " ")
	got, want := sha256.Sum256([]byte(given)), sha256.Sum256([]byte(token))
	return strings.EqualFold(scheme, "Bearer") && subtle.ConstantTimeCompare(got[:], want[:]) == 1
}

// record returns once the request's events are synced.
func (h *handler) record(r *http.Request) (importer.Receipt, *refusal) {
	select {
	case h.bodies <- struct{}{}:
		defer func() { <-h.bodies }()
	case <-time.After(queueTimeout):
		return importer.Receipt{}, &refusal{http.StatusServiceUnavailable, "the server is busy"}
	}
	body, refused := readBody(r)
	sig := signals[r.URL.Path]
	if refused != nil || sig == nil {
		return importer.Receipt{}, refused
	}
	export, err := sig.decode(body, mediaType(r))
	if err != nil {
		return importer.Receipt{}, unreadable(err)
	}

	// The work goes on if the exporter stops waiting, so that its retry is quick.
	ctx, cancel := context.WithTimeout(context.WithoutCancel(r.Context()), storeTimeout)
	defer cancel()
	h.receiving.Lock()
	defer h.receiving.Unlock()
	receipt, err := h.receiver.Receive(ctx, export)
	switch {
	case errors.Is(err, otlp.ErrTooManyRecords):
		return receipt, &refusal{http.StatusRequestEntityTooLarge, err.Error()}
	case err != nil:
		return receipt, &refusal{http.StatusServiceUnavailable, "the store could not be written: " + err.Error()}
	}
	return receipt, nil
}

// refuse also warns, since most exporters say nothing of a refusal unless they are asked to.
func (h *handler) refuse(w http.ResponseWriter, r *http.Request, refused *refusal) {
	h.warnRarely(fmt.Sprintf("telemetry for %.60q was refused with %d: %s", r.URL.Path, refused.status, refused.message))
	writeRefusal(w, r, refused)
}

func (h *handler) warnRarely(message string) {
	h.warning.Lock()
	defer h.warning.Unlock()
	if time.Since(h.warnedAt) >= warnEvery {
		h.warnedAt = time.Now()
		h.warn(message)
	}
}
