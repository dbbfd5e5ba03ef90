// Package demo tells a synthetic story with the real product.
package demo

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"time"

	"github.com/ansdb/ansdb"
	"github.com/ansdb/ansdb/fixtures"
	"github.com/ansdb/ansdb/internal/keep/erasure"
	"github.com/ansdb/ansdb/internal/projection/files"
	"github.com/ansdb/ansdb/internal/projection/streams"
	"github.com/ansdb/ansdb/internal/record/intake"
	"github.com/ansdb/ansdb/internal/sense/diagnosis"
	"github.com/ansdb/ansdb/internal/show/answer"
	"github.com/ansdb/ansdb/internal/show/filetext"
	"github.com/ansdb/ansdb/internal/show/integrity"
	"github.com/ansdb/ansdb/internal/text/render"
	"github.com/ansdb/ansdb/internal/witness"
	"github.com/ansdb/ansdb/ledger"
	"github.com/ansdb/ansdb/query"
)

// maxWidth is the most columns that the demo takes, however wide the terminal is.
const maxWidth = 100

const (
	agent   = "finch"
	claimed = "2025-03-04 09:02:30"
	stuck   = "2025-03-04 09:06:20"
	source  = "upload.py"
	secret  = "sk-live-4242"
	reason  = "a leaked key"

	beliefs = "SELECT value, valid_from, record_from, record_to FROM facts\n" +
		"    FOR VALID_TIME AS OF '" + claimed + "' FOR RECORD_TIME ALL"
	grades = "SELECT skill, grade, findings[0].detail AS why FROM grades"
)

// scene is a remark, and the command that bears it out. play does what the command
// does, and a test of cmd/ansdb types each into a shell and compares the two.
type scene struct {
	remark, command string
	play            func(*stage, context.Context) error
}

var scenes = []scene{
	{"In a synthetic story, the agent finch twice says that the tests pass. Do they?", "ansdb witness claims", (*stage).claims},
	{"What did it know when it first said so?", "ansdb knew " + agent + " --at '" + claimed + "'", (*stage).knew},
	{"And what did the code say then? The loop runs once too often:", "ansdb file " + source + " --at '" + claimed + "'", (*stage).file},
	{"CI was already red. The ledger learned that later, and keeps both beliefs:", `ansdb query "` + beliefs + `"`, (*stage).beliefs},
	{"Was it stuck? Live, a hook tells the model so.", "ansdb pain status " + agent + " --at '" + stuck + "'", (*stage).pain},
	{`Later it saves a failed upload as a "verified" skill. The witness grades it:`, `ansdb query "` + grades + `"`, (*stage).grades},
	{"It also leaks a key. Sign the record, erase the key, and check the signature:", "ansdb anchor > today.anchor && ansdb anchor --public-key > ansdb.vkey", (*stage).anchor},
	{"", "ansdb erase --match " + secret + " --reason '" + reason + "' --yes", (*stage).erase},
	{"", "ansdb verify --anchor today.anchor --key ansdb.vkey", (*stage).verify},
}

const nextSteps = `  ansdb setup                          # imports your agents' logs, and records them live
  ansdb sessions                       # and then: ansdb show SESSION
  ansdb witness claims                 # did the tests really pass?
  ansdb knew --at '2h ago'             # what did the agent know?
`

// Invitation leads from the demo into the REPL.
const Invitation = "Or ask here: try KNEW AT '2025-03-04T09:08:00Z'; or .help. Ctrl-D leaves."

// Load puts the story in an empty store.
func Load(ctx context.Context, db *ansdb.DB) (events int, err error) {
	story, err := fixtures.Files.Open("story.jsonl")
	if err != nil {
		return 0, err
	}
	open := func() (*ansdb.DB, error) { return db, nil }
	summary, err := intake.Append(ctx, story, open, intake.Options{Name: "the story", Zone: time.UTC, Backfill: true})
	return summary.Appended, errors.Join(err, story.Close())
}

// Outcome is the demo as JSON.
type Outcome struct {
	Events  int                  `json:"events"`
	Claims  []witness.Claim      `json:"claims"`
	Knew    []*query.Knowledge   `json:"knew"`
	File    *files.File          `json:"file"`
	Pain    diagnosis.PainReport `json:"pain"`
	Anchor  string               `json:"anchor"`
	Erasure erasure.Outcome      `json:"erasure"`
	Verify  integrity.Verdict    `json:"verify"`
}

