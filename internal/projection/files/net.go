package files

import (
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/ansdb/ansdb/internal/judge/touch"
	"github.com/ansdb/ansdb/internal/projection/streams"
	"github.com/ansdb/ansdb/internal/projection/trail"
	"github.com/ansdb/ansdb/internal/text/when"
)

// Net is all that a session did to one file.
type Net struct {
	Path string `json:"path"`
	// Action is create, edit, delete or rename. A file that was renamed and no more has NewPath.
	Action  string `json:"action"`
	NewPath string `json:"new_path,omitempty"`
	// Complete says that the file is known whole at both ends, and Diff is then the net change.
	// Otherwise Diff has each edit that is known, in turn.
	Complete bool  `json:"complete"`
	Diff     Hunks `json:"diff"`
	Added    int   `json:"added"`
	Removed  int   `json:"removed"`
	// Edits has the seq of each call that changed it.
	Edits []uint64 `json:"edits"`
	// Uncertain is nil unless it may have changed since.
	Uncertain *Doubt `json:"uncertain"`
}

// NetChange returns what a session and its subagents did to each file after a position, by path.
func NetChange(t *streams.Trail, session streams.Stream, after trail.Position) ([]Net, error) {
	uses, err := usesWithSubagents(t, session)
	if err != nil {
		return nil, err
	}
	files, edits := tree{}, map[string][]Edit{}
	for _, whole := range uses {
		for _, u := range files.spread(whole) {
			arrival := files.arrivalOf(u)
			e, isEdit := files.apply(u)
			if !isEdit || !after.Before(u.ended) {
				continue
			}
			edits[u.Path] = append(edits[u.Path], e)
			if u.Action == touch.Rename {
				arrival.After = e.After
				edits[u.To] = append(edits[u.To], arrival)
			}
		}
	}
	nets := []Net{}
	for _, file := range slices.Sorted(maps.Keys(edits)) {
		own := edits[file]
		switch {
		case isPlainRename(edits, file):
			// Git can't rename a folder, which a name with no extension may be.
			isFile := own[0].Before != nil || path.Ext(file) != ""
			nets = append(nets, Net{Path: file, Action: "rename", NewPath: own[0].To, Complete: isFile, Edits: []uint64{own[0].Seq}})
		case own[0].from != "" && isPlainRename(edits, own[0].from):
		default:
			if net, changed := netOf(own, files[file]); changed {
				nets = append(nets, net)
			}
		}
	}
	return nets, nil
}

// spread returns a use, and before one that deletes or moves a folder, the same for each known file in it.
func (t tree) spread(u Use) (uses []Use) {
	if u.Action != touch.Delete && u.Action != touch.Rename {
		return []Use{u}
	}
	if u.Action == touch.Rename && t.under(u.To) != nil {
		u.To = path.Join(u.To, path.Base(u.Path))
	}
	for _, name := range t.under(u.Path) {
		each := u
		each.Path = u.Path + name
		if u.Action == touch.Rename {
			each.To = u.To + name
		}
		uses = append(uses, each)
	}
	return append(uses, u)
}

// under returns the rest of the path of each file that is in a folder.
func (t tree) under(folder string) (names []string) {
	for file, s := range t {
		if strings.HasPrefix(file, folder+"/") && s.deletedBy == 0 {
			names = append(names, file[len(folder):])
		}
	}
	slices.Sort(names)
	return names
}

// arrivalOf returns what a rename is about to do at its destination, where there may be a file already.
func (t tree) arrivalOf(u Use) Edit {
	arrival := Edit{Use: u, Before: new(""), from: u.Path}
	arrival.Path, arrival.Action, arrival.Created = u.To, touch.Write, true
	if replaced := t[u.To]; replaced != nil && replaced.deletedBy == 0 {
		arrival.Before, arrival.Created = replaced.whole(), false
	}
	return arrival
}

// isPlainRename reports whether a file was moved to a new path, and nothing more was done at either.
func isPlainRename(edits map[string][]Edit, file string) bool {
	own := edits[file]
	return len(own) == 1 && own[0].Action == touch.Rename && len(edits[own[0].To]) == 1 && edits[own[0].To][0].Created
}

func usesWithSubagents(t *streams.Trail, session streams.Stream) (uses []Use, err error) {
	all := []streams.Stream{session}
	for info, err := range t.Reader.Directory(session.Session()+"/", false) {
		if err != nil {
			return nil, err
		}
		if info.Agent == session.Agent() {
			all = append(all, streams.Stream{Info: info})
		}
	}
	for _, s := range all {
		for use, err := range Uses(t, s, when.FromMicros(when.Min), when.FromMicros(when.Max)) {
			if err != nil {
				return nil, err
			}
			uses = append(uses, use)
		}
	}
	slices.SortStableFunc(uses, byEnd)
	return uses, nil
}

// netOf sums a file's edits up. It returns false if they came to nothing.
func netOf(edits []Edit, now *state) (net Net, changed bool) {
	first, isGone := edits[0], now.deletedBy != 0
	net = Net{Path: first.Path, Action: "edit", Uncertain: now.doubt}
	// A read since the last edit may have shown a formatter's work.
	after := now.whole()
	if after == nil {
		after = edits[len(edits)-1].After
	}
	switch {
	case first.Created && isGone:
		return net, false
	case first.Created:
		net.Action = "create"
	case isGone:
		net.Action, net.Uncertain, after = "delete", nil, new("")
	}
	net.Complete = first.Before != nil && after != nil
	var each strings.Builder
	for _, e := range edits {
		net.Edits = append(net.Edits, e.Seq)
		if !net.Complete {
			hunks, _ := e.Diff()
			each.WriteString(string(hunks))
		}
	}
	net.Diff = Hunks(each.String())
	if net.Complete {
		net.Diff = compare(*first.Before, *after)
	}
	net.Added, net.Removed = net.Diff.Count()
	return net, !net.Complete || net.Diff != "" || net.Action != "edit"
}
