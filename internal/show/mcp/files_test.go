package mcp

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/ansdb/ansdb/internal/storetest"
)

func TestFileAndBlame(t *testing.T) {
	path, text := filepath.Join(t.TempDir(), "long.py"), ""
	for i := range 2000 {
		text += fmt.Sprintf("value_%d = \"a line of text\"\n", i+1)
	}
	storetest.Check(t, os.WriteFile(path, []byte("private = True\n"+text), 0o600))
	c := inMemory(t, serverOf(storetest.With(t, stuck+fmt.Sprintf(
		`{"kind":"tool.result","agent":"finch","session":"s1","body":{"call_id":"2","tool":"Write","outcome":"ok","input":{"file_path":%q,"content":%q}}}`, path, text))))

	var lines []string
	for from := 0; from > 0 || lines == nil; {
		var page filePage
		storetest.Check(t, json.Unmarshal([]byte(c.call("file", fmt.Sprintf(`{"path":"long.py","from":%d}`, from), false)), &page))
		lines, from = append(lines, page.Lines...), page.Next
	}
	if len(lines) != 2000 || lines[1999] != `2000|value_2000 = "a line of text"` {
		t.Errorf("the pages have %d lines, up to %s", len(lines), lines[len(lines)-1])
	}
	c.call("file", `{"path":"long.py","session":"s1","agent":"finch"}`, false, `"session":"s1"`)
	c.call("file", `{"path":"long.py","session":"s1","agent":"wren"}`, true, "wren")
	c.call("file", `{"path":"long.py","at_seq":3}`, true, "no call had read or changed")

	blamed := c.call("blame", fmt.Sprintf(`{"path":%q,"last_line":9}`, path), false, `[{"first_line":2,"last_line":9,"agent":"finch"`, `"instruction":"Ship it"`)
	if strings.Contains(blamed, "private") {
		t.Errorf("it shows the file: %s", blamed)
	}
	c.call("blame", fmt.Sprintf(`{"path":%q}`, filepath.Dir(path)), true, "is not a file")
}
