package telemetry

import (
	"encoding/base64"
	"encoding/hex"
	"math"
	"regexp"
	"strings"
	"testing"

	common "go.opentelemetry.io/proto/otlp/common/v1"
	logs "go.opentelemetry.io/proto/otlp/logs/v1"
	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/ansdb/ansdb/internal/storetest"
	"github.com/ansdb/ansdb/internal/text/rawjson"
)

var hexIDs = regexp.MustCompile(`("(?:traceId|spanId|parentSpanId)": ?")([0-9a-fA-F]*)"`)

// messageOf reads OTLP's JSON with protobuf's own library, which wants ids in base64.
func messageOf(t testing.TB, s *signal, export string) proto.Message {
	export = hexIDs.ReplaceAllStringFunc(export, func(member string) string {
		parts := hexIDs.FindStringSubmatch(member)
		id, err := hex.DecodeString(parts[2])
		storetest.Check(t, err)
		return parts[1] + base64.StdEncoding.EncodeToString(id) + `"`
	})
	message := s.schema.ProtoReflect().Type().New().Interface()
	storetest.Check(t, protojson.UnmarshalOptions{DiscardUnknown: true}.Unmarshal([]byte(export), message))
	return message
}

func encode(t testing.TB, message proto.Message) []byte {
	body, err := proto.Marshal(message)
	storetest.Check(t, err)
	return body
}

func logOf(values ...*common.AnyValue) *logs.LogsData {
	record := &logs.LogRecord{
		TimeUnixNano: math.MaxUint64, Flags: 1, SeverityNumber: 9, DroppedAttributesCount: math.MaxUint32, TraceId: []byte("0123456789abcdef"),
		Body: &common.AnyValue{Value: &common.AnyValue_ArrayValue{ArrayValue: &common.ArrayValue{Values: values}}},
	}
	return &logs.LogsData{ResourceLogs: []*logs.ResourceLogs{{ScopeLogs: []*logs.ScopeLogs{{LogRecords: []*logs.LogRecord{record, {}}}}}}}
}

func everyValue() *logs.LogsData {
	return logOf(
		&common.AnyValue{},
		&common.AnyValue{Value: &common.AnyValue_StringValue{StringValue: "\"é\x00\n"}},
		&common.AnyValue{Value: &common.AnyValue_BoolValue{}},
		&common.AnyValue{Value: &common.AnyValue_IntValue{IntValue: math.MinInt64}},
		&common.AnyValue{Value: &common.AnyValue_DoubleValue{DoubleValue: 1.5e-9}},
		&common.AnyValue{Value: &common.AnyValue_DoubleValue{DoubleValue: math.NaN()}},
		&common.AnyValue{Value: &common.AnyValue_DoubleValue{DoubleValue: math.Inf(-1)}},
		&common.AnyValue{Value: &common.AnyValue_BytesValue{BytesValue: []byte{0xff, 0}}},
	)
}

func TestProtobufReadsAsTheLibraryReadsIt(t *testing.T) {
	s, want := signals["/v1/logs"], everyValue()
	// Joined messages merge, and field 15 is unknown.
	body := append(append(encode(t, want), 15<<3, 1), encode(t, want)...)
	proto.Merge(want, everyValue())
	export, err := s.decode(body, protobufType)
	storetest.Check(t, err)
	if !proto.Equal(messageOf(t, s, string(export)), want) {
		t.Errorf("got %s", export)
	}
}

func TestAStringThatWasCutInsideACharacterIsKept(t *testing.T) {
	body := encode(t, logOf(&common.AnyValue{Value: &common.AnyValue_StringValue{StringValue: "cut X"}}))
	export, err := signals["/v1/logs"].decode([]byte(strings.Replace(string(body), "cut X", "cut \xc3", 1)), protobufType)
	if err != nil || !rawjson.Holds(export, "cut \uFFFD") {
		t.Errorf("got %s and %v", export, err)
	}
}

func TestNestingIsBounded(t *testing.T) {
	value := &common.AnyValue{}
	for range maxDepth {
		value = &common.AnyValue{Value: &common.AnyValue_ArrayValue{ArrayValue: &common.ArrayValue{Values: []*common.AnyValue{value}}}}
	}
	if _, err := signals["/v1/logs"].decode(encode(t, logOf(value)), protobufType); err == nil {
		t.Error("it was read")
	}
}

// A new version of the schema may bring a kind of field that appendValue lacks.
func TestEveryFieldOfTheSchemaCanBeRead(t *testing.T) {
	seen := map[protoreflect.FullName]bool{}
	var check func(protoreflect.MessageDescriptor)
	check = func(schema protoreflect.MessageDescriptor) {
		if schema == nil || seen[schema.FullName()] {
			return
		}
		seen[schema.FullName()] = true
		for i := range schema.Fields().Len() {
			field := schema.Fields().Get(i)
			if _, isKnown := wireTypes[field.Kind()]; !isKnown || field.IsPacked() || field.IsMap() {
				t.Errorf("%s can't be read", field.FullName())
			}
			check(field.Message())
		}
	}
	check(signals["/v1/traces"].schema.ProtoReflect().Descriptor())
	check(signals["/v1/logs"].schema.ProtoReflect().Descriptor())
}

func FuzzProtobufBecomesJSON(f *testing.F) {
	f.Add(encode(f, everyValue()))
	f.Fuzz(func(t *testing.T, body []byte) {
		text, err := appendMessage(nil, body, signals["/v1/logs"].schema.ProtoReflect().Descriptor(), 0)
		if err != nil {
			return
		}
		if _, err := rawjson.Clean(text, rawjson.MaxDepth); err != nil {
			t.Errorf("%s: %v", text, err)
		}
	})
}
