package importer

import (
	"github.com/ansdb/ansdb/internal/record/importer/atif"
	"github.com/ansdb/ansdb/internal/record/importer/chat"
	"github.com/ansdb/ansdb/internal/record/importer/claudecode"
	"github.com/ansdb/ansdb/internal/record/importer/cline"
	"github.com/ansdb/ansdb/internal/record/importer/codex"
	"github.com/ansdb/ansdb/internal/record/importer/copilot"
	"github.com/ansdb/ansdb/internal/record/importer/cursor"
	"github.com/ansdb/ansdb/internal/record/importer/format"
	"github.com/ansdb/ansdb/internal/record/importer/gemini"
	"github.com/ansdb/ansdb/internal/record/importer/opencode"
	"github.com/ansdb/ansdb/internal/record/importer/otlp"
	"github.com/ansdb/ansdb/internal/record/importer/pi"
)

// formats lists the files of text that can be imported, in the order in which each is tried.
var formats = []format.Format{
	copilot.Format{},
	pi.Format{},
	cline.Format{},
	cursor.Format{},
	codex.Format{},
	gemini.Format{},
	opencode.Format{},
	atif.Format{},
	otlp.Format{},
	claudecode.Format{},
	chat.Format{},
}
