// Package closereport finds the reports in which agents say that a piece of work
// is closed, and whether each names an artifact and a proof. It changes no file.
package closereport

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/ansdb/ansdb"
	"github.com/ansdb/ansdb/internal/text/rawjson"
	"github.com/ansdb/ansdb/internal/text/yamlfile"
	"github.com/ansdb/ansdb/ledger"
	"github.com/ansdb/ansdb/projections/kind"
)

// Report is one close report.
type Report struct {
	// File is its path within the inbox, with forward slashes.
	File string `json:"file"`
	// Agent is the one that it names, or else the folder of the inbox that it is in.
	Agent       string `json:"agent"`
	Title       string `json:"title"`
	Artifact    string `json:"artifact"`
	Proof       string `json:"proof"`
	HasArtifact bool   `json:"has_artifact"`
	HasProof    bool   `json:"has_proof"`
	Complete    bool   `json:"complete"`
	// SHA256 is that of its text, as UTF-8 with line feeds.
	SHA256 string `json:"sha256"`
	// Seq is its event, once [Listing.Record] has run.
	Seq uint64 `json:"seq,omitempty"`
}

// Problem is a file or folder that could not be read, and so may hide a report.
type Problem struct {
	File  string `json:"file"`
	Error string `json:"error"`
}

// Listing is what an inbox holds.
type Listing struct {
	Inbox      string    `json:"inbox"`
	Total      int       `json:"total"`
	Complete   int       `json:"complete"`
	Incomplete int       `json:"incomplete"`
	Reports    []Report  `json:"reports"`
	Unreadable []Problem `json:"unreadable"`
	// Written says that Record ran. It appended Recorded events, and found the rest there.
	Written         bool `json:"written"`
	Recorded        int  `json:"recorded"`
	AlreadyRecorded int  `json:"already_recorded"`
}

var readers = map[string]func([]byte) (fields, error){".md": readMarkdown, ".markdown": readMarkdown, ".json": readJSON}

// Scan lists the close reports under a folder, by path, leaving out what is hidden.
// If the folder is optional, a missing one is empty.
func Scan(ctx context.Context, inbox string, optional bool) (l *Listing, err error) {
	l = &Listing{Reports: []Report{}, Unreadable: []Problem{}}
	if l.Inbox, err = filepath.Abs(inbox); err != nil {
		return nil, err
	}
	switch info, err := os.Stat(l.Inbox); {
	case optional && errors.Is(err, fs.ErrNotExist):
		return l, nil
	case err != nil:
		return nil, fmt.Errorf("the inbox: %w", err)
	case !info.IsDir():
		return nil, fmt.Errorf("the inbox, %s, is not a folder", inbox)
	}
	// A report's id has its path, which must not depend on how the folder was spelt.
	if l.Inbox, err = filepath.EvalSymlinks(l.Inbox); err != nil {
		return nil, err
	}
	return l, filepath.WalkDir(l.Inbox, func(path string, entry fs.DirEntry, err error) error {
		if path == l.Inbox {
			return err
		}
		name := strings.TrimPrefix(filepath.ToSlash(strings.TrimPrefix(path, l.Inbox)), "/")
		hidden := strings.HasPrefix(entry.Name(), ".")
		if hidden && entry.IsDir() {
			return fs.SkipDir
		} else if err == nil && !hidden {
			err = l.consider(path, name)
		}
		if err != nil {
			l.Unreadable = append(l.Unreadable, Problem{name, err.Error()})
		}
		return ctx.Err()
	})
}

func (l *Listing) consider(path, name string) error {
	read := readers[strings.ToLower(filepath.Ext(path))]
	if read == nil {
		return nil
	} else if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
		return err
	}
	text, err := yamlfile.ReadText(path)
	if err != nil {
		return err
	}
	f, err := read(text)
	if err != nil || !f.isCloseReport(filepath.Base(path)) {
		return err
	}
	digest := sha256.Sum256(text)
	r := Report{File: name, Agent: f[agent], Title: cmp.Or(f[title], f[firstHeading]), Artifact: f[artifact], Proof: f[proof], SHA256: hex.EncodeToString(digest[:])}
	if folder, _, nested := strings.Cut(name, "/"); nested && r.Agent == "" {
		r.Agent = folder
	}
	r.HasArtifact, r.HasProof = r.Artifact != "", r.Proof != ""
	r.Complete = r.HasArtifact && r.HasProof
	if r.Complete {
		l.Complete++
	} else {
		l.Incomplete++
	}
	l.Total, l.Reports = l.Total+1, append(l.Reports, r)
	return nil
}

// Record appends an event for each report whose path and text the ledger hasn't seen together.
func (l *Listing) Record(ctx context.Context, db *ansdb.DB) error {
	l.Written = true
	if len(l.Reports) == 0 {
		return nil
	}
	var entries []ansdb.Entry
	for _, r := range l.Reports {
		path := filepath.Join(l.Inbox, r.File)
		id := sha256.Sum256([]byte(path + "\x00" + r.SHA256))
		body := rawjson.Builder{}.Text("file", path).Text("title", r.Title).Text("artifact", r.Artifact).Text("proof", r.Proof).Text("sha256", r.SHA256)
		entries = append(entries, ansdb.Entry{
			Kind: kind.CloseReport, Agent: strings.ToValidUTF8(r.Agent, "\uFFFD"), ID: fmt.Sprintf("%s:%x", kind.CloseReport, id), Body: []byte(body.Done()),
		})
	}
	result, err := db.Append(ctx, entries, ledger.KeepFirst())
	for i, receipt := range result.Receipts {
		l.Reports[i].Seq = receipt.Seq
	}
	l.Recorded, l.AlreadyRecorded = result.Appended, result.Duplicates
	return err
}
