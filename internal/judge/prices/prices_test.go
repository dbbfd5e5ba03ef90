package prices

import (
	"math"
	"strings"
	"testing"
	"time"
)

const unknown = -1

func costOf(t *testing.T, model, at string, tokens Tokens, overrides Overrides) float64 {
	t.Helper()
	moment, err := time.Parse(time.DateTime, at)
	if err != nil {
		t.Fatal(err)
	}
	usd, known := Find(model, overrides).Cost(tokens, moment)
	if !known {
		return unknown
	}
	return math.Round(usd*1e9) / 1e9
}

func TestANameFindsItsOwnModelOrNone(t *testing.T) {
	// By the price of a million output tokens.
	for want, names := range map[float64][]string{
		15: {
			"claude-sonnet-4-20250514", "claude-sonnet-4", "claude-sonnet-4-5-20250929[1m]", "Claude-Sonnet-4.5", " claude-sonnet-4-6 ",
			"anthropic/claude-sonnet-4.5", "openrouter/anthropic/claude-sonnet-4.5", "claude-3-7-sonnet-latest",
			"claude-sonnet-4-5@20250929", "claude-3-5-sonnet-v2@20241022", "vertex_ai/claude-sonnet-4-6@default",
			"global.anthropic.claude-sonnet-4-5-20250929-v1:0", "anthropic.claude-3-5-sonnet-20241022-v2:0", "gpt-4o-2024-05-13",
		},
		16.5: {
			"us.anthropic.claude-sonnet-4-5-20250929-v1:0[1m]", "bedrock/eu.anthropic.claude-sonnet-4-6",
			"arn:aws:bedrock:us-east-1:123456789012:inference-profile/us.anthropic.claude-sonnet-4-5-20250929-v1:0",
		},
		75:  {"claude-opus-4-20250514", "claude-opus-4-1-20250805"},
		25:  {"claude-opus-4-5-20251101", "claude-opus-4-6[1m]", "global.anthropic.claude-opus-4-6-v1"},
		50:  {"anthropic/claude-opus-4.8-fast"},
		10:  {"gpt-4o", "openai/gpt-4o-2024-08-06", "gpt-5-codex", "models/gemini-2.5-pro"},
		0.6: {"gpt-4o-mini"},
		0.4: {"gemini-2.0-flash-001"},
		0:   {"<synthetic>", "qwen/qwen3-coder:free"},
		unknown: {
			"", "unheard-of", "claude", "opus", "claude-opus-4-9", "claude-opus-4-10", "claude-opus-4-60", "claude-sonnet-4-55", "claude-sonnet-4-5-turbo",
			"claude-opus-4-6-fast", "my-claude-sonnet-4", "gpt-5.3-codex-spark", "gpt-4.11", "gpt-4o-maxi", "gemini-2.5-pro-max", "ollama/deepseek-r1:7b",
			"gpt-4o/other", "us.anthropic.claude-opus-4-9-v1:0", "arn:aws:bedrock:us-east-1:123456789012:application-inference-profile/a1b2c3",
		},
	} {
		for _, name := range names {
			if got := costOf(t, name, "2026-06-01 12:00:00", Tokens{Output: 1e6}, Overrides{}); got != want {
				t.Errorf("%q costs %v, want %v", name, got, want)
			}
		}
	}
}

func TestDatesTiersAndCacheLifetimes(t *testing.T) {
	const day = "2026-01-01 12:00:00"
	for _, c := range []struct {
		name, model, at string
		tokens          Tokens
		want            float64
	}{
		{"each sort", "claude-sonnet-4", day, Tokens{Input: 100_000, Output: 10_000, CacheRead: 50_000, CacheWrite: 20_000}, 0.54},
		{"a part kept for an hour", "claude-sonnet-4", day, Tokens{CacheWrite: 30_000, CacheWriteHour: 10_000}, 0.135},
		{"a part above its whole", "claude-sonnet-4", day, Tokens{CacheWrite: 10_000, CacheWriteHour: 90_000}, 0.06},
		{"no rate for writes", "gpt-4o", day, Tokens{CacheWrite: 100_000, CacheWriteHour: 5}, 0.25},
		{"at a tier's edge", "claude-sonnet-4-5", day, Tokens{CacheRead: 200_000, Output: 1000}, 0.075},
		{"past it", "claude-sonnet-4-5", day, Tokens{Input: 1, CacheRead: 200_000, Output: 1000}, 0.142506},
		{"a total has no tier", "claude-sonnet-4-5", day, Tokens{Input: 1e6, Total: true}, 3},
		{"before a change", "claude-opus-4-6", "2026-03-12 23:59:59", Tokens{Input: 1e6}, 10},
		{"after it", "claude-opus-4-6", "2026-03-13 00:00:00", Tokens{Input: 1e6}, 5},
		{"at peak hours", "deepseek-v4-flash", "2026-10-01 01:00:00", Tokens{Output: 1e6}, 1.2},
		{"after them", "deepseek-v4-flash", "2026-10-01 04:00:00", Tokens{Output: 1e6}, 0.6},
	} {
		if got := costOf(t, c.model, c.at, c.tokens, Overrides{}); got != c.want {
			t.Errorf("%s: %v, want %v", c.name, got, c.want)
		}
	}
}

