//go:build sqlite_fts5

package main

const fullTextModule = "fts5"
