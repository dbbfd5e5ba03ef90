package redact

import (
	"testing"

	"github.com/ansdb/ansdb/internal/storetest/planted"
)

func TestNoDigestOfASecretIsKept(t *testing.T) {
	for _, tc := range []struct{ body, want string }{
		{`{"file":{"before_sha256":"ab","before":"` + planted.Token(1) + `"}}`, `{"file":{"before":"[REDACTED:github-token]"}}`},
		{`{"file":{"total_lines":3,"before_sha256":"ab"},"output":""}`, `{"file":{"total_lines":3},"output":""}`},
		{`{"file":{"before_sha256":"ab","before":"PORT=80"}}`, `{"file":{"before_sha256":"ab","before":"PORT=80"}}`},
	} {
		if got := string(Body([]byte(tc.body))); got != tc.want {
			t.Errorf("got %s, want %s", got, tc.want)
		}
	}
}
