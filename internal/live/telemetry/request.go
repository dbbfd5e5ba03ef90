package telemetry

import (
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"mime"
	"net/http"
	"os"
	"strings"
	"unicode/utf8"

	"github.com/ansdb/ansdb/internal/text/rawjson"
)

const (
	jsonType     = "application/json"
	protobufType = "application/x-protobuf"

	// maxBodyBytes bounds a body as it is sent, and again once it is decompressed.
	maxBodyBytes = 64 << 20
	// maxValues bounds a request's parts, each of which takes more memory parsed than as text.
	maxValues = 4_000_000
)

var errTooLarge = fmt.Errorf("a request may have at most %d MiB and %d values: send smaller batches", maxBodyBytes>>20, maxValues)

func mediaType(r *http.Request) string {
	name, _, _ := mime.ParseMediaType(r.Header.Get("Content-Type"))
	return name
}

// readBody returns the body, decompressed.
func readBody(r *http.Request) ([]byte, *refusal) {
	if r.ContentLength > maxBodyBytes {
		return nil, unreadable(errTooLarge)
	}
	body := http.MaxBytesReader(nil, r.Body, maxBodyBytes)
	switch strings.ToLower(r.Header.Get("Content-Encoding")) {
	case "", "identity":
	case "gzip":
		unzipped, err := gzip.NewReader(body)
		if err != nil {
			return nil, unreadable(err)
		}
		body = http.MaxBytesReader(nil, unzipped, maxBodyBytes)
	default:
		return nil, &refusal{http.StatusUnsupportedMediaType, "the Content-Encoding must be gzip, or none"}
	}
	text, err := io.ReadAll(body)
	if err != nil {
		return nil, unreadable(err)
	}
	return text, nil
}

// unreadable is the refusal of a body that could not be read or decoded.
func unreadable(err error) *refusal {
	_, isOverLimit := errors.AsType[*http.MaxBytesError](err)
	switch {
	case isOverLimit || errors.Is(err, errTooLarge):
		return &refusal{http.StatusRequestEntityTooLarge, errTooLarge.Error()}
	case errors.Is(err, os.ErrDeadlineExceeded):
		// An exporter would not retry after a 408.
		return &refusal{http.StatusServiceUnavailable, "the body took too long to arrive"}
	}
	return &refusal{http.StatusBadRequest, "the body is no export request: " + err.Error()}
}

// decode returns a request as JSON without white space.
func (s *signal) decode(body []byte, mediaType string) (export rawjson.Value, err error) {
	if mediaType == protobufType {
		body, err = appendMessage(nil, body, s.schema.ProtoReflect().Descriptor(), 0)
		if err != nil {
			return nil, err
		}
	}
	if countValues(body) > maxValues {
		return nil, errTooLarge
	}
	// One bad byte is no reason to lose a batch.
	if !utf8.Valid(body) {
		body = bytes.ToValidUTF8(body, []byte("\uFFFD"))
	}
	export, err = rawjson.Clean(body, rawjson.MaxDepth)
	if err != nil {
		return nil, err
	}
	return export, checkLists(export, s.lists[:])
}

// countValues returns about how many values some JSON has, by the commas and brackets outside its strings.
func countValues(text []byte) (n int) {
	inString := false
	for i := 0; i < len(text); i++ {
		switch c := text[i]; {
		case c == '\\':
			i++
		case c == '"':
			inString = !inString
		case !inString && (c == ',' || c == '[' || c == '{'):
			n++
		}
	}
	return n
}

// checkLists refuses a shape in which the reader would find no records and no fault.
func checkLists(object rawjson.Value, names []string) error {
	if object.Kind() != rawjson.Object {
		return fmt.Errorf("%s must be in an object", names[0])
	}
	list := object.Get(names[0])
	if list.Given() && list.Kind() != rawjson.Array {
		return fmt.Errorf("%s must be an array", names[0])
	}
	if len(names) == 1 {
		return nil
	}
	for _, element := range list.Elements() {
		if err := checkLists(element, names[1:]); err != nil {
			return err
		}
	}
	return nil
}