func TestOverrides(t *testing.T) {
	given, err := ParseOverrides([]byte(`{
		"My.Model": {"input": 1, "output": 2, "long": {"above": 10, "input": 7, "output": 8}},
		"claude-sonnet-4": {"from": "2026-02-01", "input": 1, "output": 4},
		"local/gpt-4o": {"input": 0, "output": 0}}`))
	if err != nil {
		t.Fatal(err)
	}
	overrides, err := ParseOverrides(given.JSON())
	if err != nil {
		t.Fatal(err)
	}
	for _, c := range []struct {
		model, day  string
		input, want float64
	}{
		{"my.model", "2026-01-01", 0, 2}, {"gateway/my.model-20260101", "2026-01-01", 1e6, 15}, {"my.model-2", "2026-01-01", 0, unknown},
		{"claude-sonnet-4-20250514", "2026-01-31", 0, 15}, {"claude-sonnet-4-20250514", "2026-02-01", 0, 4}, {"claude-sonnet-4-5", "2026-02-01", 0, 15},
		{"local/gpt-4o", "2026-01-01", 0, 0}, {"gpt-4o", "2026-01-01", 0, 10},
	} {
		if got := costOf(t, c.model, c.day+" 00:00:00", Tokens{Input: int64(c.input), Output: 1e6}, overrides); got != c.want {
			t.Errorf("%s on %s: %v, want %v", c.model, c.day, got, c.want)
		}
	}
}

func TestABadOverrideSaysWhatIsWrong(t *testing.T) {
	for text, want := range map[string]string{
		`3`: "no JSON object", `null`: "no JSON object", `{"m":`: "no JSON object", `{} {}`: "no JSON object",
		`{"m":3}`:                          `for "m", the price must be an object`,
		`{"m":null}`:                       "both needed",
		`{"m":{"input":1}}`:                "both needed",
		`{"m":{"input":"1","output":1}}`:   "input can't be that string",
		`{"m":{"input":1,"output":-1}}`:    "not -1",
		`{"m":{"input":1e999,"output":1}}`: "input can't be that number",
		`{"m":{"input":1,"cached":1}}`:     `unknown field "cached"`,
		`{"m":{"from":"March"}}`:           `"March" is no date`,
		`{"gpt-*":{"input":1,"output":1}}`: "no model's name",
		`{"":{"input":1,"output":1}}`:      "no model's name",
		`{"m":{"input":1,"output":1,"long":{"input":1,"output":1}}}`: "long needs above",
		`{"m":{"input":1,"output":1,"long":{"above":1}}}`:            "in long, input and output",
		`{"m":{"input":1,"output":1},"M":{"input":1,"output":1}}`:    "twice",
	} {
		if _, err := ParseOverrides([]byte(text)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: %v, want %q", text, err, want)
		}
	}
}

func TestEveryListedNameFindsItsOwnLine(t *testing.T) {
	if len(table().Models) < 100 {
		t.Fatalf("the table has %d models", len(table().Models))
	}
	for _, model := range table().Models {
		for _, price := range model.Prices {
			if err := price.Check(); err != nil {
				t.Errorf("%s: %v", model.Names[0], err)
			}
		}
		for _, name := range model.Names {
			if found := Find(name, Overrides{}); len(found) == 0 || found[0].Input != model.Prices[0].Input {
				t.Errorf("%s doesn't find its own prices", name)
			}
		}
	}
}
