package metrics

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"github.com/ansdb/ansdb/internal/text/rawjson"
	"github.com/ansdb/ansdb/internal/text/textio"
)

const (
	maxLineBytes = 1 << 20
	// maxWarnings is how many damaged lines are named. All are counted.
	maxWarnings = 20
)

// Mirror is a JSON Lines file of metrics, or "" for none.
type Mirror string

// OpenMirror creates the file and its folder if need be, so that a path that can't
// be written is refused before anything is recorded.
func OpenMirror(path string) (Mirror, error) {
	if path == "" {
		return "", nil
	} else if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return "", fmt.Errorf("the metrics file: %w", err)
	}
	file, err := Mirror(path).open()
	if err != nil {
		return "", err
	}
	return Mirror(path), file.Close()
}

func (path Mirror) open() (*os.File, error) {
	file, err := os.OpenFile(string(path), os.O_RDWR|os.O_APPEND|os.O_CREATE, 0o600)
	if err != nil {
		return nil, fmt.Errorf("the metrics file: %w", err)
	}
	return file, nil
}

// Add appends a line in one write, so that processes can share the file.
func (path Mirror) Add(m Metric) error {
	if path == "" {
		return nil
	}
	line, err := json.Marshal(m)
	if err != nil {
		return err
	}
	file, err := path.open()
	if err != nil {
		return err
	}
	if lacksNewline(file) {
		line = append([]byte("\n"), line...)
	}
	_, err = file.Write(append(line, '\n'))
	return errors.Join(err, file.Close())
}

// lacksNewline reports whether a new line would run on from one that was cut short.
func lacksNewline(file *os.File) bool {
	info, err := file.Stat()
	if err != nil || info.Size() == 0 {
		return false
	}
	var last [1]byte
	_, err = file.ReadAt(last[:], info.Size()-1)
	return err == nil && last[0] != '\n'
}

// FromFile reports on a file's lines for an agent, or for all if it is "". It skips
// a damaged line, and tells warn.
func FromFile(ctx context.Context, path, agent string, warn func(string)) (r *Report, err error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, file.Close()) }()
	in, err := textio.Unpack(file)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	r = newReport(agent)
	for lines := textio.NewLines(in, maxLineBytes); ctx.Err() == nil; {
		line, err := lines.Next()
		switch {
		case errors.Is(err, io.EOF):
			return r.finish(), nil
		case err == nil:
			err = r.addLine(line.Text)
		case !errors.Is(err, textio.ErrLineTooLong):
			return nil, fmt.Errorf("%s, line %d: %w", path, line.Number, err)
		}
		if err == nil {
			continue
		}
		r.DamagedLines++
		if r.DamagedLines <= maxWarnings {
			warn(fmt.Sprintf("%s, line %d is skipped: %v", path, line.Number, err))
		}
	}
	return nil, ctx.Err()
}

func (r *Report) addLine(text []byte) error {
	v, err := rawjson.Clean(text, rawjson.MaxDepth)
	if err != nil {
		return err
	} else if v.Kind() != rawjson.Object {
		return errors.New("it is no JSON object")
	}
	m := decode(v)
	if m.LatencyMS == nil && v.Get("latency_ms").Given() {
		return errors.New("its latency_ms is no number from 0")
	}
	r.add(m)
	return nil
}
