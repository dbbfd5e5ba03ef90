package importer

import (
	"fmt"
	"testing"
)

func TestTheSameTypesAreNamedOnEveryRun(t *testing.T) {
	const earlier = maxOtherTypes / 2
	report := &Report{Other: map[string]int{}}
	for i := range earlier {
		report.Other[fmt.Sprint("earlier", i)] = 1
	}
	file := &tally{Other: map[string]int{}}
	for i := range maxOtherTypes {
		file.Other[fmt.Sprintf("type%03d", i)] = 1
	}
	report.conclude("log.jsonl", file)
	for i := range maxOtherTypes - earlier {
		if name := fmt.Sprintf("type%03d", i); report.Other[name] != 1 {
			t.Fatalf("%s is not among %v", name, report.Other)
		}
	}
}
