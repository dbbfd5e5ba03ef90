package exec

import (
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"

	"github.com/ansdb/ansdb/internal/projection/value"
	"github.com/ansdb/ansdb/internal/text/pattern"
	"github.com/ansdb/ansdb/internal/text/sqltoken"
)

// conversion matches what follows a %: flags, width, precision and verb. Three
// digits bound a width, which could otherwise ask for gigabytes.
var conversion = pattern.Lazy(`^([-+ 0#,]*)(\d{0,3})(\.\d{0,3})?l{0,2}([%diuxXofeEgGscqQ])`)

func printf(c *call) value.Value {
	if c.args[0].IsNull() {
		return value.Value{}
	}
	var out strings.Builder
	format, args := c.text(0), c.args[1:]
	for {
		literal, rest, found := strings.Cut(format, "%")
		out.WriteString(literal)
		if !found || !c.fits(int64(out.Len())) {
			return value.OfText(out.String())
		}
		m := conversion().FindStringSubmatch(rest)
		if m == nil {
			return c.reject("printf takes %%d, %%u, %%x, %%o, %%f, %%e, %%g, %%s, %%c, %%q and %%%%, with a width and precision up to 999")
		}
		format = rest[len(m[0]):]
		if m[4] == "%" {
			out.WriteByte('%')
			continue
		}
		var arg value.Value
		if len(args) > 0 {
			arg, args = args[0], args[1:]
		}
		out.WriteString(c.formatOne(arg, m[1], m[2], m[3], m[4]))
	}
}

func (c *call) formatOne(arg value.Value, flags, width, precision, verb string) string {
	pad := func(text string) string { return padded(text, flags, width) }
	switch verb {
	case "s":
		return pad(fmt.Sprintf("%"+precision+"s", arg.Text(c.Zone)))
	case "c":
		return pad(fmt.Sprintf("%.1s", arg.Text(c.Zone)))
	case "q", "Q":
		return pad(quoted(arg, verb == "Q", c.Zone))
	case "d", "i", "u", "x", "X", "o":
		return formatInteger(arg.Int(), flags, width, precision, verb)
	}
	spec := "%" + strings.ReplaceAll(flags, ",", "") + width + precision
	if math.IsInf(arg.Float(), 0) {
		return pad(arg.Number().Text(nil))
	} else if precision == "" {
		spec, precision = spec+".6", ".6"
	}
	if digits, _ := strconv.Atoi(precision[1:]); verb == "f" {
		return fmt.Sprintf(spec+verb, roundTo(arg.Float(), digits))
	}
	return fmt.Sprintf(spec+verb, arg.Float())
}

// quoted is SQLite's %Q if it is to keep the quotes round the text, and otherwise its %q.
func quoted(arg value.Value, keepQuotes bool, zone *time.Location) string {
	text := sqltoken.Quote(arg.Text(zone))
	switch {
	case arg.IsNull() && keepQuotes:
		return "NULL"
	case arg.IsNull():
		return "(NULL)"
	case keepQuotes:
		return text
	}
	return text[1 : len(text)-1]
}

// formatInteger follows SQLite where Go differs: 0 always has a digit and never a prefix, an
// unsigned number has no sign, and the flag "," groups the digits.
func formatInteger(n int64, flags, width, precision, verb string) string {
	grouped := strings.Contains(flags, ",")
	flags = strings.ReplaceAll(flags, ",", "")
	if n == 0 {
		flags = strings.ReplaceAll(flags, "#", "")
	}
	if strings.Trim(precision, ".0") == "" {
		precision = ""
	}
	switch {
	case verb != "d" && verb != "i":
		flags = strings.NewReplacer("+", "", " ", "").Replace(flags)
		return fmt.Sprintf("%"+flags+width+precision+strings.Replace(verb, "u", "d", 1), uint64(n))
	case !grouped:
		return fmt.Sprintf("%"+flags+width+precision+"d", n)
	case strings.Contains(flags, "0"):
		// The zeros that fill the width are grouped too.
		return withCommas(fmt.Sprintf("%"+flags+width+precision+"d", n))
	}
	return padded(withCommas(fmt.Sprintf("%"+flags+precision+"d", n)), flags, width)
}

func padded(text, flags, width string) string {
	if strings.Contains(flags, "-") {
		return fmt.Sprintf("%-"+width+"s", text)
	}
	return fmt.Sprintf("%"+width+"s", text)
}

// withCommas groups the digits of a number, which may have a sign before it and spaces round it.
func withCommas(number string) string {
	const digits = "0123456789"
	first := strings.IndexAny(number, digits)
	for i := strings.LastIndexAny(number, digits) - 2; i > first; i -= 3 {
		number = number[:i] + "," + number[i:]
	}
	return number
}
