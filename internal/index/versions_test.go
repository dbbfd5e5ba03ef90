package index

import "testing"

func TestOfTwoReleasesAtMostOneIsNewer(t *testing.T) {
	old := Versions{"a": 2, "b": 2}
	for _, c := range []struct {
		name  string
		other Versions
		newer bool
	}{
		{"the same", Versions{"a": 2, "b": 2}, false},
		{"one raised", Versions{"a": 3, "b": 2}, true},
		{"one added", Versions{"a": 2, "b": 2, "c": 1}, true},
		{"one raised and one removed", Versions{"a": 3}, true},
		{"one raised and one lowered", Versions{"a": 3, "b": 1}, false},
		{"one replaced", Versions{"a": 2, "c": 1}, false},
	} {
		if c.other.Newer(old) != c.newer || old.Newer(c.other) {
			t.Errorf("%s: newer is %v, and the reverse %v", c.name, c.other.Newer(old), old.Newer(c.other))
		}
		if same := c.other.Tag() == old.Tag(); same != (c.name == "the same") {
			t.Errorf("%s: the tags are %s and %s", c.name, c.other.Tag(), old.Tag())
		}
	}
}
