package settings_test

import (
	"encoding/json"
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/ansdb/ansdb/internal/projection/settings"
	"github.com/ansdb/ansdb/internal/storetest"
)

func TestSet(t *testing.T) {
	const refused = ""
	for key, values := range map[string]map[string]string{
		"ans.pain.ache_depth":    {`4`: `4`, `" 4 "`: `4`, `1e3`: `1000`, `null`: `3`, `0`: refused, `1.5`: refused, `1e7`: refused, `"NaN"`: refused, `true`: refused},
		"ans.pressure.ache":      {`0`: `0`, `"0.25"`: `0.25`, `1`: `1`, `-0.1`: refused, `1.1`: refused, `"NaN"`: refused},
		"ans.hybridization.mode": {`"slow_bias"`: `"slow_bias"`, `"slow"`: refused},
		"ans.breaker":            {`true`: `true`, `"ON"`: `true`, `"no"`: `false`, `0`: `false`, `2`: refused, `""`: refused},
		"ans.sensor.timeout":     {`"90s"`: `"1m30s"`, `"120m"`: `"2h"`, `"90m"`: `"1h30m"`, `"1ms"`: `"1ms"`, `"60.5s"`: `"1m0.5s"`, `"30d"`: `"720h"`, `"31d"`: refused, `"0s"`: refused, `"-1s"`: refused, `5`: refused},
		"ans.wake.send":          {`"a \"b\""`: `"a \"b\""`, `5`: `"5"`, `["a"]`: refused},
		"ans.slow_think.zones":   {`["a,b"]`: `["a,b"]`, `"a, b,"`: `["a","b"]`, `"[\"a\"]"`: `["a"]`, `""`: `[]`, `[1]`: refused, `"[a"`: refused, `{}`: refused},
		"witness.dir":            {`"/q"`: `"/q"`, `""`: `""`, `"q"`: refused, `"~/q"`: refused},
		"ans.prices":             {`"{}"`: `{}`, `"{\"m\": {\"input\": 3, \"output\": 15}}"`: `{"m":{"input":3,"output":15}}`, `[]`: refused},
	} {
		for given, want := range values {
			event, shown, err := settings.Set(key, json.RawMessage(given))
			if want == refused {
				storetest.WantError(t, err, key)
				continue
			}
			storetest.Equal(t, key+" = "+given, fmt.Sprintf("%s, %v", shown, err), want+", <nil>")

			// What is stored must be read as what was given.
			var stored struct{ Value json.RawMessage }
			storetest.Check(t, json.Unmarshal(event.Body, &stored))
			direct, replayed := settings.Default(), settings.Default()
			if !direct.Apply(key, json.RawMessage(given)) || !replayed.Apply(key, stored.Value) {
				t.Errorf("%s = %s is stored as %s, which doesn't count", key, given, event.Body)
			}
			storetest.Equal(t, key+" as stored", replayed, direct)
		}
	}
}

func TestEachDefaultIsShownAsItIsListed(t *testing.T) {
	for _, s := range settings.Keys() {
		_, shown, err := settings.Set(s.Key, s.Value)
		storetest.Check(t, err)
		storetest.Equal(t, s.Key, string(shown), string(s.Value))
	}
}

func TestAnUnknownKeyGetsAHint(t *testing.T) {
	for typed, want := range map[string]string{
		"breaker": "ans.breaker", "ans.pain.ache_dept": "ans.pain.ache_depth", "block_str": "ans.pain.block_streak", "x.timout": "ans.sensor.timeout",
	} {
		storetest.WantError(t, settings.Unknown(typed), "did you mean "+want+"?")
	}
	storetest.WantError(t, settings.Unknown("zzzzzz"), `there is no setting "zzzzzz": `)
}

func TestAPastAnswerHasTheSettingsOfItsTime(t *testing.T) {
	db := storetest.With(t, `
		{"record_time":"2025-03-04T09:01:00Z","kind":"config","body":{"key":"ans.fatigue.gap","value":"1h"}}
		{"record_time":"2025-03-04T09:02:00Z","kind":"config","body":{"key":"ans.fatigue.gap","value":"soon"}}
		{"record_time":"2025-03-04T09:02:00Z","kind":"config","body":{"key":"ans.of.a.later.release","value":1}}
		{"record_time":"2025-03-04T09:03:00Z","kind":"config","body":{"key":"ans.fatigue.gap"}}
		{"record_time":"2025-03-04T09:04:00Z","valid_from":"2025-03-04T09:06:00Z","kind":"config","body":{"key":"ans.fatigue.gap","value":"5m"}}`)
	for _, c := range []struct {
		seq     uint64
		minute  int
		want    time.Duration
		wantSeq uint64
	}{{5, 0, 30 * time.Minute, 0}, {5, 2, time.Hour, 1}, {5, 5, 30 * time.Minute, 4}, {5, 6, 5 * time.Minute, 5}, {3, 6, time.Hour, 1}} {
		s, list, err := settings.Read(storetest.View(t, db), c.seq, storetest.Minute(c.minute))
		storetest.Check(t, err)
		listed := list[slices.IndexFunc(list, func(s settings.Setting) bool { return s.Key == "ans.fatigue.gap" })]
		if s.Fatigue.Gap != c.want || listed.Seq != c.wantSeq {
			t.Errorf("%+v: the gap is %s, from seq %d", c, s.Fatigue.Gap, listed.Seq)
		}
	}
}
