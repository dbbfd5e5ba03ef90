package repl

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/ansdb/ansdb/internal/show/integrity"
	"github.com/ansdb/ansdb/internal/text/render"
	"github.com/ansdb/ansdb/internal/text/sqltoken"
	"github.com/ansdb/ansdb/internal/text/suggest"
	"github.com/ansdb/ansdb/internal/text/when"
	"github.com/ansdb/ansdb/query"
)

// dotCommand is a command to the shell itself.
type dotCommand struct {
	name, argument, help string
	run                  func(s *Shell, ctx context.Context, argument string) error
}

func dotCommands() []dotCommand {
	return []dotCommand{
		{".help", "", "show this", (*Shell).help},
		{".tables", "", "list the tables", (*Shell).tables},
		{".schema", "[TABLE]", "list a table's columns, or every table's", (*Shell).schema},
		{`\dt`, "", "the same as .tables", (*Shell).tables},
		{`\d`, "[TABLE]", "list a table's columns, or the tables", (*Shell).describe},
		{".mode", "[FORMAT]", strings.Join(render.Formats(), ", "), (*Shell).mode},
		{".timer", "[on|off]", "time each statement", (*Shell).setTimer},
		{".asof", "[[valid] TIME|off]", "read tables AS OF a time, or FOR VALID_TIME AS OF it", (*Shell).setAsOf},
		{".read", "FILE", "run the statements in a file", (*Shell).read},
		{".output", "[FILE]", "send results to a file, or back to the screen", (*Shell).setOutput},
		{".verify", "", "check the whole chain", (*Shell).verify},
		{".quit", "", "leave, as Ctrl-D does", func(s *Shell, _ context.Context, _ string) error {
			s.quit = true
			return nil
		}},
	}
}

// synonyms are what people type from habit.
var synonyms = map[string]string{".exit": ".quit", ".q": ".quit", `\q`: ".quit", `\?`: ".help", `\d+`: `\d`, `\dt+`: `\dt`}

