package secret

// Cut returns the first n bytes of text, or fewer if those would end inside a secret. Half a
// secret is not recognised, and so would never be masked.
func Cut(text string, n int) string {
	const longest = 8 << 10
	for _, m := range Find(text[:min(len(text), n+longest)]) {
		if m.Start < n && n < m.End {
			return text[:m.Start]
		}
	}
	return text[:min(len(text), n)]
}
