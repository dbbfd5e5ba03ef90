package conversation

import (
	"slices"
	"strings"
)

var matchFold = folding{8, 0, 400}

// search reports whether an item has what the question looks for. Unless the question wants
// it whole, it cuts the item down to the lines that have that.
func (d *describer) search(item *Item) bool {
	wanted := strings.ToLower(d.question.Search)
	lacks := func(text string) bool { return !strings.Contains(strings.ToLower(text), wanted) }
	texts, isFound := []*string{&item.Text}, false
	if call := item.Call; call != nil {
		texts = append(texts, &call.Output)
		for i := range call.Edits {
			texts, isFound = append(texts, &call.Edits[i].Diff), isFound || !lacks(call.Edits[i].Path)
		}
	}
	isFound = isFound || slices.ContainsFunc(texts, func(text *string) bool { return !lacks(*text) })
	if !isFound || d.question.Full {
		return isFound
	}
	for i, text := range texts {
		short, _ := matchFold.apply(strings.Join(slices.DeleteFunc(strings.Split(*text, "\n"), lacks), "\n"))
		// A call is known by its command.
		if i == 0 && short == "" {
			short, _ = commandFold.apply(*text)
		}
		item.Folded, *text = item.Folded || short != strings.TrimSpace(*text), short
	}
	return true
}
