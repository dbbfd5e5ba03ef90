package trail

import (
	"iter"
	"path"
	"slices"
	"strings"

	"github.com/ansdb/ansdb/internal/judge/outcome"
	"github.com/ansdb/ansdb/internal/judge/shell"
	"github.com/ansdb/ansdb/internal/judge/touch"
	"github.com/ansdb/ansdb/internal/kv"
	"github.com/ansdb/ansdb/internal/text/rawjson"
	"github.com/ansdb/ansdb/ledger"
)

// The index lists each call under the last part of every path that it names, so that a file's
// history costs only its own events. The rest of a path may depend on the session's folder,
// which can be recorded later, so the path is kept as the call has it. An entry is never
// taken back: a reader checks that its step still counts.

// These stand for a file's name. No file has a slash in its own.
const (
	// AnyFile lists the calls that may have changed files which they don't name.
	AnyFile = "/any"
	// ShellFolder lists the calls that leave a lasting shell in another folder, which is their path.
	ShellFolder = "/cd"
)

// maxUses and maxPath bound what one call adds to the index.
const maxUses, maxPath = 256, ledger.MaxHeaderBytes * 8

// Use is a call that names some paths, all with the same last part.
type Use struct {
	// Stream is the FirstSeq of the call's stream.
	Stream uint64
	Position
	Paths []string
}

func usesKey(name string) kv.Key { return kv.Tag(familyUses).Uint(Hash(name)) }

func useKey(name string, stream uint64, at Position) kv.Key {
	return usesKey(name).Uint(stream).Int(at.Time).Uint(at.Seq)
}

func (b *builder) noteUses(s *entry, step *Step, call outcome.Call, input rawjson.Value, erased bool) {
	paths, wide := touch.Paths(call, input)
	if wide || erased && step.Code == Call {
		b.Set(useKey(AnyFile, s.FirstSeq, step.Position), nil)
	}
	if folder := LastingFolder(call); folder != "" && len(folder) <= maxPath {
		b.Set(useKey(ShellFolder, s.FirstSeq, step.Position), []byte(folder))
	}
	paths = slices.Clone(paths[:min(len(paths), maxUses)])
	for i := range paths {
		paths[i] = shell.Resolve("", paths[i])
	}
	slices.SortFunc(paths, func(a, b string) int { return strings.Compare(path.Base(a)+"/"+a, path.Base(b)+"/"+b) })
	paths = slices.DeleteFunc(slices.Compact(paths), func(p string) bool { return len(p) > maxPath || strings.Contains(p, "\x00") })
	for len(paths) > 0 {
		name, n := path.Base(paths[0]), 1
		for n < len(paths) && path.Base(paths[n]) == name {
			n++
		}
		b.Set(useKey(name, s.FirstSeq, step.Position), []byte(strings.Join(paths[:n], "\x00")))
		paths = paths[n:]
	}
}

// HasLastingShell reports whether a tool's shell stays in its folder from call to call, as Claude Code's does.
func HasLastingShell(tool string) bool { return tool == "Bash" }

// LastingFolder returns the folder that a call leaves a lasting shell in, or "".
func LastingFolder(call outcome.Call) string {
	if !call.Shell || !HasLastingShell(call.Tool) {
		return ""
	}
	return shell.EndsIn(call.Target)
}

// Uses yields the calls of all streams that name a file, by the last part of its path.
func (r *Reader) Uses(name string) iter.Seq2[Use, error] {
	return r.uses(kv.Prefix(usesKey(name)))
}

// UsesBackward yields one stream's uses of a name after a position, newest first.
func (r *Reader) UsesBackward(name string, stream Info, after Position) iter.Seq2[Use, error] {
	return r.uses(kv.Range{From: useKey(name, stream.FirstSeq, after).End(), To: useKey(name, stream.FirstSeq, r.End()).End(), Reverse: true})
}

func (r *Reader) uses(keys kv.Range) iter.Seq2[Use, error] {
	return func(yield func(Use, error) bool) {
		for pair, err := range kv.Scan(r.index, keys) {
			if err != nil {
				yield(Use{}, err)
				return
			}
			var use Use
			_, rest := pair.Key[1:].CutUint()
			use.Stream, rest = rest.CutUint()
			use.Time, rest = rest.CutInt()
			use.Seq, _ = rest.CutUint()
			if use.Seq > r.Seq || r.End().Before(use.Position) {
				continue
			}
			use.Paths = strings.Split(string(pair.Value), "\x00")
			if !yield(use, nil) {
				return
			}
		}
	}
}
