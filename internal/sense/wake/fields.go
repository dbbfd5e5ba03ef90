package wake

import (
	"fmt"
	"maps"
	"reflect"
	"text/template"
	"text/template/parse"

	"github.com/ansdb/ansdb/internal/text/suggest"
)

// checkFields refuses a template that names a key which Data lacks. text/template
// notices only in a branch that it takes, which may be the one for an emergency.
func checkFields(t *template.Template) error {
	c := fieldChecker{main: t, checked: map[invocation]bool{}}
	c.invoke(t.Root, invocation{t.Name(), reflect.TypeFor[Data]()})
	return c.err
}

// invocation is a named template, with the type of what it is given.
type invocation struct {
	name string
	dot  reflect.Type
}

// scope has the types of dot and the variables. Nil is one that only a run can tell.
type scope map[string]reflect.Type

type fieldChecker struct {
	main *template.Template
	// checked ends the walk through a template that invokes itself.
	checked map[invocation]bool
	err     error
}

// fail keeps the first mistake.
func (c *fieldChecker) fail(at parse.Node, format string, args ...any) {
	if c.err == nil {
		place, _ := c.main.ErrorContext(at)
		c.err = fmt.Errorf("%s: %s", place, fmt.Sprintf(format, args...))
	}
}

func (c *fieldChecker) invoke(at parse.Node, i invocation) {
	switch t := c.main.Lookup(i.name); {
	case t == nil:
		c.fail(at, "there is no template %.60q", i.name)
	case !c.checked[i]:
		c.checked[i] = true
		c.list(t.Root, scope{".": i.dot, "$": i.dot})
	}
}

func (c *fieldChecker) list(list *parse.ListNode, s scope) {
	if list == nil {
		return
	}
	for _, node := range list.Nodes {
		switch n := node.(type) {
		case *parse.ActionNode:
			c.pipe(n.Pipe, s)
		case *parse.TemplateNode:
			c.invoke(n, invocation{n.Name, c.pipe(n.Pipe, s)})
		case *parse.IfNode:
			c.branch(&n.BranchNode, s)
		case *parse.WithNode:
			c.branch(&n.BranchNode, s)
		case *parse.RangeNode:
			c.branch(&n.BranchNode, s)
		}
	}
}

func (c *fieldChecker) branch(n *parse.BranchNode, outer scope) {
	s := maps.Clone(outer)
	value := c.pipe(n.Pipe, s)
	c.list(n.ElseList, maps.Clone(s))
	switch n.NodeType {
	case parse.NodeWith:
		s["."] = value
	case parse.NodeRange:
		s["."] = nil
		if value != nil && value.Kind() == reflect.Slice {
			s["."] = value.Elem()
		}
		for _, variable := range n.Pipe.Decl {
			s[variable.Ident[0]] = nil
		}
		if count := len(n.Pipe.Decl); count > 0 {
			s[n.Pipe.Decl[count-1].Ident[0]] = s["."]
		}
	default:
	}
	c.list(n.List, s)
}

func (c *fieldChecker) pipe(p *parse.PipeNode, s scope) (result reflect.Type) {
	if p == nil {
		return nil
	}
	for _, command := range p.Cmds {
		result = c.operand(command.Args[0], s)
		for _, argument := range command.Args[1:] {
			c.operand(argument, s)
		}
	}
	for _, variable := range p.Decl {
		s[variable.Ident[0]] = result
	}
	return result
}

func (c *fieldChecker) operand(node parse.Node, s scope) reflect.Type {
	switch n := node.(type) {
	case *parse.DotNode:
		return s["."]
	case *parse.FieldNode:
		return c.follow(n, s["."], n.Ident)
	case *parse.VariableNode:
		return c.follow(n, s[n.Ident[0]], n.Ident[1:])
	case *parse.ChainNode:
		return c.follow(n, c.operand(n.Node, s), n.Field)
	case *parse.PipeNode:
		return c.pipe(n, s)
	}
	return nil
}

func (c *fieldChecker) follow(at parse.Node, t reflect.Type, path []string) reflect.Type {
	if len(path) == 0 || t == nil {
		return t
	} else if _, isMethod := t.MethodByName(path[0]); isMethod || t.Kind() == reflect.Map || t.Kind() == reflect.Interface {
		return nil
	}
	var names []string
	if t.Kind() == reflect.Struct {
		for _, field := range reflect.VisibleFields(t) {
			if !field.IsExported() {
				continue
			}
			if field.Name == path[0] {
				return c.follow(at, field.Type, path[1:])
			}
			names = append(names, field.Name)
		}
	}
	c.fail(at, "there is no key %.60s here%s", path[0], suggest.Hint(path[0], names))
	return nil
}
