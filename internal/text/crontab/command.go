package crontab

import (
	"fmt"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"
)

// maxCommand is the longest command that Vixie cron takes whole.
const maxCommand = 998

// Split applies cron's rule for %: the first ends the script, the rest is its input
// with a newline for each further one, and \% is a plain %.
func Split(command string) (script, input string) {
	var parts []string
	var part strings.Builder
	for i := 0; i < len(command); i++ {
		if command[i] == '%' {
			parts = append(parts, part.String())
			part.Reset()
			continue
		} else if command[i] == '\\' && i+1 < len(command) {
			i++
			if command[i] != '%' {
				part.WriteByte('\\')
			}
		}
		part.WriteByte(command[i])
	}
	parts = append(parts, part.String())
	input = strings.Join(parts[1:], "\n")
	if input != "" && !strings.HasSuffix(input, "\n") {
		input += "\n"
	}
	return parts[0], input
}

// ShellLine returns the POSIX shell command that has exactly those words.
func ShellLine(words ...string) string { return quote(strings.NewReplacer(`'`, `'"'"'`), words) }

// Command is ShellLine for a crontab. Crons differ on whether \\ is one backslash or
// two, so a backslash is always followed by an empty pair of quotes, and never
// stands next to another or to a %.
func Command(words ...string) (string, error) {
	for _, word := range words {
		if !utf8.ValidString(word) || strings.ContainsFunc(word, func(r rune) bool { return r != '\t' && unicode.IsControl(r) }) {
			return "", fmt.Errorf("%.80q can't be in a crontab: it has a newline, a control character or bytes that are not UTF-8", word)
		}
	}
	return quote(strings.NewReplacer(`'`, `'"'"'`, `\`, `\''`, `%`, `\%`), words), nil
}

func quote(inside *strings.Replacer, words []string) string {
	const plain = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-./:"
	quoted := make([]string, len(words))
	for i, word := range words {
		if flag, value, ok := strings.Cut(word, "="); ok && strings.HasPrefix(flag, "--") && strings.Trim(flag, plain) == "" {
			quoted[i], word = flag+"=", value
		}
		if word == "" || strings.Trim(word, plain) != "" {
			word = "'" + inside.Replace(word) + "'"
		}
		quoted[i] += word
	}
	return strings.Join(quoted, " ")
}

// NewEntry returns a named job that is in no table yet. Its command is from [Command].
func NewEntry(schedule, command, name string) (*Entry, error) {
	s, err := ParseSchedule(schedule, time.Local)
	if err != nil {
		return nil, err
	} else if err := CheckName(name); err != nil {
		return nil, err
	}
	command += " # " + tag + name
	if len(command) > maxCommand {
		return nil, fmt.Errorf("the command would be %d bytes long, and cron takes at most %d", len(command), maxCommand)
	}
	return parseEntry(s.String()+" "+command, time.Local)
}
