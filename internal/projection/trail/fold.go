package trail

import (
	"sort"

	"github.com/ansdb/ansdb/internal/kv"
	"github.com/ansdb/ansdb/internal/text/binenc"
)

// Fold is a projection's state. It reads nothing but its steps and their bodies.
type Fold interface {
	Step(*Step) error
	// Append writes a snapshot. Restore reads one into a fold that has had the
	// settings up to that point, and no other step.
	Append(binenc.Writer) binenc.Writer
	Restore(*binenc.Reader)
	// Absorb takes in the fold of the agent's events that have no session, which it
	// must leave as it is. If the result would depend on how the two interleave,
	// it returns false, and both are folded again together.
	Absorb(whole Fold) bool
}

// Projection is a fold that has snapshots.
type Projection struct {
	Name string
	// Version must rise whenever the fold, or its snapshot's layout, does.
	Version int
	New     func(*Reader) Fold
}

// StateOf returns a fold over all that counts in a session. It costs a seek and a
// short tail, for the session and for its agent's own stream. F is what p.New returns.
func StateOf[F Fold](r *Reader, p Projection, stream Info) (F, error) {
	fold, err := r.state(p, stream)
	state, _ := fold.(F)
	return state, err
}

func (r *Reader) state(p Projection, stream Info) (Fold, error) {
	own, err := r.alone(p, stream)
	if err != nil || stream.Session == "" {
		return own, err
	}
	whole, err := r.whole(p, stream.Agent)
	if err != nil || whole == nil || own.Absorb(whole) {
		return own, err
	}
	own = p.New(r)
	return own, feed(own, r.Context(stream, Start))
}

// wholeKey names an agent's own fold at one point.
type wholeKey struct {
	projection, agent string
	end               Position
	seq               uint64
}

func (r *Reader) whole(p Projection, agent string) (Fold, error) {
	key := wholeKey{p.Name, agent, r.End(), r.Seq}
	if fold, ok := r.wholes[key]; ok {
		return fold, nil
	}
	var fold Fold
	stream, err := r.Find(agent, "")
	if err == nil && stream.FirstSeq != 0 {
		fold, err = r.alone(p, stream)
	}
	if err != nil {
		return nil, err
	} else if r.wholes == nil {
		r.wholes = map[wholeKey]Fold{}
	}
	r.wholes[key] = fold
	return fold, nil
}

func (r *Reader) alone(p Projection, stream Info) (Fold, error) {
	folds, base, err := r.resume(stream, p)
	if err != nil {
		return nil, err
	}
	return folds[0], feed(folds[0], r.withSettings(r.Lineage(stream, base.Position), base.Position))
}

func feed(fold Fold, steps Steps) error {
	for step, err := range steps {
		if err == nil {
			err = fold.Step(step)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// resume returns folds as they were at the last snapshot that holds at the reader's point.
func (r *Reader) resume(stream Info, projections ...Projection) (folds []Fold, base mark, err error) {
	settings, err := r.Settings()
	if err == nil {
		base, err = r.lastMark(stream, settings)
	}
	for _, p := range projections {
		fold := p.New(r)
		for i := uint64(0); i < base.settings && err == nil; i++ {
			err = fold.Step(&settings[i])
		}
		if folds = append(folds, fold); base.taken == 0 || err != nil {
			continue
		}
		var state []byte
		if state, err = kv.Get(r.index, base.key(familyStates, stream.FirstSeq).Text(p.Name)); err == nil {
			saved := binenc.NewReader(state)
			fold.Restore(&saved)
			err = saved.Err()
		}
	}
	return folds, base, err
}

func (r *Reader) lastMark(stream Info, settings []Step) (mark, error) {
	marks := kv.Range{
		From: stepKey(familyMarks, stream.FirstSeq, Start), To: r.afterEnd(familyMarks, stream), Reverse: true,
	}
	for pair, err := range kv.Scan(r.index, marks) {
		var m mark
		if err == nil {
			m, err = markOf(pair)
		}
		before := sort.Search(len(settings), func(i int) bool { return m.Before(settings[i].Position) })
		if err != nil || m.taken <= r.Seq && (m.until == 0 || m.until > r.Seq) && m.settings == uint64(before) {
			return m, err
		}
	}
	return mark{Position: Start}, nil
}
