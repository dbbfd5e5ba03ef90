package page

import (
	"cmp"
	"slices"

	"github.com/ansdb/ansdb/internal/judge/shell"
	"github.com/ansdb/ansdb/internal/projection/files"
	"github.com/ansdb/ansdb/internal/projection/streams"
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
	rebuilt, err := files.NewFinder(then).File(files.Clean(shell.Resolve(folder, path)), s.Info)
	if err != nil {
		return File{}, err
	}
	return fileOf(rebuilt), nil
}

func fileOf(rebuilt *files.File) File {
	f := File{Path: rebuilt.Path, Seq: rebuilt.Seq, IsDeleted: rebuilt.DeletedBy != nil, Doubt: rebuilt.Uncertain, Rows: []FileRow{}}
	if f.Seq == 0 {
		return f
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
	return f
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

// FileVersions returns what [files.Versions] gives, by each file's path from the session's folder.
func (r *Reader) FileVersions(s streams.Stream) (map[string][]FileVersion, error) {
	folder, err := files.Open(r.Trail.Reader, s.Info).Folder()
	if err != nil {
		return nil, err
	}
	versions, lastRows := map[string][]FileVersion{}, map[string][]FileRow{}
	for v, err := range files.Versions(r.Trail, s) {
		if err := cmp.Or(err, r.ctx.Err()); err != nil {
			return nil, err
		}
		path, _ := files.Within(folder, v.Path)
		file := fileOf(v.File)
		version := changeOf(lastRows[path], file)
		version.Time, lastRows[path] = float64(v.From.UnixMicro())/1000, file.Rows
		versions[path] = append(versions[path], version)
	}
	return versions, nil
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
