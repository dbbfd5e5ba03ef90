package exec

import (
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/ansdb/ansdb/internal/projection/value"
	"github.com/ansdb/ansdb/internal/text/when"
)

const timeUnits = "second, minute, hour, day, week, month, quarter or year"

func timeFunctions() map[string]function {
	// As in SQLite, the time may be left out for now, and be followed by modifiers.
	modified := func(timeArg int, kind value.Kind, f func(*call, time.Time) value.Value) function {
		return function{fewest: timeArg - 1, most: many, kind: kind, timeArg: timeArg, call: func(c *call) value.Value {
			t := c.Now.In(c.Zone)
			if len(c.args) >= timeArg {
				t = c.time(timeArg - 1)
			}
			for i := timeArg; i < len(c.args); i++ {
				var ok bool
				if t, ok = modify(t, c.text(i)); !ok {
					return c.reject("the modifier %.40q is not supported: write '-7 days', '+1 month', 'weekday 1' or 'start of day', and set the zone with --tz", c.text(i))
				} else if !when.InRange(t) {
					return value.Value{}
				}
			}
			return f(c, t)
		}}
	}
	formatted := func(layout string) function {
		return modified(1, value.Text, func(_ *call, t time.Time) value.Value { return value.OfText(t.Format(layout)) })
	}
	return map[string]function{
		"now":       {kind: value.Time, call: func(c *call) value.Value { return value.OfTime(c.Now) }},
		"timestamp": modified(1, value.Time, func(_ *call, t time.Time) value.Value { return value.OfTime(t) }),
		"date":      formatted(time.DateOnly), "time": formatted(time.TimeOnly), "datetime": formatted(time.DateTime),
		"unixepoch": modified(1, value.Int, func(_ *call, t time.Time) value.Value { return value.OfInt(t.Unix()) }),
		"julianday": modified(1, value.Float, func(_ *call, t time.Time) value.Value {
			return value.OfFloat(float64(t.UnixMicro())/86400e6 + 2440587.5)
		}),
		"strftime":  modified(2, value.Text, strftime),
		"date_part": {fewest: 2, most: 2, kind: value.Float, timeArg: 2, call: datePart},
		"date_trunc": {fewest: 2, most: 2, kind: value.Time, timeArg: 2, call: func(c *call) value.Value {
			if t, ok := truncate(c.time(1), c.text(0)); ok {
				return value.OfTime(t)
			}
			return c.reject("date_trunc takes %s, not %.40q", timeUnits, c.text(0))
		}},
	}
}

func (c *call) time(i int) time.Time { return time.UnixMicro(c.args[i].Micros()).In(c.Zone) }

// datePart is also EXTRACT. Its fields are Postgres's.
func datePart(c *call) value.Value {
	t, field := c.time(1), strings.TrimSuffix(strings.ToLower(c.text(0)), "s")
	switch field {
	case "epoch":
		return value.Seconds(t.UnixMicro())
	case "second":
		return value.Seconds(int64(t.Second())*1e6 + int64(t.Nanosecond())/1e3)
	}
	whole, known := dateParts[field]
	if !known {
		return c.reject("the part of a time is %s, or dow, isodow, doy or epoch, not %.40q", timeUnits, c.text(0))
	}
	return value.OfInt(int64(whole(t)))
}

var dateParts = map[string]func(time.Time) int{
	"year": time.Time.Year, "day": time.Time.Day, "doy": time.Time.YearDay, "hour": time.Time.Hour, "minute": time.Time.Minute,
	"quarter": func(t time.Time) int { return (int(t.Month()) + 2) / 3 },
	"month":   func(t time.Time) int { return int(t.Month()) },
	"dow":     func(t time.Time) int { return int(t.Weekday()) },
	"isodow":  func(t time.Time) int { return (int(t.Weekday())+6)%7 + 1 },
	"week": func(t time.Time) int {
		_, week := t.ISOWeek()
		return week
	},
}

func truncate(t time.Time, unit string) (time.Time, bool) {
	year, month, day := t.Date()
	// Within a day this subtracts, since an hour can come twice when clocks change.
	within := time.Duration(t.Nanosecond())
	switch strings.TrimSuffix(strings.ToLower(unit), "s") {
	case "hour":
		within += time.Duration(t.Minute()) * time.Minute
		fallthrough
	case "minute":
		within += time.Duration(t.Second()) * time.Second
		fallthrough
	case "second":
		return t.Add(-within), true
	case "day":
	case "week":
		day -= (int(t.Weekday()) + 6) % 7
	case "month":
		day = 1
	case "quarter":
		month, day = month-(month-1)%3, 1
	case "year":
		month, day = time.January, 1
	default:
		return t, false
	}
	return when.StartOfDay(year, month, day, t.Location()), true
}

func modify(t time.Time, modifier string) (time.Time, bool) {
	modifier = strings.ToLower(strings.TrimSpace(modifier))
	if unit, ok := strings.CutPrefix(modifier, "start of "); ok {
		return truncate(t, unit)
	}
	if day, ok := strings.CutPrefix(modifier, "weekday "); ok {
		n, err := strconv.Atoi(day)
		return t.AddDate(0, 0, (n-int(t.Weekday())+7)%7), err == nil && 0 <= n && n < 7
	}
	amount, unit, _ := strings.Cut(modifier, " ")
	n, err := strconv.ParseInt(amount, 10, 32)
	switch unit = strings.TrimSuffix(unit, "s"); {
	case modifier == "unixepoch" || modifier == "auto":
		return t, true
	case err == nil && unit == "day":
		return t.AddDate(0, 0, int(n)), true
	case err == nil && unit == "month":
		return t.AddDate(0, int(n), 0), true
	case err == nil && unit == "year":
		return t.AddDate(int(n), 0, 0), true
	}
	micros, err := when.ParseSpan(strings.TrimPrefix(modifier, "+"))
	return time.UnixMicro(t.UnixMicro() + micros).In(t.Location()), err == nil
}

var strftimeLayouts = map[byte]string{
	'Y': "2006", 'm': "01", 'd': "02", 'e': "_2", 'H': "15", 'I': "03", 'M': "04", 'S': "05", 'f': "05.000", 'j': "002", 'p': "PM",
	'F': time.DateOnly, 'T': time.TimeOnly, 'R': "15:04", 'a': "Mon", 'b': "Jan", 'z': "-0700", '%': "%",
}

func strftime(c *call, t time.Time) value.Value {
	var out strings.Builder
	for format := c.text(0); format != ""; format = format[1:] {
		if format[0] != '%' || len(format) == 1 {
			out.WriteByte(format[0])
			continue
		}
		format = format[1:]
		isoYear, isoWeek := t.ISOWeek()
		switch verb, sinceMonday := format[0], (int(t.Weekday())+6)%7; verb {
		case 's':
			fmt.Fprint(&out, t.Unix())
		case 'w':
			fmt.Fprint(&out, int(t.Weekday()))
		case 'u':
			fmt.Fprint(&out, sinceMonday+1)
		case 'W':
			fmt.Fprintf(&out, "%02d", (t.YearDay()+6-sinceMonday)/7)
		case 'V':
			fmt.Fprintf(&out, "%02d", isoWeek)
		case 'G':
			fmt.Fprintf(&out, "%04d", isoYear)
		default:
			layout, known := strftimeLayouts[verb]
			if !known {
				return c.reject("strftime doesn't support %%%.1s", format)
			}
			out.WriteString(t.Format(layout))
		}
	}
	return value.OfText(out.String())
}
