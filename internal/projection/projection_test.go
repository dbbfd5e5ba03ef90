package projection

import (
	"testing"
)

func TestEveryTableNamesAnIndexThatExists(t *testing.T) {
	exists := map[string]bool{}
	for _, ix := range Indexers() {
		exists[ix.Name] = true
	}
	indexOf := ReplayNames()
	for _, read := range Tables() {
		if !exists[indexOf[read.Name]] {
			t.Errorf("a replay of %s would rebuild %q, which is no index", read.Name, indexOf[read.Name])
		}
	}
}
