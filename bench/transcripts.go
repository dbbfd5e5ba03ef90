package main

import (
	"bufio"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"
)

// writeTranscripts writes synthetic Claude Code transcripts that import as about
// that many events, and returns their size.
func writeTranscripts(dir string, events int) (size int64, err error) {
	g := newGenerator(2)
	for made := 0; made < events && err == nil; {
		session := g.uuid()
		file, createErr := os.Create(filepath.Join(dir, session+".jsonl"))
		if createErr != nil {
			return 0, createErr
		}
		w := bufio.NewWriter(file)
		parent := g.uuid()
		line := func(kind, message, extra string) {
			id := g.uuid()
			n, _ := fmt.Fprintf(w, `{"parentUuid":%q,"isSidechain":false,"userType":"external","cwd":"/src","sessionId":%q,"version":"2.1.0",`+
				`"gitBranch":"main","type":%q,"message":%s,"uuid":%q,"timestamp":%q%s}`+"\n",
				parent, session, kind, message, id, g.tick().Format(time.RFC3339Nano), extra)
			parent, size, made = id, size+int64(n), made+1
		}
		for turn := range sessionEvents / 3 {
			if turn%12 == 0 {
				line("user", fmt.Sprintf(`{"role":"user","content":"%s"}`, g.text(400)), "")
			}
			response, call := g.random.Uint64(), g.random.Uint64()
			reply := func(block string) {
				line("assistant", fmt.Sprintf(`{"id":"msg_%x","type":"message","role":"assistant","model":"model-1","content":[%s],"stop_reason":null,`+
					`"usage":{"input_tokens":4,"cache_creation_input_tokens":512,"cache_read_input_tokens":%d,"output_tokens":120,"service_tier":"standard"}}`,
					response, block, 1000*turn), fmt.Sprintf(`,"requestId":"req_%x"`, response))
			}
			if made++; turn%2 == 0 {
				reply(fmt.Sprintf(`{"type":"text","text":"%s"}`, g.text(800)))
			}
			tool, input, fails := g.call()
			reply(fmt.Sprintf(`{"type":"tool_use","id":"toolu_%x","name":%q,"input":%s}`, call, tool, input))
			output := g.text(1100)
			line("user", fmt.Sprintf(`{"role":"user","content":[{"tool_use_id":"toolu_%x","type":"tool_result","content":"%s","is_error":%t}]}`, call, output, fails),
				fmt.Sprintf(`,"toolUseResult":{"stdout":"%s","stderr":"","interrupted":false}`, output))
		}
		err = errors.Join(w.Flush(), file.Close())
	}
	return size, err
}
