package answer

import (
	"slices"
	"strconv"
	"strings"

	"github.com/ansdb/ansdb/internal/projection/files"
	"github.com/ansdb/ansdb/internal/text/render"
	"github.com/ansdb/ansdb/query"
)

// NotCompared is said of a compaction whose summary is unknown.
const NotCompared = "unknown: the summary is not on record, so no words were compared"

// maxLost keeps KNEW to one screen.
const maxLost = 3

// Path returns a path as seen from a session's folder, or as it is if it lies outside.
func Path(folder, path string) string {
	if folder == "" {
		return path
	}
	// A report asks at every moment, and few paths need cleaning.
	if len(path) > len(folder)+1 && path[len(folder)] == '/' && strings.HasPrefix(path, folder) {
		return path[len(folder)+1:]
	}
	if inner, inside := files.Within(folder, files.Clean(path)); inside {
		return inner
	}
	return path
}

// Ranges writes the lines that were read, to follow a path. It is "" if they are unknown.
func Ranges(whole bool, ranges [][2]int) string {
	const most = 3
	if whole {
		return " (whole)"
	}
	var parts []string
	for _, r := range ranges[:min(len(ranges), most)] {
		parts = append(parts, strconv.Itoa(r[0])+"-"+strconv.Itoa(r[1]))
	}
	if len(ranges) > most {
		parts = append(parts, "…")
	}
	if parts == nil {
		return ""
	}
	return ":" + strings.Join(parts, ",")
}

// files leaves the reads that were lost to screen.lost.
func (s screen) files(f query.Files, lost *query.Lost) {
	edit := func(path string) (string, query.Citation) { return Path(f.Folder, path), f.LastEdit[path] }
	s.paths("edited since", f.EditedSinceCheck, edit, render.Yellow)
	s.paths("edited", f.Edited[min(len(f.EditedSinceCheck), len(f.Edited)):], edit, "")
	isLost := map[string]bool{}
	for _, path := range lostPaths(lost) {
		isLost[path] = true
	}
	s.paths("read", slices.DeleteFunc(slices.Clone(f.Read), func(path string) bool { return isLost[path] }), describeRead(f), "")
	label := "stale reads"
	for _, c := range f.ChangedElsewhere[:min(len(f.ChangedElsewhere), maxLost)] {
		citation := &render.Citation{Seq: c.Seq}
		by := ", changed by " + strings.TrimSpace(render.Clip(c.Agent, 12)+" "+shortName(c.Session))
		s.Line(label, ending(Path(f.Folder, c.Path), s.Room(citation)-render.Width(by))+by, render.Yellow, citation)
		label = ""
	}
	s.more(len(f.ChangedElsewhere)-maxLost, "file")
}

// shortName returns the start of each part of a session's name, which is how people give it.
func shortName(session string) string {
	const most = 8
	parts := strings.Split(session, "/")
	for i, part := range parts {
		if runes := []rune(part); len(runes) > 2*most {
			parts[i] = string(runes[:most])
		}
	}
	return strings.Join(parts, "/")
}

func describeRead(f query.Files) func(string) (string, query.Citation) {
	return func(path string) (string, query.Citation) {
		return Path(f.Folder, path) + Ranges(f.Lines[path].Whole, f.Lines[path].Ranges), f.LastRead[path]
	}
}

func (s screen) paths(label string, paths []string, describe func(string) (string, query.Citation), colour string) {
	for _, path := range paths[:min(len(paths), maxFiles)] {
		text, citation := describe(path)
		s.Line(label, ending(text, s.Room(cite(citation))), colour, cite(citation))
		label = ""
	}
	s.more(len(paths)-maxFiles, "file")
}

// ending cuts a path to a width. Its end says more than its start.
func ending(path string, room int) string {
	const narrowest = 12
	runes := []rune(path)
	room = max(room, narrowest)
	if len(runes) <= room {
		return path
	}
	return "…" + string(runes[len(runes)-room+1:])
}

// more counts the items that a list left out, if there are any.
func (s screen) more(n int, noun string) {
	if n > 0 {
		s.Line("", "and "+render.Count(n, "more "+noun), render.Dim, nil)
	}
}

func lostPaths(lost *query.Lost) (paths []string) {
	if lost == nil {
		return nil
	}
	for _, file := range lost.Files {
		paths = append(paths, file.Path)
	}
	return paths
}

func (s screen) lost(lost *query.Lost, f query.Files) {
	if lost == nil {
		return
	}
	if lost.Cause == "rewind" {
		s.Line("rewound", s.ago(lost.Time), "", cite(lost.Citation))
	}
	label := "lost words"
	if !lost.Compared {
		s.Line(label, NotCompared, render.Dim, nil)
		label = ""
	}
	for _, i := range lost.Instructions[:min(len(lost.Instructions), maxLost)] {
		s.Paragraph(label, i.Text, cite(i.Citation))
		label = ""
	}
	s.more(len(lost.Instructions)-maxLost, "instruction")
	label = "lost checks"
	for _, c := range lost.Failures[:min(len(lost.Failures), maxLost)] {
		s.check(label, &c)
		label = ""
	}
	s.more(len(lost.Failures)-maxLost, "check")
	s.paths("lost reads", lostPaths(lost), describeRead(f), render.Yellow)
}
