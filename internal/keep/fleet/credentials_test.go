package fleet_test

import (
	"errors"
	"net/http"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/ansdb/ansdb/internal/keep/fleet"
	"github.com/ansdb/ansdb/internal/storetest"
)

func TestTheDefaultProfile(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("the credential_process is a shell script")
	}
	serve(t, func(w http.ResponseWriter, r *http.Request, next http.Handler) {
		if strings.Contains(r.Header.Get("Authorization"), "Credential=auditor/") {
			next.ServeHTTP(w, r)
		} else {
			w.WriteHeader(http.StatusForbidden)
		}
	})
	for _, name := range []string{"AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY", "AWS_CONFIG_FILE", "AWS_SHARED_CREDENTIALS_FILE"} {
		t.Setenv(name, "")
	}
	const anonymous, process = "No credentials were found", "[default]\ncredential_process = /bin/sh SCRIPT\n"
	signed := fleet.ErrNotFound.Error()
	for name, c := range map[string]struct{ config, script, want string }{
		"no home":                {want: anonymous},
		"no files":               {want: anonymous},
		"only another profile":   {config: "[profile other]\nregion = x\n", want: anonymous},
		"only a region":          {config: "[default]\nregion = x\n", want: anonymous},
		"keys":                   {config: "[default]\naws_access_key_id = auditor\naws_secret_access_key = s\n", want: signed},
		"half of them":           {config: "[default]\naws_access_key_id = auditor\n", want: "must both be set"},
		"a bad line":             {config: "[default]\nhunter2\n", want: "not NAME = VALUE"},
		"a process":              {process, `echo '{"Version":1,"AccessKeyId":"auditor","SecretAccessKey":"s"}'`, signed},
		"one that fails":         {process, "echo the vault is locked >&2; exit 1", "the vault is locked"},
		"one that talks rubbish": {process, "echo hello", "invalid character"},
		"one that is missing":    {config: "[default]\ncredential_process = SCRIPT.gone get\n", want: "script.gone"},
		"SSO with no login":      {config: "[default]\nsso_start_url = unused\nsso_account_id = 1\nsso_role_name = r\n", want: "aws sso login"},
	} {
		t.Run(name, func(t *testing.T) {
			home := t.TempDir()
			t.Setenv("HOME", home)
			if name == "no home" {
				t.Setenv("HOME", "")
			}
			if c.config != "" {
				script := filepath.Join(home, "script")
				storetest.Check(t, errors.Join(os.Mkdir(filepath.Join(home, ".aws"), 0o700), os.WriteFile(script, []byte(c.script), 0o600),
					os.WriteFile(filepath.Join(home, ".aws", "config"), []byte(strings.ReplaceAll(c.config, "SCRIPT", script)), 0o600)))
			}
			storage, err := fleet.Open("s3://audit", "")
			if err == nil {
				_, _, err = storage.Get(t.Context(), "object")
			}
			wantError(t, err, c.want)
			if strings.Contains(err.Error(), "hunter2") {
				t.Errorf("the error quotes the file: %v", err)
			}
		})
	}
}
