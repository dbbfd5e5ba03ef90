package telemetry

import (
	"encoding/base64"
	"encoding/hex"
	"fmt"
	"math"
	"strconv"

	"google.golang.org/protobuf/encoding/protowire"
	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/ansdb/ansdb/internal/text/rawjson"
)

// This file turns protobuf into OTLP's JSON, by the official schema. proto.Unmarshal and
// protojson won't do: the first makes hundreds of bytes of each two in a list of empty spans,
// and refuses a whole batch for one string that was cut inside a character. The second writes
// ids in base64.

const (
	// maxJSONBytes bounds the JSON that a body becomes.
	maxJSONBytes = 2 * maxBodyBytes
	// maxDepth bounds the nesting of messages.
	maxDepth = 200
)

// wireTypes has the kinds of field that OTLP's traces and logs use. None of their lists is packed.
var wireTypes = map[protoreflect.Kind]protowire.Type{
	protoreflect.MessageKind: protowire.BytesType, protoreflect.StringKind: protowire.BytesType, protoreflect.BytesKind: protowire.BytesType,
	protoreflect.BoolKind: protowire.VarintType, protoreflect.EnumKind: protowire.VarintType,
	protoreflect.Int32Kind: protowire.VarintType, protoreflect.Uint32Kind: protowire.VarintType, protoreflect.Int64Kind: protowire.VarintType,
	protoreflect.Fixed32Kind: protowire.Fixed32Type, protoreflect.Fixed64Kind: protowire.Fixed64Type, protoreflect.DoubleKind: protowire.Fixed64Type,
}

// appendMessage appends a message as an object. It skips unknown fields, as protobuf requires.
func appendMessage(out, message []byte, schema protoreflect.MessageDescriptor, depth int) ([]byte, error) {
	if depth > maxDepth {
		return nil, fmt.Errorf("it is nested more than %d deep", maxDepth)
	}
	out = append(out, '{')
	opened := len(out)
	// A list's elements may lie anywhere in the message, so each field has a pass of its own.
	for i := range schema.Fields().Len() {
		field, count := schema.Fields().Get(i), 0
		valueStart := 0
		err := eachValue(message, field, func(value []byte) (err error) {
			switch {
			case count == 0:
				if len(out) > opened {
					out = append(out, ',')
				}
				out = append(rawjson.AppendString(out, field.JSONName()), ':')
				valueStart = len(out)
				if field.IsList() {
					out = append(out, '[')
				}
			case field.IsList():
				out = append(out, ',')
			default:
				out = out[:valueStart] // The last value counts.
			}
			count++
			out, err = appendValue(out, value, field, depth)
			if len(out) > maxJSONBytes {
				return errTooLarge
			}
			return err
		})
		if err != nil {
			return nil, err
		}
		if count > 0 && field.IsList() {
			out = append(out, ']')
		}
	}
	return append(out, '}'), nil
}

// eachValue visits the encoded values that a message has for one field.
func eachValue(message []byte, field protoreflect.FieldDescriptor, visit func(value []byte) error) error {
	for len(message) > 0 {
		number, wireType, size := protowire.ConsumeField(message)
		if size < 0 {
			return protowire.ParseError(size)
		}
		if number == field.Number() {
			if wireType != wireTypes[field.Kind()] {
				return fmt.Errorf("%s has the wrong wire type", field.FullName())
			}
			_, _, tagSize := protowire.ConsumeTag(message)
			if err := visit(message[tagSize:size]); err != nil {
				return err
			}
		}
		message = message[size:]
	}
	return nil
}

// appendValue appends a value that eachValue has checked.
func appendValue(out, value []byte, field protoreflect.FieldDescriptor, depth int) ([]byte, error) {
	var (
		number  uint64
		content []byte
	)
	switch wireTypes[field.Kind()] {
	case protowire.BytesType:
		content, _ = protowire.ConsumeBytes(value)
	case protowire.Fixed32Type:
		small, _ := protowire.ConsumeFixed32(value)
		number = uint64(small)
	case protowire.Fixed64Type:
		number, _ = protowire.ConsumeFixed64(value)
	default:
		number, _ = protowire.ConsumeVarint(value)
	}
	switch field.Kind() {
	case protoreflect.MessageKind:
		return appendMessage(out, content, field.Message(), depth+1)
	case protoreflect.StringKind:
		return rawjson.AppendString(out, string(content)), nil
	case protoreflect.BytesKind:
		if field.Name() == "bytes_value" {
			return rawjson.AppendString(out, base64.StdEncoding.EncodeToString(content)), nil
		}
		return rawjson.AppendString(out, hex.EncodeToString(content)), nil // The others are ids.
	case protoreflect.BoolKind:
		return strconv.AppendBool(out, number != 0), nil
	case protoreflect.DoubleKind:
		return appendDouble(out, math.Float64frombits(number)), nil
	case protoreflect.Int64Kind:
		return rawjson.AppendString(out, strconv.FormatInt(int64(number), 10)), nil
	case protoreflect.Fixed64Kind:
		return rawjson.AppendString(out, strconv.FormatUint(number, 10)), nil
	default:
		return strconv.AppendInt(out, int64(number), 10), nil
	}
}

func appendDouble(out []byte, f float64) []byte {
	switch {
	case math.IsNaN(f):
		return append(out, `"NaN"`...)
	case math.IsInf(f, 1):
		return append(out, `"Infinity"`...)
	case math.IsInf(f, -1):
		return append(out, `"-Infinity"`...)
	}
	text, _ := rawjson.Marshal(f) // Any finite number has a spelling.
	return append(out, text...)
}
