package exec

import (
	"cmp"
	"math"
	"math/big"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/ansdb/ansdb/internal/projection/value"
)

func generalFunctions() map[string]function {
	choice := function{fewest: 3, most: 3, build: func(_ *scope, args []*expr) *expr { return choose(args[:1], args[1:]) }}
	return map[string]function{
		"coalesce": {fewest: 2, most: many, build: coalesce},
		"ifnull":   {fewest: 2, most: 2, build: coalesce},
		"iif":      choice,
		"if":       choice,
		"min":      extreme(-1),
		"max":      extreme(1),
		"least":    extreme(-1),
		"greatest": extreme(1),
		"nullif":   {fewest: 2, most: 2, build: nullIf},
		"typeof":   {fewest: 1, most: 1, kind: value.Text, takesNull: true, call: func(c *call) value.Value { return value.OfText(c.args[0].Kind().String()) }},
	}
}

// alignTimes makes all the arguments times if one is.
func (s *scope) alignTimes(args []*expr) {
	if slices.ContainsFunc(args, func(arg *expr) bool { return arg.kind == value.Time }) {
		for i, arg := range args {
			args[i] = s.run.convert(arg, value.Time)
		}
	}
}

func coalesce(s *scope, args []*expr) *expr {
	// A default such as 'never' stays text, and one such as '9999-01-01' is a time.
	if !slices.ContainsFunc(args, func(arg *expr) bool {
		return arg.kind != value.Time && (!arg.constant || s.run.converter(value.Time)(arg.eval()).IsNull())
	}) {
		s.alignTimes(args)
	}
	return derived(commonKind(args), args, func() value.Value {
		for _, arg := range args {
			if v := arg.eval(); !v.IsNull() {
				return v
			}
		}
		return value.Value{}
	})
}

func nullIf(s *scope, args []*expr) *expr {
	if args[0].kind == value.Time {
		s.alignTimes(args)
	}
	return derived(args[0].kind, args, func() value.Value {
		if v := args[0].eval(); value.Compare(v, args[1].eval()) != 0 {
			return v
		}
		return value.Value{}
	})
}

func extreme(sign int) function {
	return function{fewest: 2, most: many, build: func(s *scope, args []*expr) *expr {
		s.alignTimes(args)
		return s.apply(function{kind: commonKind(args), call: func(c *call) value.Value {
			return slices.MaxFunc(c.args, func(a, b value.Value) int { return sign * value.Compare(a, b) })
		}}, args, 0)
	}}
}

func numberFunctions() map[string]function {
	onReal := func(f func(float64) float64) function {
		return function{fewest: 1, most: 1, kind: value.Float, numeric: true, call: func(c *call) value.Value { return value.OfFloat(f(c.args[0].Float())) }}
	}
	rounding := func(f func(float64) float64) function {
		return function{fewest: 1, most: 1, kind: value.Float, numeric: true, call: func(c *call) value.Value {
			if n := c.args[0].Number(); n.Kind() == value.Int {
				return n
			}
			return value.OfFloat(f(c.args[0].Float()))
		}}
	}
	logarithm := func(f func(float64) float64) function {
		return onReal(func(x float64) float64 {
			if x <= 0 {
				return math.NaN()
			}
			return f(x)
		})
	}
	power := function{fewest: 2, most: 2, kind: value.Float, numeric: true, call: func(c *call) value.Value {
		return value.OfFloat(math.Pow(c.args[0].Float(), c.args[1].Float()))
	}}
	return map[string]function{
		"abs": {fewest: 1, most: 1, kind: value.Float, call: func(c *call) value.Value {
			if c.args[0].Kind() >= value.Text {
				return value.OfFloat(math.Abs(c.args[0].Float()))
			} else if c.args[0].Float() < 0 {
				return value.Subtract(value.OfInt(0), c.args[0].Number())
			}
			return c.args[0].Number()
		}},
		"sign": {fewest: 1, most: 1, kind: value.Int, numeric: true, call: func(c *call) value.Value {
			return value.OfInt(int64(value.Compare(c.args[0].Number(), value.OfInt(0))))
		}},
		"mod": {fewest: 2, most: 2, kind: value.Float, numeric: true, call: func(c *call) value.Value {
			return value.OfFloat(math.Mod(c.args[0].Float(), c.args[1].Float()))
		}},
		"log": {fewest: 1, most: 2, kind: value.Float, numeric: true, call: func(c *call) value.Value {
			base, x := c.args[0].Float(), c.args[len(c.args)-1].Float()
			if len(c.args) == 1 && x > 0 {
				return value.OfFloat(math.Log10(x))
			} else if base <= 1 || x <= 0 {
				return value.Value{}
			}
			return value.OfFloat(math.Log2(x) / math.Log2(base))
		}},
		"round": {fewest: 1, most: 2, kind: value.Float, call: round},
		"ceil":  rounding(math.Ceil), "ceiling": rounding(math.Ceil), "floor": rounding(math.Floor), "trunc": rounding(math.Trunc),
		"sqrt": onReal(math.Sqrt), "exp": onReal(math.Exp), "pow": power, "power": power,
		"ln": logarithm(math.Log), "log10": logarithm(math.Log10), "log2": logarithm(math.Log2),
	}
}

func round(c *call) value.Value {
	digits := 0
	if len(c.args) == 2 {
		digits = int(min(max(c.args[1].Int(), 0), 30))
	}
	return value.OfFloat(roundTo(c.args[0].Float(), digits))
}

// roundTo goes half away from zero, on the number's shortest decimal form.
func roundTo(f float64, digits int) float64 {
	exact, finite := new(big.Rat).SetString(strconv.FormatFloat(f, 'f', -1, 64))
	if !finite {
		return f
	}
	rounded, _ := strconv.ParseFloat(exact.FloatString(digits), 64)
	return rounded
}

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
	concat.takesNull = true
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
		"starts_with": counting(2, func(c *call) int { return int(value.Truth(strings.HasPrefix(c.text(0), c.text(1))).Int()) }),
		"split_part":  onText(3, 3, splitPart),
		"char": onText(1, many, func(c *call) string {
			runes := make([]rune, len(c.args))
			for i, arg := range c.args {
				runes[i] = rune(min(max(arg.Int(), -1), utf8.MaxRune+1))
			}
			return string(runes)
		}),
		"regexp_extract": {fewest: 2, most: 2, kind: value.Text, call: regexpExtract},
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
			if runes--; runes < 0 {
				return text[offset:]
			}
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
		if n--; n == 0 {
			return strings.Clone(part)
		}
	}
	return ""
}

// regexpExtract returns the first group of the first match, or all of it if there is no group.
func regexpExtract(c *call) value.Value {
	if c.pattern == nil || c.pattern.String() != c.text(1) {
		c.pattern = c.regexp(c.text(1), c.offset)
	}
	match := c.pattern.FindStringSubmatch(c.text(0))
	if match == nil {
		return value.Value{}
	}
	return value.OfText(strings.Clone(match[min(len(match)-1, 1)]))
}
