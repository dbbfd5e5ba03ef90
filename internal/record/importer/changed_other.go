//go:build !unix

package importer

import (
	"io/fs"
	"time"
)

func changedAt(_ string, info fs.FileInfo) time.Time { return info.ModTime() }
