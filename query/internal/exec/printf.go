package exec

import (
	"fmt"
	"strings"

	"github.com/ansdb/ansdb/query/internal/value"
)

// maxFormatFlags bounds a width or precision, which could otherwise ask for gigabytes.
const maxFormatFlags = 5

func printf(c *call) value.Value {
	if c.args[0].IsNull() {
		return value.Value{}
	}
	var out strings.Builder
	format, args := c.text(0), c.args[1:]
	for {
		literal, spec, found := strings.Cut(format, "%")
		if out.WriteString(literal); !found || !c.fits(int64(out.Len())) {
			return value.OfText(out.String())
		}
		format = strings.TrimLeft(spec, "+- 0123456789.")
		flags := spec[:len(spec)-len(format)]
		if format == "" || len(flags) > maxFormatFlags || !strings.Contains("%dixXofegs", format[:1]) {
			return c.reject("printf takes %%d, %%x, %%o, %%f, %%e, %%g, %%s and %%%%, with a short width and precision")
		}
		verb := format[:1]
		if format = format[1:]; verb == "%" {
			out.WriteString(verb)
			continue
		}
		var arg value.Value
		if len(args) > 0 {
			arg, args = args[0], args[1:]
		}
		switch verb {
		case "s":
			fmt.Fprintf(&out, "%"+flags+verb, arg.Text(c.Zone))
		case "f", "e", "g":
			fmt.Fprintf(&out, "%"+flags+verb, arg.Float())
		default:
			fmt.Fprintf(&out, "%"+flags+strings.Replace(verb, "i", "d", 1), arg.Int())
		}
	}
}
