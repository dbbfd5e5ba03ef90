// Package version says which build of ansdb this is.
package version

import (
	"cmp"
	"runtime"
	"runtime/debug"

	"golang.org/x/mod/module"
)

// storeFormat is the newest format that package ledger reads and writes.
const storeFormat = 2

// scripts/release sets these with the linker's -X.
var release, commit string

// Info describes a build.
type Info struct {
	// Version is a tag, a pseudo-version, or "(devel)".
	Version string `json:"version"`
	// Commit is "" if the build doesn't know it, as after go install of a tag.
	Commit      string `json:"commit"`
	GoVersion   string `json:"go_version"`
	Platform    string `json:"platform"`
	StoreFormat int    `json:"store_format"`
}

// Get describes the running program.
func Get() Info {
	build, _ := debug.ReadBuildInfo()
	return describe(cmp.Or(build, &debug.BuildInfo{}))
}

func describe(build *debug.BuildInfo) Info {
	revision, _ := module.PseudoVersionRev(build.Main.Version)
	for _, setting := range build.Settings {
		if setting.Key == "vcs.revision" {
			revision = setting.Value
		}
	}
	return Info{
		Version: cmp.Or(release, build.Main.Version, "(devel)"), Commit: cmp.Or(commit, revision),
		GoVersion: runtime.Version(), Platform: runtime.GOOS + "/" + runtime.GOARCH, StoreFormat: storeFormat,
	}
}
