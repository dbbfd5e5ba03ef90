package exec

import (
	"math"
	"strconv"

	"github.com/ansdb/ansdb/internal/projection/value"
	"github.com/ansdb/ansdb/internal/text/rawjson"
)

func (c *call) appendJSON(to []byte, v value.Value) []byte {
	switch v.Kind() {
	case value.Null:
		return append(to, "null"...)
	case value.Bool:
		return strconv.AppendBool(to, v.True())
	case value.Text, value.Time:
		return rawjson.AppendString(to, v.Text(c.Zone))
	default:
		if v.Kind() == value.Float && math.IsInf(v.Float(), 0) {
			return append(to, "null"...)
		}
		return append(to, v.Text(c.Zone)...)
	}
}

// jsonGroup builds an array of each row's value, or an object of each row's key and value.
type jsonGroup struct {
	brackets string
	members  []byte
}

func (g *jsonGroup) add(c *call) int64 { return g.put(c, c.args) }

func (g *jsonGroup) put(c *call, member []value.Value) (bytes int64) {
	before := len(g.members)
	if before > 0 {
		g.members = append(g.members, ',')
	}
	if len(member) == 2 {
		g.members = append(rawjson.AppendString(g.members, member[0].Text(c.Zone)), ':')
	}
	g.members = c.appendJSON(g.members, member[len(member)-1])
	return int64(len(g.members) - before)
}

func (g *jsonGroup) result() value.Value {
	return value.OfJSON(append(append([]byte{g.brackets[0]}, g.members...), g.brackets[1]))
}

func jsonBuilders() map[string]function {
	building := func(brackets string, width int) function {
		return function{most: many, takesNull: true, call: func(c *call) value.Value {
			group := jsonGroup{brackets: brackets}
			for args := c.args; len(args) > 0; args = args[width:] {
				if len(args) < width || width == 2 && args[0].IsNull() {
					return c.reject("json_object takes pairs of a key, which is not NULL, and a value")
				}
				group.put(c, args[:width])
				if !c.fits(int64(len(group.members))) {
					return value.Value{}
				}
			}
			return group.result()
		}}
	}
	return map[string]function{
		"json_array":  building("[]", 1),
		"json_object": building("{}", 2),
		"json":        {fewest: 1, most: 1, jsonArg: true, call: func(c *call) value.Value { return value.FromJSON(jsonOf(c.args[0])) }},
	}
}
