package telemetry

import (
	"net/http"
	"strconv"
	"strings"

	"google.golang.org/protobuf/encoding/protowire"

	"github.com/ansdb/ansdb/internal/record/importer"
	"github.com/ansdb/ansdb/internal/text/rawjson"
)

// retryAfter is in seconds. An exporter gives up if it is beyond its time-out, which is usually 10.
const retryAfter = "1"

// refusal is why a request was not recorded.
type refusal struct {
	status  int
	message string
}

// writeRefusal answers with a google.rpc.Status. OTLP has no use for its code.
func writeRefusal(w http.ResponseWriter, r *http.Request, refused *refusal) {
	switch refused.status {
	case http.StatusUnauthorized:
		w.Header().Set("WWW-Authenticate", "Bearer")
	case http.StatusMethodNotAllowed:
		w.Header().Set("Allow", http.MethodPost)
	case http.StatusServiceUnavailable:
		w.Header().Set("Retry-After", retryAfter)
	}
	write(w, r, refused.status, rawjson.Builder{}.Text("message", refused.message).Done(), appendMessageField(nil, refused.message))
}

// writeReceipt answers with an export response, which is empty unless something was wrong.
func writeReceipt(w http.ResponseWriter, r *http.Request, receipt importer.Receipt) {
	if receipt == (importer.Receipt{}) {
		write(w, r, http.StatusOK, []byte("{}"), nil)
		return
	}
	asJSON := rawjson.Builder{}.Text(signals[r.URL.Path].rejected, strconv.Itoa(receipt.Rejected)).Text("errorMessage", receipt.Problem)
	const partialSuccessField, rejectedField = 1, 1
	partial := protowire.AppendVarint(protowire.AppendTag(nil, rejectedField, protowire.VarintType), uint64(receipt.Rejected))
	partial = appendMessageField(partial, receipt.Problem)
	write(w, r, http.StatusOK, rawjson.Builder{}.Raw("partialSuccess", asJSON.Done()).Done(),
		protowire.AppendBytes(protowire.AppendTag(nil, partialSuccessField, protowire.BytesType), partial))
}

// appendMessageField appends the text of a status or of a partial success, which is field 2 of both.
func appendMessageField(out []byte, text string) []byte {
	return protowire.AppendString(protowire.AppendTag(out, 2, protowire.BytesType), strings.ToValidUTF8(text, "?"))
}

// write answers in the request's own encoding, or else in JSON.
func write(w http.ResponseWriter, r *http.Request, status int, asJSON, asProtobuf []byte) {
	contentType, body := jsonType, asJSON
	if mediaType(r) == protobufType {
		contentType, body = protobufType, asProtobuf
	}
	w.Header().Set("Content-Type", contentType)
	w.WriteHeader(status)
	_, _ = w.Write(body) // An exporter that has gone will send again.
}
