package exec

import (
	"fmt"
	"math"
	"strconv"
	"strings"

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
		if out.WriteString(literal); !found || !c.fits(int64(out.Len())) {
			return value.OfText(out.String())
		}
		m := conversion().FindStringSubmatch(rest)
		if m == nil {
			return c.reject("printf takes %%d, %%u, %%x, %%o, %%f, %%e, %%g, %%s, %%c, %%q and %%%%, with a width and precision up to 999")
		}
		if format = rest[len(m[0]):]; m[4] == "%" {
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
	pad := func(text string) string {
		return fmt.Sprintf("%"+strings.Repeat("-", strings.Count(flags, "-"))+width+"s", text)
	}
	spec := "%" + strings.ReplaceAll(flags, ",", "") + width + precision
	switch verb {
	case "s":
		return pad(fmt.Sprintf("%"+precision+"s", arg.Text(c.Zone)))
	case "c":
		return pad(fmt.Sprintf("%.1s", arg.Text(c.Zone)))
	case "q", "Q":
		quoted := sqltoken.Quote(arg.Text(c.Zone))
		if verb == "q" {
			quoted = quoted[1 : len(quoted)-1]
		} else if arg.IsNull() {
			quoted = "NULL"
		}
		return pad(quoted)
	case "d", "i":
		if strings.Contains(flags, ",") {
			return pad(withCommas(arg.Int()))
		}
		return fmt.Sprintf(spec+"d", arg.Int())
	case "u", "x", "X", "o":
		return fmt.Sprintf(spec+strings.Replace(verb, "u", "d", 1), uint64(arg.Int()))
	}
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

func withCommas(n int64) string {
	digits := strconv.FormatInt(n, 10)
	for i := len(digits) - 3; i > strings.Count(digits, "-"); i -= 3 {
		digits = digits[:i] + "," + digits[i:]
	}
	return digits
}
