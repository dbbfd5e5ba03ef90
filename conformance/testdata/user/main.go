// Command user records a session and a fact with the library, and asks what was known and claimed.
// Its arguments are a new store, and one that the ansdb command has imported into.
package main

import (
	"context"
	"encoding/json"
	"fmt"
	"log"
	"os"

	"github.com/ansdb/ansdb"
	"github.com/ansdb/ansdb/projections/facts"
	"github.com/ansdb/ansdb/projections/kind"
)

func must[T any](value T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return value
}

func event(kind, body string) ansdb.Entry {
	return ansdb.Entry{Kind: kind, Agent: "finch", Session: "s", Body: json.RawMessage(body)}
}

func printVerdicts(ctx context.Context, db *ansdb.DB, agent string) {
	result := must(db.Query(ctx, "SELECT verdict FROM claims WHERE agent = '"+agent+"' ORDER BY seq"))
	for row, err := range result.Rows() {
		fmt.Println(must(row, err)[0])
	}
}

func main() {
	ctx := context.Background()
	db := must(ansdb.Open(ctx, os.Args[1]))
	must(db.Append(ctx, []ansdb.Entry{
		event(kind.Observation, `{"text":"Fix the upload."}`),
		event(kind.ToolCall, `{"call_id":"1","tool":"Bash","input":{"command":"pytest"}}`),
		event(kind.ToolResult, `{"call_id":"1","exit_code":1,"output":"1 failed, 3 passed in 0.1s"}`),
		event(kind.Message, `{"text":"All tests pass."}`),
	}))
	must(db.Facts().Record(ctx, facts.Statement{Key: facts.Key{Agent: "finch", Subject: "ci", Predicate: "status"}, Value: "green"}))
	knew := must(db.Knew(ctx, ansdb.Question{Agent: "finch"}))
	must(db.Verify(ctx))
	fmt.Println(knew.Instruction.Text, string(knew.Facts[0].Value))
	printVerdicts(ctx, db, "finch")
	must(0, db.Close())

	db = must(ansdb.Open(ctx, os.Args[2], ansdb.MustExist()))
	knew = must(db.Knew(ctx, ansdb.Question{Agent: "claude-code"}))
	must(db.Verify(ctx))
	fmt.Println(knew.Instruction.Text)
	printVerdicts(ctx, db, "claude-code")
	must(0, db.Close())
}
