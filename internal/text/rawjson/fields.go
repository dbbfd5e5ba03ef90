package rawjson

// Fields is an object whose members have been found, for a reader that wants many of
// them. Each Value.Get reads the whole object again.
type Fields []field

type field struct {
	key   []byte
	value Value
}

// Fields returns an object's members, and none for any other kind.
func (v Value) Fields() (fields Fields) {
	for key, member := range v.Members() {
		if fields == nil {
			fields = make(Fields, 0, 12)
		}
		fields = append(fields, field{key, member})
	}
	return fields
}

// Get is like Value.Get.
func (f Fields) Get(name string) (found Value) {
	for _, member := range f {
		if string(member.key) == name {
			found = member.value
		}
	}
	return found
}
