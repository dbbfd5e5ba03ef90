package secret

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/ansdb/ansdb/internal/storetest/planted"
)

// shapes are secrets as their issuers write them, each in a line where it is usually met.
var shapes = []struct {
	rule, line, prefix, alphabet string
	length                       int
}{
	{"github-token", "remote: bad credentials %s.", "ghp_", planted.Alphanumeric, 36},
	{"github-token", "GH_TOKEN=%s", "github_pat_", planted.Alphanumeric, 82},
	{"github-token", "\x1b[1;32m%s\x1b[0m", "gho_", planted.Alphanumeric, 36},
	{"gitlab-token", "Use %s.", "glpat-", planted.URLSafe, 20},
	{"anthropic-key", "x-api-key: %s", "sk-ant-api03-", planted.URLSafe, 95},
	{"openai-key", "OpenAI(api_key='%s')", "sk-proj-", planted.URLSafe, 156},
	{"openai-key", "Authorization: Bearer %s", "sk-", planted.Alphanumeric, 48},
	{"aws-access-key", "aws_access_key_id = %s", "AKIA", planted.Upper, 16},
	{"google-api-key", "GET /v1?x%%3D%s&y=1", "AIza", planted.URLSafe, 35},
	{"huggingface-token", "login(%q)", "hf_", planted.Alphanumeric[10:], 34},
	{"npm-token", "//registry/:_authToken=%s", "npm_", planted.Alphanumeric, 36},
	{"slack-token", "%s", "xoxb-2048-4096-", planted.Alphanumeric, 24},
	{"stripe-key", "key %s", "sk_live_", planted.Alphanumeric, 24},
	{"jwt", "cookie %s;", "eyJhbGciOiJIUzI1NiJ9" + ".eyJzdWIiOiJmaW5jaCJ9.", planted.URLSafe, 43},
	{"url-password", "postgres://app:%s@db.internal:5432/app", "", planted.Alphanumeric, 12},
	{"authorization", `curl -H "Authorization: Bearer %s" localhost`, "", planted.Hex, 40},
	{"named-secret", "export AWS_SECRET_ACCESS_KEY=%s", "", planted.Base64, 40},
	{"named-secret", `{"clientSecret": "%s"}`, "", planted.URLSafe, 32},
	{"named-secret", `os.environ["API_KEY"] = '%s'`, "", planted.Hex, 32},
	{"named-secret", "deploy --token %s --now", "", planted.Alphanumeric, 24},
	{"named-secret", "  password: %s", "7", planted.Alphanumeric, 11},
}

func quote(text string) string {
	quoted, _ := json.Marshal(text)
	return string(quoted)
}

func TestRecallOnPlantedKeys(t *testing.T) {
	const each = 500
	r, found := rand.New(rand.NewPCG(1, 2)), 0
	for _, shape := range shapes {
		missed := 0
		for range each {
			value := shape.prefix + planted.Text(r, shape.alphabet, shape.length)
			matches := Find(quote("ok\n" + fmt.Sprintf(shape.line, value) + "\nPORT=80"))
			if len(matches) != 1 || matches[0].Rule != shape.rule || matches[0].Value != value {
				missed++
			} else if strings.Contains(matches[0].Hint, value[len(value)-6:]) {
				t.Errorf("the hint %q has part of the secret", matches[0].Hint)
			}
		}
		if missed > each/50 {
			t.Errorf("%s in %q: missed %d of %d", shape.rule, shape.line, missed, each)
		}
		found += each - missed
	}
	t.Logf("found %d of %d", found, each*len(shapes))
}

func TestMasksThroughEscapes(t *testing.T) {
	token := planted.Token(1)
	for _, tc := range []struct{ text, want string }{
		{"a " + token + " b", "a [REDACTED:github-token] b"},
		{`"é\ud83d\ude00\n` + token + `\n"`, `"é\ud83d\ude00\n[REDACTED:github-token]\n"`},
		{`"\u0067hp\u005f` + token[4:] + `"`, `"[REDACTED:github-token]"`},
		{quote(quote(`{"password":"` + token[4:] + `"}`)), quote(quote(`{"password":"[REDACTED:named-secret]"}`))},
		{`"redis:\/\/:` + token[4:] + `@cache\\"`, `"redis:\/\/:[REDACTED:url-password]@cache\\"`},
		{token[:20] + "…", "[REDACTED:github-token]…"},
		{"https://" + token + ":x-oauth-basic@host/", "https://[REDACTED:github-token]:x-oauth-basic@host/"},
	} {
		got := Mask(tc.text)
		if got != tc.want || Mask(got) != got {
			t.Errorf("got %s and then %s, want %s", got, Mask(got), tc.want)
		}
	}
}

func TestMasksAllOfAPrivateKey(t *testing.T) {
	r := rand.New(rand.NewPCG(3, 4))
	lines := []string{planted.Text(r, planted.Base64, 64), planted.Text(r, planted.Base64, 64), planted.Text(r, planted.Base64, 22) + "=="}
	header, footer := "-----BEGIN RSA "+"PRIVATE KEY-----", "-----END RSA PRIVATE KEY-----"
	for name, text := range map[string]string{
		"whole":    header + "\n" + strings.Join(lines, "\n") + "\n" + footer,
		"numbered": header + "\n     2→" + strings.Join(lines, "\n     3→") + "\n     4→" + footer,
		"cut":      header + "\r\n" + lines[0] + "\r\n" + lines[1],
	} {
		got := Mask(quote(text))
		for _, line := range lines {
			if strings.Contains(got, line[:12]) || !json.Valid([]byte(got)) {
				t.Errorf("%s: got %s", name, got)
			}
		}
	}
}

func TestLeavesCodeAndExamplesAlone(t *testing.T) {
	for _, text := range []string{
		`token = self.get_access_token_v2(user)`, `password: process.env.DB_PASSWORD2`, `"input_tokens":1234567890123456789`,
		`{"token":1.2345678901234567e+30}`, `API_KEY=${OPENAI_API_KEY}`, `API_KEY=your-api-key-goes-here-1`, `secret: my-service-account-2024`,
		"postgres://user:password@localhost/db", "http://localhost:8080/a@b", "ghp_" + strings.Repeat("x", 36), "task-" + planted.Token(2)[4:],
		"AKIA" + "IOSFODNN7EXAMPLE", `"nextPageToken":"` + planted.Token(3)[4:] + `"`, `strings.HasPrefix(pem, "-----BEGIN ` + `PRIVATE KEY-----")`,
		"commit: 61ea1a4f0c9d8b7a61ea1a4f0c9d8b7a61ea1a4f", "password = password123", "",
	} {
		if matches := Find(text); matches != nil {
			t.Errorf("%s: found %+v", text, matches)
		}
	}
}

func FuzzMaskedJSONStaysValid(f *testing.F) {
	for _, shape := range shapes {
		f.Add(quote(fmt.Sprintf(shape.line, shape.prefix+planted.Text(rand.New(rand.NewPCG(5, 6)), shape.alphabet, shape.length))))
	}
	f.Fuzz(func(t *testing.T, text string) {
		for _, body := range []string{text, quote(text)} {
			masked := MaskJSON([]byte(body))
			if json.Valid([]byte(body)) && !json.Valid(masked) {
				t.Errorf("%s became %s", body, masked)
			}
		}
	})
}
