package importer

import (
	"github.com/ansdb/ansdb/internal/record/importer/hermes"
	"github.com/ansdb/ansdb/internal/record/importer/opencode"
	"github.com/ansdb/ansdb/internal/record/importer/sqlite"
)

// databases lists the SQLite databases that can be imported.
var databases = []sqlite.Format{
	opencode.Format{},
	hermes.Format{},
}
