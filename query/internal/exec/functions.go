package exec

import (
	"math"
	"math/big"
	"slices"
	"strconv"

	"github.com/ansdb/ansdb/internal/projection/value"
)

func generalFunctions() map[string]function {
	choice := function{fewest: 3, most: 3, build: func(_ *compiler, args []*expr) *expr { return choose(args[:1], args[1:]) }}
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
func (s *compiler) alignTimes(args []*expr) {
	if slices.ContainsFunc(args, func(arg *expr) bool { return arg.kind == value.Time }) {
		for i, arg := range args {
			args[i] = s.run.convert(arg, value.Time)
		}
	}
}

func coalesce(s *compiler, args []*expr) *expr {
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

func nullIf(s *compiler, args []*expr) *expr {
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
	return function{fewest: 2, most: many, build: func(s *compiler, args []*expr) *expr {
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

func bitFunctions() map[string]function {
	onBits := func(f func(a, b int64) int64) function {
		return function{fewest: 2, most: 2, kind: value.Int, call: func(c *call) value.Value { return value.OfInt(f(c.args[0].Int(), c.args[1].Int())) }}
	}
	// As in SQLite, a negative shift goes the other way.
	shift := func(n, left int64) int64 {
		if left < 0 {
			return n >> -left
		}
		return n << left
	}
	const width = 64
	clamp := func(n int64) int64 { return min(max(n, -width), width) }
	return map[string]function{
		"&":  onBits(func(a, b int64) int64 { return a & b }),
		"|":  onBits(func(a, b int64) int64 { return a | b }),
		"^":  onBits(func(a, b int64) int64 { return a ^ b }),
		"<<": onBits(func(a, b int64) int64 { return shift(a, clamp(b)) }),
		">>": onBits(func(a, b int64) int64 { return shift(a, -clamp(b)) }),
	}
}
