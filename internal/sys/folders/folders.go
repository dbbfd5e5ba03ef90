// Package folders says where ansdb keeps things, for programs too small to link the library.
package folders

import (
	"fmt"
	"os"
	"path/filepath"
)

// Store returns the folder of the store that is used when none is named.
func Store() (string, error) {
	if dir := os.Getenv("ANSDB_DIR"); dir != "" {
		return dir, nil
	}
	// The XDG specification says to ignore a relative path.
	if data := os.Getenv("XDG_DATA_HOME"); filepath.IsAbs(data) {
		return filepath.Join(data, "ansdb"), nil
	}
	home, err := os.UserHomeDir()
	if err != nil {
		return "", fmt.Errorf("there is no place for the store (%w): set ANSDB_DIR", err)
	}
	return filepath.Join(home, ".local", "share", "ansdb"), nil
}
