package settings

import (
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/ansdb/ansdb/internal/judge/skillfile"
	"github.com/ansdb/ansdb/internal/text/rawjson"
	"github.com/ansdb/ansdb/internal/text/when"
)

type duration = time.Duration

// domain is the values that a setting can have.
type domain[T any] struct {
	name  string
	parse func(rawjson.Value) (T, bool)
	show  func(T) json.RawMessage
}

func plainly[T any](value T) json.RawMessage { return fmt.Append(nil, value) }

func quoted(text string) json.RawMessage { return json.RawMessage(rawjson.Quote(text)) }

func whole(most int) domain[int] {
	return domain[int]{fmt.Sprintf("a whole number from 1 to %d", most), func(v rawjson.Value) (int, bool) {
		n, err := strconv.ParseFloat(strings.TrimSpace(v.Display()), 64)
		return int(n), err == nil && 1 <= n && n <= float64(most) && n == float64(int(n))
	}, plainly[int]}
}

func decimal(least, most float64) domain[float64] {
	return domain[float64]{fmt.Sprintf("a number from %v to %v", least, most), func(v rawjson.Value) (float64, bool) {
		n, err := strconv.ParseFloat(strings.TrimSpace(v.Display()), 64)
		return n, err == nil && least <= n && n <= most
	}, plainly[float64]}
}

func choice(words ...string) domain[string] {
	return domain[string]{"one of " + strings.Join(words, ", "), func(v rawjson.Value) (string, bool) { return v.Text(), slices.Contains(words, v.Text()) }, quoted}
}

var (
	fraction = decimal(0, 1)
	text     = domain[string]{"text", func(v rawjson.Value) (string, bool) {
		return v.Display(), v.Kind() != rawjson.Array && v.Kind() != rawjson.Object
	}, quoted}
	// A relative path would mean another folder to each process.
	folder = domain[string]{"an absolute path", func(v rawjson.Value) (string, bool) {
		return v.Text(), v.Kind() == rawjson.String && (v.Text() == "" || skillfile.IsAbs(v.Text()))
	}, quoted}
	toggle = domain[bool]{"on or off", func(v rawjson.Value) (bool, bool) {
		i := slices.Index([]string{"off", "on", "false", "true", "no", "yes", "0", "1"}, strings.ToLower(v.Display()))
		return i%2 == 1, i >= 0
	}, plainly[bool]}
	span = domain[duration]{"a length of time from 1ms to 30d, such as 2s or 30m", func(v rawjson.Value) (duration, bool) {
		micros, err := when.ParseSpan(v.Text())
		return duration(micros) * time.Microsecond, err == nil && micros >= 1000 && micros <= (30*24*time.Hour).Microseconds()
	}, func(d duration) json.RawMessage {
		return quoted(strings.NewReplacer("h0m0s", "h", "m0s", "m").Replace(d.String()))
	}}
	texts = domain[[]string]{"a list of names", parseTexts, func(list []string) json.RawMessage { return json.RawMessage(rawjson.Texts(list)) }}
)

// parseTexts takes a list, or text that is one in JSON or has commas between its items.
func parseTexts(v rawjson.Value) (list []string, ok bool) {
	if typed := strings.TrimSpace(v.Text()); strings.HasPrefix(typed, "[") {
		v, _ = rawjson.Clean([]byte(typed), rawjson.MaxDepth)
	} else if v.Kind() == rawjson.String {
		for item := range strings.SplitSeq(typed, ",") {
			item = strings.TrimSpace(item)
			if item != "" {
				list = append(list, item)
			}
		}
		return list, true
	}
	for _, item := range v.Elements() {
		list = append(list, item.Text())
		if item.Kind() != rawjson.String {
			return nil, false
		}
	}
	return list, v.Kind() == rawjson.Array
}
