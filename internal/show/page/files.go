package page

import (
	"slices"

	"github.com/ansdb/ansdb/internal/judge/shell"
	"github.com/ansdb/ansdb/internal/projection/files"
	"github.com/ansdb/ansdb/internal/projection/streams"
	"github.com/ansdb/ansdb/internal/projection/trail"
)

// File is a file as the record has it at a moment.
type File struct {
	Path string `json:"path"`
	// Seq is the last call that read or changed it, or 0 if there is none.
	Seq       uint64       `json:"seq"`
	IsDeleted bool         `json:"deleted"`
	Doubt     *files.Doubt `json:"doubt"`
	Rows      []FileRow    `json:"rows"`
}

// FileRow is a line, or a gap.
type FileRow struct {
	Text string `json:"text,omitzero"`
	// IsUnseen says that the session neither read nor wrote the line.
	IsUnseen bool `json:"unseen,omitzero"`
	// Gap is how many lines the record doesn't give, or -1 if that is unknown too.
	Gap int `json:"gap,omitzero"`
}

// File rebuilds a file just after an event, or with 0 at the page's end. Its path is from the session's folder.
func (r *Reader) File(s streams.Stream, path string, seq uint64) (File, error) {
	then, err := r.through(seq)
	if err != nil {
		return File{}, err
	}
	folder, err := files.Open(then, s.Info).Folder()
	if err != nil {
		return File{}, err
	}
	return rebuild(files.NewFinder(then), files.Clean(shell.Resolve(folder, path)), s)
}

func rebuild(finder *files.Finder, path string, s streams.Stream) (File, error) {
	rebuilt, err := finder.File(path, s.Info)
	if err != nil {
		return File{}, err
	}
	f := File{Path: path, Seq: rebuilt.Seq, IsDeleted: rebuilt.DeletedBy != nil, Doubt: rebuilt.Uncertain, Rows: []FileRow{}}
	if f.Seq == 0 {
		return f, nil
	}
	var texts []string
	for line, gap := range rebuilt.All() {
		switch {
		case line != nil:
			f.Rows = append(f.Rows, FileRow{IsUnseen: !line.Seen})
			texts = append(texts, line.Text)
		case gap.Lines != nil:
			f.Rows = append(f.Rows, FileRow{Gap: *gap.Lines})
		default:
			f.Rows = append(f.Rows, FileRow{Gap: -1})
		}
	}
	texts = maskLines(texts)
	for i := range f.Rows {
		if f.Rows[i].Gap == 0 {
			f.Rows[i].Text, texts = texts[0], texts[1:]
		}
	}
	return f, nil
}

// FileVersion is a file from one time on, as a change to the version before. Its rows stand
// between the first KeptFirst and the last KeptLast of that one's.
type FileVersion struct {
	File
	// Time is in milliseconds.
	Time      float64 `json:"time"`
	KeptFirst int     `json:"kept_first"`
	KeptLast  int     `json:"kept_last"`
}

// FileVersions rebuilds each file after each of a session's calls that read or changed it, by its
// path from the session's folder. It uses the calls of the session's family, and no others.
func (r *Reader) FileVersions(s streams.Stream, family Family) (map[string][]FileVersion, error) {
	folder, err := files.Open(r.Trail.Reader, s.Info).Folder()
	if err != nil {
		return nil, err
	}
	var members []trail.Info
	for _, member := range family {
		members = append(members, member.Info)
	}
	versions, lastRows := map[string][]FileVersion{}, map[string][]FileRow{}
	for use, err := range files.Uses(r.Trail, s, beginning, r.Now()) {
		if err != nil {
			return nil, err
		}
		if use.Path == "" || use.ResultSeq == 0 {
			continue
		}
		then, err := r.through(use.ResultSeq)
		if err != nil {
			return nil, err
		}
		file, err := rebuild(files.NewFinder(then).Among(members), use.Path, s)
		if err != nil {
			return nil, err
		}
		path, _ := files.Within(folder, use.Path)
		version := changeOf(lastRows[path], file)
		version.Time, lastRows[path] = float64(then.Valid)/1000, file.Rows
		versions[path] = append(versions[path], version)
	}
	for _, list := range versions {
		// Calls that overlap may end in another order, but each version builds on the one before.
		for i := 1; i < len(list); i++ {
			list[i].Time = max(list[i].Time, list[i-1].Time)
		}
	}
	return versions, r.ctx.Err()
}

func changeOf(before []FileRow, file File) FileVersion {
	v, rows := FileVersion{File: file}, file.Rows
	shared := min(len(before), len(rows))
	for v.KeptFirst < shared && before[v.KeptFirst] == rows[v.KeptFirst] {
		v.KeptFirst++
	}
	for v.KeptFirst+v.KeptLast < shared && before[len(before)-1-v.KeptLast] == rows[len(rows)-1-v.KeptLast] {
		v.KeptLast++
	}
	v.Rows = slices.Clone(rows[v.KeptFirst : len(rows)-v.KeptLast])
	return v
}
