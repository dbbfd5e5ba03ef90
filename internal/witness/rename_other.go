//go:build unix && !linux && !darwin

package witness

func renameNoReplace(from, to string) error { return renamePlainly(from, to) }