// isCommand reports whether a line is for the shell itself. A backslash starts psql's commands.
func isCommand(line string) bool {
	line = strings.TrimSpace(line)
	return strings.HasPrefix(line, ".") || strings.HasPrefix(line, `\`)
}

func dotNames() (names []string) {
	for _, c := range dotCommands() {
		names = append(names, c.name)
	}
	return names
}

// UsageError is a dot command that was used wrongly.
type UsageError struct{ error }

func usage(format string, args ...any) error { return &UsageError{fmt.Errorf(format, args...)} }

func (s *Shell) dot(ctx context.Context, line string) error {
	line = strings.TrimRight(line, "; \t")
	name := strings.Fields(line)[0]
	argument := sqltoken.Unquote(strings.TrimSpace(line[len(name):]))
	name = strings.ToLower(name)
	name = cmp.Or(synonyms[name], name)
	i := slices.Index(dotNames(), name)
	if i < 0 {
		return usage("there is no command %.40s%s: .help lists them", name, suggest.Hint(name, dotNames()))
	}
	command := dotCommands()[i]
	if command.argument == "" && argument != "" {
		return usage("%s takes no argument", name)
	}
	return command.run(s, ctx, argument)
}

func (s *Shell) help(context.Context, string) error {
	var text strings.Builder
	text.WriteString(`A statement ends with ; and may take several lines. Tab completes, Ctrl-R
searches the history, and Ctrl-C cancels.

  KNEW AT '2h ago';
  SELECT tool, count(*) FROM tool_calls WHERE outcome = 'failed' GROUP BY tool;
  SELECT * FROM sessions FOR VALID_TIME AS OF 'yesterday';
  EXPLAIN SELECT * FROM events WHERE session = 's1';

`)
	for _, c := range dotCommands() {
		fmt.Fprintf(&text, "%-25s %s\n", c.name+" "+c.argument, c.help)
	}
	_, err := io.WriteString(s.Out, text.String())
	return err
}

func (s *Shell) list(columns []string, rows [][]any) error {
	_, err := render.Rows(s.output(), columns, func(yield func([]any, error) bool) {
		for i := 0; i < len(rows) && yield(rows[i], nil); i++ {
			continue
		}
	}, s.Format, s.Style(s.output()))
	return err
}

func (s *Shell) tables(context.Context, string) error {
	var rows [][]any
	for _, t := range query.Tables() {
		rows = append(rows, []any{t.Name, t.Doc})
	}
	return s.list([]string{"table", "holds"}, rows)
}

// described returns all that has columns: the tables, and then the table functions.
func described() []query.Table { return slices.Concat(query.Tables(), query.TableFunctions()) }

func namesOf(tables []query.Table) (names []string) {
	for _, t := range tables {
		names = append(names, t.Name)
	}
	return names
}

func (s *Shell) schema(_ context.Context, name string) error {
	var rows [][]any
	for _, t := range described() {
		for _, c := range t.Columns {
			if name == "" || strings.EqualFold(name, t.Name) {
				rows = append(rows, []any{t.Name, c.Name, c.Type, c.Doc})
			}
		}
	}
	if rows == nil {
		return usage("there is no table %.40s%s", name, suggest.Hint(name, namesOf(described())))
	}
	return s.list([]string{"table", "column", "type", "meaning"}, rows)
}

func (s *Shell) describe(ctx context.Context, name string) error {
	if name == "" {
		return s.tables(ctx, "")
	}
	return s.schema(ctx, name)
}

func (s *Shell) mode(_ context.Context, name string) error {
	if name == "" {
		_, err := fmt.Fprintln(s.Out, s.Format)
		return err
	}
	format, err := render.ParseFormat(name)
	if err != nil {
		return &UsageError{err}
	}
	s.Format = format
	return nil
}

func (s *Shell) setTimer(_ context.Context, state string) error {
	switch strings.ToLower(state) {
	case "":
		s.timer = !s.timer
	case "on":
		s.timer = true
	case "off":
		s.timer = false
	default:
		return usage(".timer takes on or off")
	}
	return nil
}

// preset is the time that .asof set.
type preset struct {
	option query.Option
	label  string
}

func (s *Shell) setAsOf(ctx context.Context, argument string) error {
	if argument == "" || strings.EqualFold(argument, "off") {
		s.asOf = nil
		return nil
	}
	view, err := s.DB.View(ctx)
	if err != nil {
		return err
	}
	text, validOnly := strings.CutPrefix(strings.ToLower(argument), "valid ")
	t, err := when.Parse(sqltoken.Unquote(strings.TrimSpace(text)), view.Now(), s.Zone)
	if err != nil {
		return &UsageError{err}
	}
	label := render.Time(when.In(t, s.Zone))
	s.asOf = &preset{query.AsOf(t), "as of " + label}
	if validOnly {
		s.asOf = &preset{query.ValidAt(t), "valid at " + label}
	}
	return nil
}

func (s *Shell) read(ctx context.Context, path string) error {
	if path == "" {
		return usage(".read needs a file")
	} else if slices.Contains(s.reading, path) {
		return fmt.Errorf("%s is already being read, so reading it again would never end", path)
	}
	file, err := os.Open(expandHome(path))
	if err != nil {
		return err
	}
	ctx, stop := s.cancellable(ctx)
	defer stop()
	s.reading = append(s.reading, path)
	defer func() { s.reading = s.reading[:len(s.reading)-1] }()
	return errors.Join(s.script(ctx, path, file), file.Close())
}

// expandHome does for a path's "~/" what a system shell would.
func expandHome(path string) string {
	if home, err := os.UserHomeDir(); err == nil && strings.HasPrefix(path, "~/") {
		return home + path[1:]
	}
	return path
}

func (s *Shell) setOutput(_ context.Context, path string) error {
	if path == "" || path == "stdout" {
		return s.closeRedirect()
	}
	file, err := os.OpenFile(expandHome(path), os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o600)
	if err != nil {
		return err
	}
	err = s.closeRedirect()
	s.redirect = file
	return err
}

func (s *Shell) closeRedirect() error {
	file := s.redirect
	s.redirect = nil
	if file == nil {
		return nil
	}
	return file.Close()
}

func (s *Shell) verify(ctx context.Context, _ string) error {
	ctx, stop := s.cancellable(ctx)
	defer stop()
	report, err := s.DB.Verify(ctx)
	if s.Format == render.JSON || s.Format == render.JSONL {
		return integrity.PrintJSON(s.output(), report, err)
	} else if err != nil {
		return err
	}
	return integrity.Print(s.output(), report, s.Style(s.output()))
}
