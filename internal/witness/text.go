package witness

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/ansdb/ansdb/internal/text/textio"
)

// maxText is the size of a skill, or of a file of rules.
const maxText = 1 << 20

var errTooLong = errors.New("the text is over the witness's limit of 1 MiB")

// normalize makes a text the same however it was saved, so that its hash is too.
func normalize(text string) string {
	return strings.ReplaceAll(strings.TrimPrefix(text, "\ufeff"), "\r\n", "\n")
}

func digest(text string) string { return fmt.Sprintf("%x", sha256.Sum256([]byte(text))) }

func readSkill(path string) (string, error) {
	// Opening a named pipe would wait for ever.
	if info, err := os.Stat(path); err != nil {
		return "", err
	} else if !info.Mode().IsRegular() {
		return "", fmt.Errorf("%s is not a file", path)
	}
	file, err := os.Open(path)
	if err != nil {
		return "", err
	}
	var text []byte
	decoded, err := textio.Decode(file)
	if err == nil {
		text, err = io.ReadAll(io.LimitReader(decoded, maxText+1))
	}
	if len(text) > maxText {
		err = errTooLong
	}
	if err = errors.Join(err, file.Close()); err != nil {
		return "", fmt.Errorf("%s: %w", path, err)
	}
	return normalize(string(text)), nil
}

// holds reports whether a file has the text with that hash.
func holds(path, sha256 string) bool {
	text, err := readSkill(path)
	return err == nil && digest(text) == sha256
}
