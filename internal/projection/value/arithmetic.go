package value

import (
	"math"

	"github.com/ansdb/ansdb/internal/text/when"
)

// Add returns a + b. A number added to a time counts seconds.
func Add(a, b Value) Value {
	if b.kind == Time {
		a, b = b, a
	}
	if a.kind == Time {
		return shift(a, b, 1)
	}
	return combine(a, b, func(x, y int64) (int64, bool) { return x + y, (x+y > x) == (y > 0) }, func(x, y float64) float64 { return x + y })
}

// Subtract returns a − b. Two times give the seconds between them.
func Subtract(a, b Value) Value {
	switch {
	case a.kind == Time && b.kind == Time:
		return Seconds(a.n - b.n)
	case a.kind == Time:
		return shift(a, b, -1)
	}
	return combine(a, b, func(x, y int64) (int64, bool) { return x - y, (x-y < x) == (y > 0) }, func(x, y float64) float64 { return x - y })
}

func shift(t, seconds Value, sign float64) Value {
	micros := math.Round(sign * seconds.Float() * 1e6)
	if seconds.IsNull() || seconds.kind == Time || math.Abs(micros) > float64(when.Max-when.Min) {
		return Value{}
	}
	return OfMicros(t.n + int64(micros))
}

// Multiply returns a × b.
func Multiply(a, b Value) Value {
	return combine(a, b, func(x, y int64) (int64, bool) {
		return x * y, x == 0 || x*y/x == y && (x != -1 || y != math.MinInt64)
	}, func(x, y float64) float64 { return x * y })
}

// Divide returns a ÷ b, cut to an integer if both are, and NULL if b is 0.
func Divide(a, b Value) Value {
	if b.Float() == 0 {
		return Value{}
	}
	return combine(a, b, func(x, y int64) (int64, bool) { return x / y, x != math.MinInt64 || y != -1 }, func(x, y float64) float64 { return x / y })
}

// Remainder returns what is left of dividing the two as integers, and NULL if b is 0.
func Remainder(a, b Value) Value {
	if a.IsNull() || b.Int() == 0 {
		return Value{}
	}
	if rest := a.Int() % b.Int(); a.Number().kind == Float || b.Number().kind == Float {
		return OfFloat(float64(rest))
	}
	return OfInt(a.Int() % b.Int())
}

// combine uses integers where both are and the result fits, as SQLite does.
func combine(a, b Value, ints func(x, y int64) (result int64, fits bool), floats func(x, y float64) float64) Value {
	if a.IsNull() || b.IsNull() {
		return Value{}
	}
	a, b = a.Number(), b.Number()
	if a.kind == Int && b.kind == Int {
		if result, fits := ints(a.n, b.n); fits {
			return OfInt(result)
		}
	}
	return OfFloat(floats(a.Float(), b.Float()))
}
