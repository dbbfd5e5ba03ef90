package crontab

import (
	"errors"
	"fmt"
	"strings"
	"time"
	"unicode"
)

const (
	tag = "ans:"
	// MaxName is the most characters in a job's name.
	MaxName = 100
)

// Entry is one job.
type Entry struct {
	// Name is from a trailing "# ans:NAME", or "".
	Name     string   `json:"name"`
	Line     int      `json:"line"`
	Schedule Schedule `json:"schedule"`
	// Command is as it was written, without the name.
	Command  string `json:"command"`
	Disabled bool   `json:"disabled"`
	// Text is the whole line, without the # that disables it.
	Text string      `json:"text"`
	Env  Environment `json:"-"`

	// rest is all that follows the schedule. Cron knows nothing of names.
	rest string
}

func parseEntry(text string, zone *time.Location) (e *Entry, err error) {
	e = &Entry{Text: strings.TrimLeft(text, blanks)}
	count := len(fieldNames)
	if strings.HasPrefix(e.Text, "@") {
		count = 1
	}
	fields := make([]string, count)
	e.rest = e.Text
	for i := range fields {
		end := strings.IndexAny(e.rest+" ", blanks)
		fields[i], e.rest = e.rest[:end], strings.TrimLeft(e.rest[end:], blanks)
	}
	if e.Schedule, err = ParseSchedule(strings.Join(fields, " "), zone); err != nil {
		return nil, err
	}
	e.Command, e.Name = cutName(e.rest)
	if command := withoutOption(e.Command); command == "" || command[0] == '#' {
		return nil, errors.New("it has a schedule but no command")
	}
	return e, nil
}

// withoutOption drops a leading -n, which has cronie mail the output only if the job fails.
func withoutOption(command string) string {
	rest, found := strings.CutPrefix(command, "-n")
	if !found || rest != "" && !strings.ContainsAny(rest[:1], blanks) {
		return command
	}
	return strings.TrimLeft(rest, blanks)
}

func cutName(rest string) (command, name string) {
	rest = strings.TrimRight(rest, blanks)
	if i := strings.LastIndexByte(rest, '#'); i > 0 && strings.ContainsAny(rest[i-1:i], blanks) {
		name, ok := strings.CutPrefix(strings.TrimLeft(rest[i+1:], blanks), tag)
		name = strings.TrimLeft(name, blanks)
		if ok && CheckName(name) == nil {
			return strings.TrimRight(rest[:i], blanks), name
		}
	}
	return rest, ""
}

// CheckName returns what is wrong with a job's name.
func CheckName(name string) error {
	odd := func(r rune) bool {
		return !unicode.In(r, unicode.L, unicode.M, unicode.N) && !strings.ContainsRune("-_.:/@", r)
	}
	if name == "" || len([]rune(name)) > MaxName || strings.ContainsFunc(name, odd) {
		return fmt.Errorf("a job's name is 1 to %d letters, digits and -_.:/@, which %.60q is not", MaxName, name)
	}
	return nil
}

// Key is equal for entries that differ only in white space that means nothing. What
// is quoted, or is the job's input, counts as it stands.
func (e *Entry) Key() string {
	script, input := Split(e.Command)
	var key strings.Builder
	var quote byte
	for i := 0; i < len(script); i++ {
		switch c := script[i]; {
		case c == '\\' && quote != '\'' && i+1 < len(script):
			key.WriteByte(c)
			i++
		case quote == 0 && (c == ' ' || c == '\t'):
			if next := script[i+1:]; next != "" && !strings.ContainsAny(next[:1], blanks) {
				key.WriteByte(' ')
			}
			continue
		case quote == 0 && (c == '\'' || c == '"'):
			quote = c
		case c == quote:
			quote = 0
		}
		key.WriteByte(script[i])
	}
	return strings.Join([]string{e.Schedule.String(), key.String(), input, e.Name}, "\x00")
}

// Script returns what cron gives the shell, and the shell's standard input.
func (e *Entry) Script() (script, input string) { return Split(withoutOption(e.rest)) }
