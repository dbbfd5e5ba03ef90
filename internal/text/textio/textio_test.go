package textio_test

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"testing/iotest"

	"golang.org/x/text/encoding/unicode"

	"github.com/ansdb/ansdb/internal/storetest"
	"github.com/ansdb/ansdb/internal/text/textio"
)

func writing(text string) func(io.Writer) error {
	return func(w io.Writer) error { _, err := io.WriteString(w, text); return err }
}

func content(t *testing.T, path string) string {
	t.Helper()
	data, err := os.ReadFile(path)
	storetest.Check(t, err)
	return string(data)
}

// saved returns the bytes that Save writes under that name.
func saved(t *testing.T, name, text string) string {
	t.Helper()
	path, err := textio.Save(filepath.Join(t.TempDir(), name), writing(text), nil)
	storetest.Check(t, err)
	return content(t, path)
}

func unpack(data string) (string, error) {
	in, err := textio.Unpack(iotest.OneByteReader(strings.NewReader(data)))
	if err != nil {
		return "", err
	}
	text, err := io.ReadAll(in)
	return string(text), err
}

func TestUnpack(t *testing.T) {
	const text = "{\"a\":\"é😀\"}\n"
	utf16 := func(order unicode.Endianness) string {
		encoded, err := unicode.UTF16(order, unicode.UseBOM).NewEncoder().String(text)
		storetest.Check(t, err)
		return encoded
	}
	for name, data := range map[string]string{
		"plain":          text,
		"BOM":            "\uFEFF" + text,
		"UTF-16LE":       utf16(unicode.LittleEndian),
		"UTF-16BE":       utf16(unicode.BigEndian),
		"gzip, joined":   saved(t, "a.gz", text[:3]) + saved(t, "a.GZ", text[3:]),
		"gzip of UTF-16": saved(t, "a.gz", utf16(unicode.LittleEndian)),
		"zstd of a BOM":  saved(t, "a.zst", "\uFEFF"+text),
		"pzstd":          "\x50\x2a\x4d\x18\x04\x00\x00\x00size" + saved(t, "a.zst", text),
	} {
		if got, err := unpack(data); got != text || err != nil {
			t.Errorf("%s: got %q, %v", name, got, err)
		}
	}
	for _, short := range []string{"", "1", "[]\n", "\x00\x00\x00\x00{}"} {
		if got, err := unpack(short); got != short || err != nil {
			t.Errorf("%q: got %q, %v", short, got, err)
		}
	}
}

func TestDecodeLeavesBytesWithNoMarkAlone(t *testing.T) {
	for _, data := range []string{"", "\xff", "\xef\xbb", "\xff\xfd bad", "a\xffb", "{\x00}\x00", "\x00{\x00}", "😀\xc3", saved(t, "a.gz", "text")} {
		in, err := textio.Decode(iotest.OneByteReader(strings.NewReader(data)))
		storetest.Check(t, err)
		if got, err := io.ReadAll(in); string(got) != data || err != nil {
			t.Errorf("%q: got %q, %v", data, got, err)
		}
	}
}

func TestDecodeGivesALineWithoutWaitingForMore(t *testing.T) {
	for _, data := range []string{"1\n", "\uFEFF1\n", "\xff\xfe1\x00\n\x00"} {
		r := strings.NewReader(data)
		in, err := textio.Decode(readerFunc(func(p []byte) (int, error) {
			if r.Len() == 0 {
				t.Errorf("%q: a pipe would have stalled", data)
			}
			return r.Read(p)
		}))
		storetest.Check(t, err)
		if got, err := in.ReadString('\n'); got != "1\n" || err != nil {
			t.Errorf("%q: got %q, %v", data, got, err)
		}
	}
}

type readerFunc func([]byte) (int, error)

func (f readerFunc) Read(p []byte) (int, error) { return f(p) }

func TestEveryCutOfCompressedDataIsAnError(t *testing.T) {
	for _, name := range []string{"a.gz", "a.zst"} {
		data := saved(t, name, "one\ntwo\n")
		for n := 4; n < len(data); n++ {
			if _, err := unpack(data[:n]); !errors.Is(err, textio.ErrCompression) {
				t.Errorf("%s cut to %d of %d bytes: %v", name, n, len(data), err)
			}
		}
	}
}

func TestLines(t *testing.T) {
	const limit = 40
	full := strings.Repeat("x", limit)
	for text, want := range map[string]string{
		"":                           "",
		"a\r\n\n \t\r\n b \nc":       "1:a 4:b 5:c…",
		"a\n\uFEFFb\n":               "1:a 2:b",
		full + "\r\nb\n":             "1:" + full + " 2:b",
		full + "x\nb\n":              "1:long 2:b",
		full + full + full + "\nb\n": "1:long 2:b",
		"a\n" + full + full:          "1:a 2:long",
	} {
		// One buffer is smaller than the limit, and the other holds any line.
		for _, size := range []int{16, 4096} {
			var got []string
			lines := textio.NewLines(bufio.NewReaderSize(strings.NewReader(text), size), limit)
			for line, err := lines.Next(); !errors.Is(err, io.EOF); line, err = lines.Next() {
				shown := string(line.Text)
				if errors.Is(err, textio.ErrLineTooLong) {
					shown = "long"
				} else if storetest.Check(t, err); !line.Ended {
					shown += "…"
				}
				got = append(got, fmt.Sprint(line.Number, ":", shown))
			}
			if strings.Join(got, " ") != want {
				t.Errorf("%q through %d bytes: got %q, want %q", text, size, got, want)
			}
		}
	}
}

func TestSaveIsWholeOrNothing(t *testing.T) {
	dir := t.TempDir()
	path := filepath.Join(dir, "out")
	yes, no := func() bool { return true }, func() bool { return false }
	_, err := textio.Save(path, writing("first"), no)
	storetest.Check(t, err)
	if info, err := os.Stat(path); err != nil || runtime.GOOS != "windows" && info.Mode().Perm() != 0o600 {
		t.Errorf("the file is not private: %v, %v", info, err)
	}

	_, err = textio.Save(path, func(w io.Writer) error { return errors.Join(writing("half")(w), bytes.ErrTooLarge) }, yes)
	if left, _ := os.ReadDir(dir); !errors.Is(err, bytes.ErrTooLarge) || len(left) != 1 || content(t, path) != "first" {
		t.Errorf("a failed write gave %v, and left %v", err, left)
	}

	beside, err := textio.Save(path, writing("second"), no)
	if storetest.Check(t, err); content(t, path) != "first" || content(t, beside) != "second" {
		t.Errorf("a file that may not be replaced was, or %s is wrong", beside)
	}

	if _, err = textio.Save(path, writing("third"), yes); err != nil || content(t, path) != "third" {
		t.Errorf("the file was not replaced: %v", err)
	}

	missing := filepath.Join(dir, "no", "out")
	if _, err = textio.Save(missing, writing(""), yes); err == nil || !strings.HasPrefix(err.Error(), "writing "+missing+": ") {
		t.Errorf("a missing folder gives %v", err)
	}
}

func TestSaveWritesThroughALink(t *testing.T) {
	target, link := filepath.Join(t.TempDir(), "target"), filepath.Join(t.TempDir(), "link")
	storetest.Check(t, os.WriteFile(target, []byte("old"), 0o600))
	if err := os.Symlink(target, link); err != nil {
		t.Skip(err)
	}
	if _, err := textio.Save(link, writing("new"), func() bool { return true }); err != nil || content(t, target) != "new" {
		t.Errorf("the link's target was not replaced: %v", err)
	}
}
