package ledger_test

import (
	"github.com/ansdb/ansdb/internal/projection"
	"github.com/ansdb/ansdb/ledger"
)

// The projections import the ledger, so only an external test can hand them to its fault tests.
func init() { ledger.ProductIndexers = projection.Indexers }