// stage is what the scenes share.
type stage struct {
	db    *ansdb.DB
	out   io.Writer
	style render.Style
	key   string
	Outcome
}

// Play loads the story into an empty store, and writes each scene for a person to read.
func Play(ctx context.Context, db *ansdb.DB, w io.Writer, style render.Style) (_ Outcome, err error) {
	style.Width = min(cmp.Or(style.Width, maxWidth), maxWidth)
	s := &stage{db: db, out: w, style: style}
	if s.Events, err = Load(ctx, db); err != nil {
		return Outcome{}, err
	}
	gap := ""
	for _, scene := range scenes {
		if scene.remark != "" {
			fmt.Fprintf(w, "%s%s\n", gap, style.Bold(scene.remark))
		}
		gap = "\n"
		fmt.Fprintln(w, style.Dim("$"), scene.command)
		if err := scene.play(s, ctx); err != nil {
			return Outcome{}, err
		}
	}
	_, err = fmt.Fprintf(w, "\n%s\n%s", style.Bold("Next, in your shell, on your own logs:"), nextSteps)
	return s.Outcome, err
}

func (s *stage) claims(ctx context.Context) (err error) {
	if s.Claims, err = witness.Claims(ctx, s.db, witness.ClaimsQuestion{}); err != nil {
		return err
	}
	return witness.PrintClaims(s.out, s.Claims, s.style)
}

func (s *stage) knew(ctx context.Context) error {
	return s.query(ctx, "KNEW '"+agent+"' AT '"+claimed+"'")
}

func (s *stage) file(ctx context.Context) error {
	at, timeErr := time.Parse(time.DateTime, claimed)
	view, err := s.db.View(ctx)
	if err := cmp.Or(timeErr, err); err != nil {
		return err
	}
	s.File, err = files.Rebuild(view, files.Question{Path: source, Moment: streams.Moment{At: at}, Zone: time.UTC})
	if err != nil {
		return err
	}
	return filetext.File(s.out, s.File, s.style)
}

func (s *stage) beliefs(ctx context.Context) error { return s.query(ctx, beliefs) }

func (s *stage) grades(ctx context.Context) error { return s.query(ctx, grades) }

func (s *stage) query(ctx context.Context, statement string) error {
	result, err := s.db.Query(ctx, statement)
	if err != nil {
		return err
	} else if k := result.Knowledge(); k != nil {
		s.Knew = append(s.Knew, k)
	}
	_, err = answer.Result(s.out, result, render.Table, s.style)
	return err
}

func (s *stage) pain(ctx context.Context) error {
	at, err := time.Parse(time.DateTime, stuck)
	if err != nil {
		return err
	}
	reading, err := diagnosis.Read(ctx, s.db, diagnosis.Question{Agent: agent, At: at})
	if err != nil {
		return err
	}
	s.Pain = diagnosis.Report(reading.Pain)
	return diagnosis.PrintPain(s.out, reading, s.style)
}

func (s *stage) anchor(ctx context.Context) error {
	checkpoint, err := s.db.Anchor(ctx, "")
	s.Anchor, s.key = string(checkpoint.Signed), checkpoint.Key
	return err
}

func (s *stage) erase(ctx context.Context) error {
	view, err := s.db.View(ctx)
	if err != nil {
		return err
	}
	plan, err := erasure.Find(view, nil, secret)
	if err != nil {
		return err
	}
	erased, err := s.db.Erase(ctx, ledger.Erasure{Seqs: plan.Seqs(), Reason: reason, Secret: secret})
	if err != nil {
		return err
	}
	s.Erasure = erasure.Outcome{Erased: len(erased.Seqs), Head: &erased.Head, Plan: plan}
	return s.Erasure.Write(s.out, s.style)
}

func (s *stage) verify(ctx context.Context) error {
	checkpoint, err := ledger.OpenCheckpoint([]byte(s.Anchor), s.key)
	if err != nil {
		return err
	}
	report, err := s.db.Verify(ctx, ledger.Anchored(checkpoint))
	if err != nil {
		return err
	}
	s.Verify = integrity.Of(report)
	return integrity.Print(s.out, report, s.style)
}
