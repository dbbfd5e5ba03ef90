package mcp

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strconv"
	"time"

	"github.com/ansdb/ansdb/internal/projection/files"
	"github.com/ansdb/ansdb/internal/projection/streams"
	"github.com/ansdb/ansdb/internal/text/rawjson"
	"github.com/ansdb/ansdb/ledger"
)

const (
	fileDescription = `Give a file as the record has it at a moment, rebuilt from what agents read, wrote and edited. ` +
		`Each line is "NUMBER|TEXT", with ~ for | if the session had not seen it. Lines that are not on record are a marked gap.`
	blameDescription = `Say which agent's edit wrote the lines of a file on disk, and which instruction it was following. ` +
		`Lines that no agent wrote are left out.`
)

// maxBlamed is the size of the largest file that blame reads.
const maxBlamed = 8 << 20

// momentArguments name a moment by its time or by an event.
type momentArguments struct {
	At    string `json:"at,omitempty" jsonschema:"The moment, such as '2025-07-14 23:17' or '2h ago'. Default: now."`
	AtSeq uint64 `json:"at_seq,omitempty" jsonschema:"In place of at: the moment just after that event."`
}

// viewAt returns the store's present state, and the moment that is asked about.
func (s *server) viewAt(ctx context.Context, in momentArguments) (*ledger.View, streams.Moment, error) {
	at, err := s.moment(ctx, "at", in.At)
	if err == nil && in.At != "" && in.AtSeq != 0 {
		err = errors.New("give at or at_seq, not both")
	}
	if err != nil {
		return nil, streams.Moment{}, err
	}
	db, err := s.store(s.Open)
	if err != nil {
		return nil, streams.Moment{}, err
	}
	view, err := db.View(ctx)
	return view, streams.Moment{At: at, Seq: in.AtSeq}, err
}

type fileArguments struct {
	Path    string `json:"path" jsonschema:"The file's path, or any ending of it that is unique."`
	Session string `json:"session,omitempty" jsonschema:"The start of the name of the session whose seeing to mark. Default: the last to touch the file."`
	Agent   string `json:"agent,omitempty" jsonschema:"That session's agent."`
	From    int    `json:"from,omitempty" jsonschema:"To go on in a long file: the value of next in the last result."`
	momentArguments
}

// filePage is a part of a file that fits a reply.
type filePage struct {
	Path      string       `json:"path"`
	Complete  bool         `json:"complete"`
	Uncertain *files.Doubt `json:"uncertain,omitempty"`
	DeletedBy *uint64      `json:"deleted_by,omitempty"`
	Session   string       `json:"session"`
	Seq       uint64       `json:"seq"`
	Lines     []string     `json:"lines"`
	Next      int          `json:"next,omitempty"`
}

func (s *server) file(ctx context.Context, in fileArguments) (any, error) {
	view, moment, err := s.viewAt(ctx, in.momentArguments)
	if err != nil {
		return nil, err
	}
	here, _ := os.Getwd() // Without it, a path is matched by its ending alone.
	f, err := files.Rebuild(view, files.Question{Path: in.Path, Here: here, Agent: in.Agent, Session: in.Session, Moment: moment, Zone: s.Zone})
	if err != nil {
		return nil, err
	}
	page := filePage{f.Path, f.Complete, f.Uncertain, f.DeletedBy, f.Session, f.Seq, []string{}, 0}
	// The margin is for the other members.
	room, position := maxResult-maxCell, 0
	for line, gap := range f.All() {
		position++
		if position <= in.From {
			continue
		}
		text := describeLine(line, gap)
		encoded, err := rawjson.Marshal(text)
		room -= len(encoded) + len(",")
		if err != nil || room < 0 {
			page.Next = position - 1
			return page, err
		}
		page.Lines = append(page.Lines, text)
	}
	return page, nil
}

func describeLine(line *files.Line, gap *files.Gap) string {
	if gap != nil {
		return "[" + gap.String() + "]"
	}
	number, mark := "?", "~"
	if line.Number != nil {
		number = strconv.Itoa(*line.Number)
	}
	if line.Seen {
		mark = "|"
	}
	return number + mark + clip(line.Text, maxCell)
}

type blameArguments struct {
	Path      string `json:"path" jsonschema:"The file on disk."`
	FirstLine int    `json:"first_line,omitempty" jsonschema:"The first line to trace. Default: 1."`
	LastLine  int    `json:"last_line,omitempty" jsonschema:"The last line to trace. Default: the file's last."`
}

// blamedRun is some lines that one edit wrote. It lacks their text, so that the tool shows
// a model nothing of a file that the record doesn't have.
type blamedRun struct {
	FirstLine   int       `json:"first_line"`
	LastLine    int       `json:"last_line"`
	Agent       string    `json:"agent"`
	Session     string    `json:"session"`
	Seq         uint64    `json:"seq"`
	Time        time.Time `json:"time"`
	Instruction *string   `json:"instruction"`
}

func (s *server) blame(ctx context.Context, in blameArguments) (any, error) {
	info, err := os.Stat(in.Path)
	if err != nil {
		return nil, err
	}
	if !info.Mode().IsRegular() || info.Size() > maxBlamed {
		return nil, fmt.Errorf("%s is not a file of up to %d MiB", in.Path, maxBlamed>>20)
	}
	text, err := os.ReadFile(in.Path)
	if err != nil {
		return nil, err
	}
	view, _, err := s.viewAt(ctx, momentArguments{})
	if err != nil {
		return nil, err
	}
	here, _ := os.Getwd() // Without it, a path is matched by its ending alone.
	lines, _, err := files.Trace(view, files.Question{Path: in.Path, Here: here, Zone: s.Zone}, string(text))
	runs := []blamedRun{}
	for _, l := range lines {
		last := len(runs) - 1
		switch {
		case l.Seq == nil, l.Line < in.FirstLine, in.LastLine > 0 && l.Line > in.LastLine:
		case last >= 0 && runs[last].Seq == *l.Seq && runs[last].LastLine == l.Line-1:
			runs[last].LastLine = l.Line
		default:
			runs = append(runs, blamedRun{l.Line, l.Line, *l.Agent, *l.Session, *l.Seq, *l.Time, l.Instruction})
		}
	}
	return runs, err
}
