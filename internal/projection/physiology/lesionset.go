package physiology

// A session may have thousands of open lesions, and a step bears on a few. So each lesion is filed
// under tags, and a rule looks only at those with a tag that it asks for. Tags only narrow the
// search: every lesion that a rule can apply to must have one, and the rule still makes its own test.

import (
	"cmp"
	"maps"
	"slices"
	"strconv"

	"github.com/ansdb/ansdb/internal/judge/effect"
	"github.com/ansdb/ansdb/internal/projection/trail"
)

// tag is something that lesions are looked up by. Some traits have a value.
type tag struct {
	trait trait
	value uint64
}

type trait uint8

const (
	// byAction is only for a lesion that names no tests. Any other is judged by its tests.
	byAction trait = iota
	byKey
	byProgram
	byStem
	byLoop
	mayFade
	// strayed is for an error that many commands have had in the wrong folder.
	strayed
	// These await a call that tends, that waits, that edits, and that finds a relative path.
	untended
	unwaited
	halfSeen
	keyedByFolder
)

func actionTag(id ID) tag { return tag{byAction, uint64(id)} }

func loopTag(sort string) tag { return tag{byLoop, trail.Hash(sort)} }

func stemTags(f effect.Failing) (tags []tag) {
	for _, stem := range f.Stems() {
		tags = append(tags, tag{byStem, trail.Hash(stem)})
	}
	return tags
}

func (s *State) tagsOf(l *openLesion) []tag {
	tags := stemTags(l.Failing)
	if l.Failing.Len() == 0 {
		for _, id := range l.actions {
			tags = append(tags, actionTag(id))
		}
	}
	for _, c := range []struct {
		tag
		applies bool
	}{
		{tag{byKey, l.key}, l.key != 0},
		{tag{byProgram, l.program}, !l.Check && l.program != 0},
		{loopTag(l.Loop), l.Loop != ""},
		{tag{trait: mayFade}, !s.isOwed(l)},
		{tag{trait: strayed}, l.Path != "" && !l.Check && len(l.actions) > 1},
		{tag{trait: untended}, !l.tended},
		{tag{trait: unwaited}, !l.hasWaited},
		{tag{trait: halfSeen}, l.isHalfSeen},
		{tag{trait: keyedByFolder}, l.Path != "" && l.key != 0},
	} {
		if c.applies {
			tags = append(tags, c.tag)
		}
	}
	return tags
}

// lesionSet is the open lesions. The zero one has none.
type lesionSet struct {
	byID  map[ID]*filed
	byTag map[tag]map[*filed]struct{}
	// tested has those that name tests, in no order. A run's paths match theirs by
	// substring, so these are searched one by one.
	tested []*filed
	// opened counts all that there have been.
	opened int
}

// filed is a lesion with its place in a set.
type filed struct {
	*openLesion
	// order rises with each lesion that opens.
	order  int
	tags   []tag
	places effect.Places
	// at is its position in tested, if it names tests.
	at int
}

func (set *lesionSet) len() int { return len(set.byID) }

// get returns nil if no lesion of that id is open.
func (set *lesionSet) get(id ID) *openLesion {
	if f := set.byID[id]; f != nil {
		return f.openLesion
	}
	return nil
}

// named is [lesionSet.get] for an id as it is printed.
func (set *lesionSet) named(name string) *openLesion {
	id, err := strconv.ParseUint(name, 16, 32)
	if err != nil || ID(id).String() != name {
		return nil
	}
	return set.get(ID(id))
}

// put opens a lesion, or replaces the one that has its id.
func (set *lesionSet) put(l *openLesion, tags []tag) {
	if set.byID == nil {
		set.byID, set.byTag = map[ID]*filed{}, map[tag]map[*filed]struct{}{}
	}
	f := &filed{openLesion: l, order: set.opened, tags: tags}
	if was := set.byID[l.ID]; was != nil {
		f.order = was.order
		set.remove(l.ID)
	} else {
		set.opened++
	}
	set.byID[l.ID] = f
	for _, t := range tags {
		if set.byTag[t] == nil {
			set.byTag[t] = map[*filed]struct{}{}
		}
		set.byTag[t][f] = struct{}{}
	}
	if l.Failing.Len() > 0 {
		f.places, f.at = l.Failing.Places(), len(set.tested)
		set.tested = append(set.tested, f)
	}
}

func (set *lesionSet) untag(id ID, t tag) {
	delete(set.byTag[t], set.byID[id])
	if len(set.byTag[t]) == 0 {
		delete(set.byTag, t)
	}
}

func (set *lesionSet) remove(id ID) {
	f := set.byID[id]
	for _, t := range f.tags {
		set.untag(id, t)
	}
	delete(set.byID, id)
	if f.Failing.Len() > 0 {
		last := set.tested[len(set.tested)-1]
		last.at = f.at
		set.tested[f.at] = last
		set.tested = set.tested[:len(set.tested)-1]
	}
}

// all returns every lesion, oldest first.
func (set *lesionSet) all() []*openLesion { return oldestFirst(slices.Collect(maps.Values(set.byID))) }

// among returns the lesions of some ids, which must be open, oldest first.
func (set *lesionSet) among(ids []ID) []*openLesion {
	var found []*filed
	for _, id := range ids {
		found = append(found, set.byID[id])
	}
	return oldestFirst(found)
}

// with returns the lesions that have any of some tags, oldest first.
func (set *lesionSet) with(tags ...tag) []*openLesion { return set.reachedBy(nil, tags...) }

// reachedBy is [lesionSet.with], and also returns those whose tests any of some runs may have taken.
func (set *lesionSet) reachedBy(runs []effect.Run, tags ...tag) []*openLesion {
	var found []*filed
	for i := range runs {
		reaches := runs[i].Reach()
		if reaches == nil || len(set.tested) == 0 {
			continue
		}
		for _, f := range set.tested {
			if reaches(f.places) {
				found = append(found, f)
			}
		}
		tags = slices.Concat(tags, stemTags(effect.Failing{Tests: runs[i].Passing}))
	}
	for _, t := range tags {
		for f := range set.byTag[t] {
			found = append(found, f)
		}
	}
	return oldestFirst(found)
}

func oldestFirst(found []*filed) (lesions []*openLesion) {
	slices.SortFunc(found, func(a, b *filed) int { return cmp.Compare(a.order, b.order) })
	for _, f := range slices.Compact(found) {
		lesions = append(lesions, f.openLesion)
	}
	return lesions
}
