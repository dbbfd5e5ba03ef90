package codex_test

import (
	"fmt"
	"testing"

	"github.com/ansdb/ansdb/internal/storetest"
)

func script(code string) string {
	return fmt.Sprintf(`response_item {"type":"custom_tool_call","name":"exec","call_id":"js","input":%q}`, code)
}

func TestAScriptCountsOnlyWhereItsItemsDoNot(t *testing.T) {
	t.Parallel()
	const (
		ran      = `event_msg {"type":"item_completed","item":{"type":"CommandExecution","id":"i","command":["make"],"exit_code":2}}`
		patched  = `event_msg {"type":"patch_apply_end","call_id":"i","success":true,"changes":{"a.py":{"type":"update"}}}`
		misfit   = `event_msg {"type":"patch_apply_end","call_id":"i","success":false,"changes":{"a.py":{"type":"update"}}}`
		turnOver = `event_msg {"type":"turn_aborted"}`
	)
	runs, patches := script(`text(await tools.exec_command({cmd: "make"}))`), script(`await tools.apply_patch(p)`)
	completed, failed := output("js", "Script completed\nOutput:\n"), output("js", "Script failed\nOutput:\nScript error: no")
	yielded, wait := output("js", "Script running with cell ID 4\nOutput:\n"), call("w", "wait", `{"cell_id":"4"}`)
	for name, c := range map[string]struct {
		lines []string
		want  string
	}{
		"a command":              {[]string{runs, ran, completed}, "exec_command|failed"},
		"a patch":                {[]string{patches, patched, completed}, "apply_patch|ok"},
		"no item":                {[]string{runs, completed}, "exec|ok"},
		"only one sort of item":  {[]string{script("tools.apply_patch(p); tools.exec_command(c)"), patched, completed}, "exec|ok\napply_patch|ok"},
		"a patch that threw":     {[]string{patches, failed}, "exec|failed"},
		"a failure with an item": {[]string{patches, misfit, failed}, "apply_patch|failed"},
		"a long command":         {[]string{runs, output("js", "Script completed\nOutput:\n{\"session_id\":7}"), ran}, "exec_command|failed"},
		"a long script":          {[]string{runs, yielded, wait, ran, output("w", "Script completed")}, "wait|ok\nexec_command|failed"},
		"a long one, no item":    {[]string{runs, yielded, wait, output("w", "Script completed")}, "exec|ok\nwait|ok"},
		"cut off":                {[]string{runs, turnOver}, "exec|running"},
		"only arithmetic":        {[]string{script("text(1 + 1)"), completed}, "exec|ok"},
		"a release with no item": {[]string{`session_meta {"id":"s","cli_version":"0.146.0"}`, runs}, "exec|running"},
	} {
		t.Run(name, func(t *testing.T) {
			storetest.Want(t, session(t, c.lines...), "SELECT tool, outcome FROM tool_calls ORDER BY time, seq", c.want)
		})
	}
}
