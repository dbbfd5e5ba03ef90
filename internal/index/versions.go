package index

import (
	"crypto/sha256"
	"fmt"
	"maps"
	"slices"
)

// Versions has the version of each index of a release, by name.
type Versions map[string]uint64

// VersionsOf returns the versions of indexers.
func VersionsOf[E any](indexers []Indexer[E]) Versions {
	versions := make(Versions, len(indexers))
	for _, ix := range indexers {
		versions[ix.Name] = ix.Version
	}
	return versions
}

// Newer reports whether v is of a later release than other. It is if none of its
// indexes is older, and it has a newer one, or else all of other's and more. Two
// releases are never each newer than the other, so they can't displace each other in turn.
func (v Versions) Newer(other Versions) bool {
	raised, shared := false, 0
	for name, theirs := range other {
		ours, ok := v[name]
		if !ok {
			continue
		}
		if ours < theirs {
			return false
		}
		raised = raised || ours > theirs
		shared++
	}
	return raised || shared == len(other) && len(v) > shared
}

// Tag returns a short name for these versions, which is fit for a file's name.
func (v Versions) Tag() string {
	var text []byte
	for _, name := range slices.Sorted(maps.Keys(v)) {
		text = fmt.Appendf(text, "%s %d\n", name, v[name])
	}
	return fmt.Sprintf("%.4x", sha256.Sum256(text))
}
