package git

import (
	"strings"
	"testing"
)

func TestWithoutGitItSaysSo(t *testing.T) {
	t.Setenv("PATH", t.TempDir())
	if _, err := Open(t.Context(), "."); err == nil || !strings.Contains(err.Error(), "git is not installed") {
		t.Errorf("got %v", err)
	}
}

func TestACommitsObjectIsRead(t *testing.T) {
	const object = "tree 1\nparent 2\nauthor A > B <a@example.com> 100 +0200\ncommitter C <c@example.com> 200 -0100\ngpgsig x\n \n author y\n\n\nSubject \nmore\n"
	c := parseCommit("3", nil, object)
	if c.Subject != "Subject" || c.Authored.Unix() != 100 || c.Committed.Unix() != 200 || !c.Shallow {
		t.Errorf("got %+v", c)
	}
}
