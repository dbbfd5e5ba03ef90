package trail

import (
	"iter"
	"path"
	"strings"

	"github.com/ansdb/ansdb/internal/judge/effect"
	"github.com/ansdb/ansdb/internal/judge/outcome"
	"github.com/ansdb/ansdb/internal/judge/shell"
	"github.com/ansdb/ansdb/internal/kv"
	"github.com/ansdb/ansdb/internal/text/binenc"
	"github.com/ansdb/ansdb/internal/text/rawjson"
)

// Uses are in the order of their streams, and most are reads, so to learn from them whether
// anyone has changed README.md since noon is to read every use of that name. The calls that
// ask for a change are therefore listed again, in the order of time.

func changeKey(name string, at Position) kv.Key { return stepKey(familyChanges, Hash(name), at) }

func (b *builder) noteChanges(s *entry, step *Step, call outcome.Call, input rawjson.Value) {
	var paths []string
	if call.File == outcome.EditsFile {
		paths = call.Files()
	} else if call.Shell {
		for _, change := range effect.Asked(call, input, func() string { return "" }) {
			paths = append(paths, change.Path)
		}
	}
	byName := map[string][]string{}
	for _, file := range paths[:min(len(paths), maxUses)] {
		if file != "" && len(file) <= maxPath {
			file = shell.Resolve("", file)
			byName[path.Base(file)] = append(byName[path.Base(file)], file)
		}
	}
	for name, files := range byName {
		b.Set(changeKey(name, step.Position), binenc.Writer{}.Uint(s.FirstSeq).Text(strings.Join(files, "\x00")))
	}
}

// Changes yields the uses of a name after a position that ask to change the file, in all
// streams, newest first. As with [Reader.Uses], a reader checks that each step still counts.
func (r *Reader) Changes(name string, after Position) iter.Seq2[Use, error] {
	return func(yield func(Use, error) bool) {
		if !after.Before(r.End()) {
			return
		}
		for pair, err := range kv.Scan(r.index, kv.Range{From: changeKey(name, after).End(), To: changeKey(name, r.End()).End(), Reverse: true}) {
			if err != nil {
				yield(Use{}, err)
				return
			}
			at, _ := positionIn(pair.Key)
			value := binenc.NewReader(pair.Value)
			use := Use{Stream: value.Uint(), Position: at, Paths: strings.Split(value.Text(), "\x00")}
			if use.Seq <= r.Seq && !yield(use, value.Err()) {
				return
			}
		}
	}
}
