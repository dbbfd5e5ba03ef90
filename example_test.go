package ansdb_test

import (
	"context"
	"fmt"
	"log"
	"os"
	"time"

	"github.com/ansdb/ansdb"
)

// Record a failed test run, then ask what the agent knew a minute later.
func Example() {
	ctx := context.Background()
	dir, err := os.MkdirTemp("", "ansdb-example-")
	check(err)
	defer func() { check(os.RemoveAll(dir)) }()
	db, err := ansdb.Open(ctx, dir)
	check(err)
	defer func() { check(db.Close()) }()

	nine := time.Date(2025, 3, 4, 9, 0, 0, 0, time.UTC)
	_, err = db.Append(ctx, []ansdb.Entry{
		{Kind: "tool.call", Agent: "finch", Session: "s1", ValidFrom: nine,
			Body: []byte(`{"call_id":"c1","tool":"Bash","input":{"command":"pytest -q"}}`)},
		{Kind: "tool.result", Agent: "finch", Session: "s1", ValidFrom: nine.Add(4 * time.Second),
			Body: []byte(`{"call_id":"c1","exit_code":1,"output":"1 failed, 11 passed in 3.41s"}`)},
	})
	check(err)

	knew, err := db.Knew(ctx, ansdb.Question{Agent: "finch", At: nine.Add(time.Minute)})
	check(err)
	fmt.Println(knew.LastCheck.Command, "->", knew.LastCheck.Summary)

	result, err := db.Query(ctx, "SELECT runner, outcome, duration_ms FROM tool_calls")
	check(err)
	for row, err := range result.Rows() {
		check(err)
		fmt.Println(row...)
	}

	report, err := db.Verify(ctx)
	check(err)
	fmt.Println("verified up to seq", report.Head.Seq)
	// Output:
	// pytest -q -> 1 failed, 11 passed in 3.41s
	// pytest failed 4000
	// verified up to seq 2
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}
