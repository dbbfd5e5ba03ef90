package fleet

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"

	"github.com/minio/minio-go/v7/pkg/credentials"
	"gopkg.in/ini.v1"
)

// findCredentials looks in the environment, then in a profile of AWS's config and credentials
// files, for which minio-go may run a credential_process or ask an SSO portal. It never asks
// an instance's metadata service. Requests are anonymous only if nothing is configured.
func findCredentials() (keys *credentials.Credentials, anonymous bool, err error) {
	keys = credentials.NewEnvAWS()
	if value, err := keys.GetWithContext(nil); err == nil && !value.SignerType.IsAnonymous() {
		return keys, false, nil
	} else if value.AccessKeyID+value.SecretAccessKey != "" {
		return nil, false, errors.New("set both AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY, or neither")
	}
	keys = credentials.NewFileAWSCredentials("", "")
	value, err := keys.GetWithContext(nil)
	switch profile := os.Getenv("AWS_PROFILE"); {
	case err == nil && value.AccessKeyID != "":
		return keys, false, nil
	case profile != "":
		return nil, false, fmt.Errorf("AWS_PROFILE names %q, which gives no credentials: %w", profile, explainProfile(cmp.Or(err, errors.New("it has no keys"))))
	case err != nil && !isUnconfigured(err):
		return nil, false, fmt.Errorf("the default profile of AWS's config and credentials files gives no credentials: %w\n"+
			"Mend it, or set AWS_PROFILE, or AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY", explainProfile(err))
	}
	return credentials.NewStatic("", "", "", credentials.SignatureAnonymous), true, nil
}

// isUnconfigured reports whether an error says only that there is no default profile: no home
// folder, neither file, or no such section. Only the second has a type. It is not wrapped, as
// that of a missing SSO token is, and a missing credential_process has another Op.
func isUnconfigured(err error) bool {
	if file, ok := errors.AsType[*fs.PathError](err); ok {
		return file.Op == "open" && os.IsNotExist(err)
	}
	_, noHome := os.UserHomeDir()
	_, noSection := ini.Empty().GetSection("default")
	return err.Error() == noSection.Error() || noHome != nil && err.Error() == noHome.Error()
}

// explainProfile adds what a credential_process said, and leaves out a line that may be a key.
func explainProfile(err error) error {
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		return fmt.Errorf("its credential_process failed (%w): %.500s", err, bytes.TrimSpace(exit.Stderr))
	}
	if ini.IsErrDelimiterNotFound(err) || ini.IsErrEmptyKeyName(err) {
		return errors.New("one of the files has a line that is not NAME = VALUE")
	}
	return err
}
