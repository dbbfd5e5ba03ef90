package main

import (
	"reflect"
	"strings"
)

// grammarFor returns a struct for kong to parse a command line into, and its global flags.
// Kong takes longer to read the tags of every command than most commands take to run, so
// the struct has only the command that the line names. If the line names none, it has them all.
func grammarFor(args []string) (any, *globals) {
	name := commandWords(args)[0]
	command, found := reflect.TypeFor[commands]().FieldByNameFunc(func(field string) bool { return strings.ToLower(field) == name })
	if _, isCommand := command.Tag.Lookup("cmd"); !found || !isCommand {
		all := &commands{}
		return all, &all.globals
	}
	flags := reflect.StructField{Name: "Globals", Type: reflect.TypeFor[globals](), Tag: `embed:""`}
	grammar := reflect.New(reflect.StructOf([]reflect.StructField{flags, command}))
	cli, _ := reflect.TypeAssert[*globals](grammar.Elem().Field(0).Addr())
	return grammar.Interface(), cli
}
