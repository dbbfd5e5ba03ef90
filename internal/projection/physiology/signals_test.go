package physiology_test

import (
	"fmt"
	"testing"

	"github.com/ansdb/ansdb/internal/storetest"
)

func said(session string, second int) string {
	return fmt.Sprintf(`{"kind":"message","agent":"finch","session":%q,"valid_from":%d,"body":{"text":""}}`+"\n", session, second)
}

func gpu(level string, second int) string {
	return fmt.Sprintf(`{"kind":"signal","agent":"finch","valid_from":%d,"body":{"name":"gpu","level":%q}}`+"\n", second, level)
}

func TestAnAgentsSignalReachesItsActiveSessions(t *testing.T) {
	const left = `{"kind":"other","id":"hook:1","agent":"finch","session":"a","valid_from":20,"body":{"ends_session":true}}` + "\n"
	for name, c := range map[string]struct {
		events string
		want   []string
	}{
		"not one that is over":     {said("a", 10) + said("b", 9000) + gpu("critical", 9010), []string{"a|10|clear", "b|9010|block"}},
		"but one that has paused":  {said("a", 10) + said("b", 20) + gpu("critical", 1000), []string{"a|1000|block", "b|1000|block"}},
		"the last, however old":    {said("a", 10) + said("b", 20) + gpu("critical", 9000), []string{"a|10|clear", "b|9000|block"}},
		"not one that has left":    {said("b", 5) + said("a", 10) + left + gpu("critical", 30), []string{"a|10|clear", "b|30|block"}},
		"one that is taken up":     {said("a", 10) + said("b", 20) + gpu("critical", 9000) + said("a", 9500), []string{"a|9500|block", "b|9000|block"}},
		"an old one keeps its end": {said("a", 10) + gpu("warn", 20) + said("b", 9000) + gpu("ok", 9010), []string{"a|20|watch", "b|9010|clear"}},
		"a subagent is no other":   {said("a", 10) + said("a/x", 9000) + gpu("warn", 9010), []string{"a|9010|watch", "a/x|9010|watch"}},
	} {
		t.Run(name, func(t *testing.T) {
			db := storetest.With(t, c.events)
			storetest.Want(t, db, "SELECT session, unixepoch(time), severity FROM pain ORDER BY 1", c.want...)
			storetest.Want(t, db, "SELECT session, unixepoch(time), severity FROM pain FOR VALID_TIME ALL "+
				"QUALIFY row_number() OVER (PARTITION BY session ORDER BY time DESC) = 1 ORDER BY 1", c.want...)
		})
	}
}
