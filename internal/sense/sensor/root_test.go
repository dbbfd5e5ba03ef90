package sensor

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/ansdb/ansdb/internal/storetest"
)

func TestOpenRoot(t *testing.T) {
	dir := storetest.Folder(t, storetest.Files{"ops/config/wake.tmpl": "x", "file": ""})
	t.Chdir(dir)
	for path, want := range map[string]string{"gone": "the work root", "file": "is not a folder"} {
		_, err := OpenRoot(path)
		storetest.WantError(t, err, want)
	}
	root, err := OpenRoot("ops")
	storetest.Check(t, err)
	storetest.Equal(t, "a file in config/", root.Config("wake.tmpl"), filepath.Join(dir, "ops", "config", "wake.tmpl"))
	storetest.Equal(t, "a missing one", root.Config("crontab"), "")
}

func TestWithNoRootTheCurrentFolderIsNotRead(t *testing.T) {
	t.Chdir(storetest.Folder(t, storetest.Files{"config/wake.tmpl": "x", "inbox/finch/a": "", "sensors/a": "#!/bin/sh\n"}))
	root, err := OpenRoot("")
	storetest.Check(t, err)
	inbox, err := root.Inbox("finch", time.Time{})
	storetest.Check(t, err)
	scripts, err := root.scripts()
	storetest.Check(t, err)
	if root.Config("wake.tmpl") != "" || inbox.Unread != 0 || len(scripts) != 0 {
		t.Errorf("it found %q, %+v and %q", root.Config("wake.tmpl"), inbox, scripts)
	}
}

func TestInbox(t *testing.T) {
	files := storetest.Files{"inbox/finch/b.md": "", "inbox/finch/a.md": "", "inbox/finch/.draft": "", "inbox/finch/read/c.md": "", "inbox/d.md": ""}
	for i := range 25 {
		files[fmt.Sprintf("inbox/busy/%02d", i)] = ""
	}
	dir := storetest.Folder(t, files)
	storetest.Check(t, os.Chtimes(filepath.Join(dir, "inbox", "finch", "b.md"), time.Time{}, storetest.Minute(5)))
	for _, test := range []struct {
		agent string
		at    time.Time
		want  string
	}{
		{"finch", time.Time{}, "2 [a.md b.md]"},
		{"finch", storetest.Minute(5), "1 [b.md]"},
		{"finch", storetest.Minute(4), "0 []"},
		{"new", time.Time{}, "0 []"},
		{"busy", time.Time{}, "25 [00 01 02 03 04 05 06 07 08 09 10 11 12 13 14 15 16 17 18 19]"},
	} {
		inbox, err := Root(dir).Inbox(test.agent, test.at)
		storetest.Check(t, err)
		storetest.Equal(t, fmt.Sprint(test.agent, " at ", test.at), fmt.Sprint(inbox.Unread, inbox.Files), test.want)
	}
	for _, agent := range []string{"..", ".", "../config", "/finch", "finch/..", "finch/"} {
		_, err := Root(dir).Inbox(agent, time.Time{})
		storetest.WantError(t, err, "names no folder inside the inbox")
	}
}
