package rawjson_test

import (
	"testing"

	"github.com/ansdb/ansdb/internal/text/rawjson"
)

func TestAFingerprintIsOfWhatIsSaid(t *testing.T) {
	groups := [][]string{
		{`{"a":[1,"é/"],"b":{"c":0.00001,"d":null}}`, ` { "b": {"d": null, "c": 1e-05}, "\u0061": [1.0, "\u00e9\/"] }`},
		{`{"a":"b"}`}, {`{"b":"a"}`}, {`["a","b"]`}, {`["b","a"]`}, {`["ab"]`}, {`[["a"],"b"]`}, {`[["a","b"]]`},
		{`1`, `1.0`}, {`"1"`}, {`1 1`}, {`9007199254740993`}, {`9007199254740992`}, {`{}`}, {`[]`}, {`""`}, {``},
	}
	seen := map[[32]byte]string{}
	for _, group := range groups {
		sum := rawjson.Fingerprint([]byte(group[0]))
		if other, taken := seen[sum]; taken {
			t.Errorf("%s and %s are taken as the same", other, group[0])
		}
		seen[sum] = group[0]
		for _, text := range group {
			if rawjson.Fingerprint([]byte(text)) != sum {
				t.Errorf("%s and %s are taken as different", text, group[0])
			}
			for end := range text {
				rawjson.Fingerprint([]byte(text[:end]))
			}
		}
	}
}
