package prices

import (
	_ "embed"
	"encoding/json"
	"slices"
	"sync"
)

//go:embed table.json
var tableJSON string

// Table is the form of table.json.
type Table struct {
	// Generated is the note that says not to edit it.
	Generated string `json:"generated"`
	// Source is the package and version that it was made from, and Date the day on which that was done.
	Source string  `json:"source"`
	Date   string  `json:"date"`
	Models []Model `json:"models"`
}

// Model is one line of the table. Its names are as [Key] gives them, and no other line has them.
type Model struct {
	Names  []string `json:"names"`
	Prices Schedule `json:"prices"`
}

// placeholder is the model of the messages that Claude Code makes up itself, with no request.
const placeholder = "<synthetic>"

var table = sync.OnceValue(func() (t Table) {
	if err := json.Unmarshal([]byte(tableJSON), &t); err != nil {
		panic(err)
	}
	return t
})

var listed = sync.OnceValue(func() map[string]Schedule {
	byName := map[string]Schedule{placeholder: {{Rates: Rates{Input: new(0.0), Output: new(0.0)}}}}
	for _, model := range table().Models {
		for _, name := range model.Names {
			byName[name] = model.Prices
		}
	}
	return byName
})

// Edition returns the package that the list was made from, and the day on which that was done.
func Edition() (source, date string) { return table().Source, table().Date }

// Find returns the prices of a model as a log names it, which are none if it is unknown.
// An override comes last, so that it counts wherever it holds.
func Find(model string, overrides Overrides) Schedule {
	keys := parseName(model).keys()
	return slices.Concat(first(listed(), keys), first(overrides.byKey, keys))
}

func first(schedules map[string]Schedule, keys []string) Schedule {
	for _, key := range keys {
		if schedule, ok := schedules[key]; ok {
			return schedule
		}
	}
	return nil
}
