package importtest

import (
	"testing"

	"github.com/ncruces/go-sqlite3"

	"github.com/ansdb/ansdb/internal/storetest"
)

// Database opens a SQLite database for writing, as an agent would, and runs statements on
// it. It stays open until the test ends.
func Database(t testing.TB, path, statements string) *sqlite3.Conn {
	t.Helper()
	conn, err := sqlite3.Open(path)
	storetest.Check(t, err)
	t.Cleanup(func() { storetest.Check(t, conn.Close()) })
	storetest.Check(t, conn.Exec(statements))
	return conn
}
