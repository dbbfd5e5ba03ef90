package intake

import (
	"fmt"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"

	"github.com/ansdb/ansdb/ledger"
	"github.com/ansdb/ansdb/projections/kind"
)

// maxWarnings bounds the warnings of one append, and the kinds that it remembers.
const maxWarnings, maxKindsSeen = 20, 1024

// readKinds are those that a program appends for the tables to read.
var readKinds = []string{
	kind.Observation, kind.Message, kind.System, kind.Thinking, kind.ToolCall, kind.ToolResult, kind.Usage, kind.Session,
	kind.Fork, kind.Compaction, kind.Fact, kind.FactRetract, kind.Signal, kind.Config, kind.SlowTrace, kind.Metric, kind.Narrative,
}

// slips finds what the ledger takes, but is likely to be a mistake. It tells of each once.
type slips struct {
	kinds, headers map[string]bool
	told           int
}

func (s *slips) in(e *ledger.Entry) (warnings []string) {
	if s.kinds == nil {
		s.kinds, s.headers = map[string]bool{}, map[string]bool{}
	}
	if !s.kinds[e.Kind] && len(s.kinds) < maxKindsSeen {
		s.kinds[e.Kind] = true
		if meant := kindMeantBy(e.Kind); meant != "" {
			warnings = append(warnings, fmt.Sprintf("only the table events will have the kind %q: did you mean %q?", e.Kind, meant))
		}
	}
	for _, header := range [...]struct{ name, value string }{{"agent", e.Agent}, {"session", e.Session}, {"subject", e.Subject}, {"id", e.ID}} {
		if trimmed := strings.TrimSpace(header.value); trimmed != header.value && !s.headers[header.name] {
			s.headers[header.name] = true
			warnings = append(warnings, fmt.Sprintf("the %s %.80q has spaces round it, so it is not %.80q", header.name, header.value, trimmed))
		}
	}
	warnings = warnings[:min(len(warnings), maxWarnings-s.told)]
	s.told += len(warnings)
	return warnings
}

// kindMeantBy returns the known kind that a name nearly is, or "".
func kindMeantBy(name string) string {
	if slices.Contains(readKinds, name) {
		return ""
	}
	plain := strings.NewReplacer(".", "", "_", "", "-", "", " ", "")
	letters := plain.Replace(strings.ToLower(name))
	for _, known := range readKinds {
		// A short word that is one letter away, as "work" is from "fork", is another word.
		const shortest = 7
		own := plain.Replace(known)
		if letters == own || letters == own+"s" || len(own) >= shortest && levenshtein.ComputeDistance(letters, own) == 1 {
			return known
		}
	}
	return ""
}
