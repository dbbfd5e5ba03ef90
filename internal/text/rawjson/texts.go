package rawjson

// Texts returns an array of strings, which is [] if there are none.
func Texts(texts []string) Value {
	array := Value{'['}
	for i, text := range texts {
		if i > 0 {
			array = append(array, ',')
		}
		array = AppendString(array, text)
	}
	return append(array, ']')
}
