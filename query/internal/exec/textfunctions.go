package exec

import (
	"cmp"
	"regexp"
	"strings"
	"sync"
	"unicode/utf8"

	"github.com/ansdb/ansdb/internal/projection/value"
)

func textFunctions() map[string]function {
	onText := func(fewest, most int, f func(c *call) string) function {
		return function{fewest: fewest, most: most, kind: value.Text, call: func(c *call) value.Value { return value.OfText(f(c)) }}
	}
	counting := func(arguments int, f func(c *call) int) function {
		return function{fewest: arguments, most: arguments, kind: value.Int, call: func(c *call) value.Value { return value.OfInt(int64(f(c))) }}
	}
	trimming := func(trim func(text, set string) string) function {
		return onText(1, 2, func(c *call) string {
			if len(c.args) == 2 {
				return trim(c.text(0), c.text(1))
			}
			return trim(c.text(0), " ")
		})
	}
	concat := onText(1, many, concatenate)
	char := onText(0, many, func(c *call) string {
		runes := make([]rune, len(c.args))
		for i, arg := range c.args {
			runes[i] = rune(min(max(arg.Int(), -1), utf8.MaxRune+1))
		}
		return string(runes)
	})
	concat.takesNull, char.takesNull = true, true
	return map[string]function{
		"||":           onText(2, 2, concatenate),
		"concat":       concat,
		"length":       counting(1, func(c *call) int { return utf8.RuneCountInString(c.text(0)) }),
		"octet_length": counting(1, func(c *call) int { return len(c.text(0)) }),
		"lower":        onText(1, 1, func(c *call) string { return strings.ToLower(c.text(0)) }),
		"upper":        onText(1, 1, func(c *call) string { return strings.ToUpper(c.text(0)) }),
		"trim":         trimming(strings.Trim), "ltrim": trimming(strings.TrimLeft), "rtrim": trimming(strings.TrimRight),
		"substr": onText(2, 3, substring), "substring": onText(2, 3, substring),
		"replace": onText(3, 3, func(c *call) string {
			text, old, with := c.text(0), c.text(1), c.text(2)
			if old == "" || !c.fits(int64(len(text))+int64(strings.Count(text, old))*int64(len(with))) {
				return text
			}
			return strings.ReplaceAll(text, old, with)
		}),
		"instr": counting(2, func(c *call) int {
			if before, _, found := strings.Cut(c.text(0), c.text(1)); found {
				return utf8.RuneCountInString(before) + 1
			}
			return 0
		}),
		"starts_with":    counting(2, func(c *call) int { return int(value.Truth(strings.HasPrefix(c.text(0), c.text(1))).Int()) }),
		"split_part":     onText(3, 3, splitPart),
		"char":           char,
		"regexp_extract": {fewest: 2, most: 2, kind: value.Text, call: regexpExtract},
		"regexp_replace": onText(3, 4, regexpReplace),
		"printf":         {fewest: 1, most: many, kind: value.Text, takesNull: true, call: printf},
		"format":         {fewest: 1, most: many, kind: value.Text, takesNull: true, call: printf},
	}
}

func concatenate(c *call) string {
	var joined strings.Builder
	for i := range c.args {
		if text := c.text(i); c.fits(int64(joined.Len() + len(text))) {
			joined.WriteString(text)
		}
	}
	return joined.String()
}

// substring counts from 1, or back from the end, and a negative length takes what precedes.
func substring(c *call) string {
	const far = 1 << 40
	text := c.text(0)
	start, length := min(max(c.args[1].Int(), -far), far), int64(4*far)
	if len(c.args) == 3 {
		length = min(max(c.args[2].Int(), -far), far)
	}
	if start < 0 {
		start += int64(utf8.RuneCountInString(text)) + 1
	}
	from, to := max(min(start, start+length), 1), max(start, start+length)
	skip := func(text string, runes int64) string {
		for offset := range text {
			if runes <= 0 {
				return text[offset:]
			}
			runes--
		}
		return ""
	}
	text = skip(text, from-1)
	// A copy, or a short result would keep all of a long text in memory.
	return strings.Clone(text[:len(text)-len(skip(text, to-from))])
}

// splitPart counts from 1, or back from the end. An empty separator splits nothing.
func splitPart(c *call) string {
	text, separator, n := c.text(0), cmp.Or(c.text(1), "\xff"), c.args[2].Int()
	if n < 0 {
		n += int64(strings.Count(text, separator)) + 2
	}
	for part := range strings.SplitSeq(text, separator) {
		n--
		if n == 0 {
			return strings.Clone(part)
		}
	}
	return ""
}

// regexpExtract returns the first group of the first match, or all of it if there is no group.
func regexpExtract(c *call) value.Value {
	match := c.compiled(c.text(1)).FindStringSubmatch(c.text(0))
	if match == nil {
		return value.Value{}
	}
	return value.OfText(strings.Clone(match[min(len(match)-1, 1)]))
}

// compiled keeps a call's last pattern, since it is seldom another in the next row.
func (c *call) compiled(pattern string) *regexp.Regexp {
	if c.pattern == nil || c.pattern.String() != pattern {
		c.pattern = c.regexp(pattern, c.offset)
	}
	return c.pattern
}

var reference = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\\[0-9&\\]|\$`) })

// regexpReplace is Postgres's: it replaces the first match, or with the flag g all, and \1 is a group.
func regexpReplace(c *call) string {
	text, pattern, flags := c.text(0), c.text(1), ""
	if len(c.args) == 4 {
		flags = c.text(3)
	}
	if strings.Trim(flags, "gi") != "" {
		c.reject("regexp_replace takes the flags g and i, not %.20q", flags)
	}
	if strings.Contains(flags, "i") {
		pattern = "(?i)" + pattern
	}
	most := 1
	if strings.Contains(flags, "g") {
		most = -1
	}
	template := reference().ReplaceAllStringFunc(c.text(2), func(written string) string {
		return cmp.Or(map[string]string{"$": "$$", `\\`: `\`, `\&`: "${0}"}[written], "${"+written[1:]+"}")
	})
	var out []byte
	compiled, done := c.compiled(pattern), 0
	for _, match := range compiled.FindAllStringSubmatchIndex(text, most) {
		if !c.fits(int64(len(out) + len(template) + strings.Count(template, "${")*(match[1]-match[0]))) {
			return ""
		}
		out, done = compiled.ExpandString(append(out, text[done:match[0]]...), template, text, match), match[1]
	}
	return string(out) + text[done:]
}
