package trail

import (
	"strings"

	"github.com/ansdb/ansdb/internal/judge/outcome"
	"github.com/ansdb/ansdb/internal/kv"
	"github.com/ansdb/ansdb/internal/text/binenc"
	"github.com/ansdb/ansdb/internal/text/rawjson"
	"github.com/ansdb/ansdb/internal/text/secret"
	"github.com/ansdb/ansdb/projections/kind"
)

// Twins are told by a call's id or a message's text, where a hook and a transcript have the same.
// Where they don't, the hook's event says so, and is told by something looser: what a call acts
// on, or how a message ends. A transcript's event can't know which the hook has, so it counts
// for both. An event that yields has one likeness, so that only one set can end its step.

// likenesses returns the keys of the sets of twins that a step is in.
func (b *builder) likenesses(s *entry, step *Step, body rawjson.Value) ([]uint64, error) {
	var (
		exact, loose uint64
		isLoose      bool
	)
	// One twin may have been stored with its secrets masked, and the other not.
	text := secret.Mask(strings.TrimSpace(body.Get("text").Text()))
	switch step.Code {
	case Compaction:
		return []uint64{0}, nil
	case Observation, System:
		return []uint64{Hash(text)}, nil
	case Message:
		exact, loose, isLoose = Hash(text), Hash(ending(text)), body.Get("whole_turn").True()
	case Call:
		exact, loose = step.Key, Hash(action(step.Name, body.Get("input")))
		isLoose = s.hookLeads || strings.HasPrefix(body.Get("call_id").Text(), kind.LivePrefix)
		b.Set(likenessKey(s, step), binenc.Writer{}.Uint(loose).Bool(isLoose))
	case Result:
		ofCall, err := b.Get(likenessKey(s, step))
		if ofCall == nil {
			return []uint64{step.Key}, err
		}
		r := binenc.NewReader(ofCall)
		exact, loose, isLoose = step.Key, r.Uint(), r.Bool()
	default:
		return nil, nil
	}
	switch {
	case isLoose:
		return []uint64{loose}, nil
	case s.yields(step):
		return []uint64{exact}, nil
	}
	return []uint64{exact, loose}, nil
}

func likenessKey(s *entry, step *Step) kv.Key {
	return kv.Tag(familyLikeness).Uint(s.FirstSeq).Uint(step.Key)
}

// ending is a text's last line. It has no spaces, since an agent may put some between the
// pieces in which the model sent it.
func ending(text string) string {
	last := text[strings.LastIndexByte(text, '\n')+1:]
	return "\x00ends " + strings.Join(strings.Fields(last), "")
}

// action is what a call does. It leaves out what an agent may tell its hook and its log
// differently: the name of a shell's or a file's tool, and a file's folder.
func action(tool string, input rawjson.Value) string {
	call := outcome.Describe(tool, input)
	file := call.Target[strings.LastIndexAny(call.Target, `/\`)+1:]
	switch {
	case call.Shell:
		return "\x00runs " + secret.Mask(strings.TrimSpace(call.Target))
	case call.File == outcome.ReadsFile:
		return "\x00reads " + file
	case call.File == outcome.EditsFile:
		return "\x00edits " + file
	}
	return "\x00calls " + strings.ToLower(call.Tool)
}
