//go:build !sqlite_fts5

package main

// go-sqlite3 has FTS5 only with the tag sqlite_fts5.
const fullTextModule = "fts4"
