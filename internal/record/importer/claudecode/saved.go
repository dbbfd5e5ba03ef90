package claudecode

import (
	"bytes"
	"cmp"
	"fmt"
	"io"
	"io/fs"
	"path"
	"strings"

	"github.com/ansdb/ansdb/internal/record/importer/format"
	"github.com/ansdb/ansdb/internal/text/pattern"
	"github.com/ansdb/ansdb/internal/text/rawjson"
)

// maxSavedBytes is the most that is kept of an output that was saved to a file: its two ends.
const maxSavedBytes = 4 << 20

// savedNotice matches what the model is given in place of a long output.
var savedNotice = pattern.Lazy(`^((?:Error: )?Exit code \d+\n+)?<persisted-output>\s*[^\n]*saved to: ([^\n]+)`)

// readSaved replaces the preview of a long output with the whole, if that can be found.
func (r *reader) readSaved(result *format.Result, response *toolResponse, session string) {
	const opening = 96
	if !bytes.Contains(result.Content[:min(len(result.Content), opening)], []byte("persisted-output")) {
		return
	}
	preview, attached := format.SplitContent(result.Content)
	match := savedNotice().FindStringSubmatch(preview.Text())
	if match == nil || attached != nil {
		return
	}
	// Only the file's name is taken from the log.
	named := strings.TrimSpace(cmp.Or(response.savedPath.Text(), match[2]))
	whole := r.savedOutput(mainSession(session), named[strings.LastIndexAny(named, `/\`)+1:])
	// Versions that don't name the file in the response have the output there.
	if whole == "" && response.savedPath == nil && len(response.stdout) > len(preview) {
		whole = strings.Trim(response.stdout.Text()+"\n"+response.stderr.Text(), "\n")
	}
	if whole == "" {
		return
	}
	var details rawjson.Builder
	for key, v := range result.Details.Members() {
		details = details.Raw(string(key), v)
	}
	// The preview is all that the model saw.
	result.Content, result.Details = rawjson.Quote(match[1]+whole), details.Raw("preview", preview).Done()
}

// savedOutput returns the text of SESSION/tool-results/NAME, or "". That folder is beside a
// session's transcript, and above a subagent's.
func (r *reader) savedOutput(session, name string) string {
	if r.source.Folder == nil || !fs.ValidPath(name) || !fs.ValidPath(session) {
		return ""
	}
	dir := path.Dir(r.source.Name)
	folders := []string{path.Join(dir, session), path.Join(dir, r.source.Stem)}
	above, _, isSubagent := strings.Cut("./"+r.source.Name, "/subagents/")
	if isSubagent {
		folders = append(folders, above)
	}
	for _, folder := range folders {
		text, err := readEnds(r.source.Folder, path.Join(folder, "tool-results", name))
		if err == nil {
			return strings.ToValidUTF8(text, "\uFFFD")
		}
	}
	return ""
}

// readEnds reads a regular file, less its middle if it is over maxSavedBytes.
func readEnds(folder fs.FS, name string) (string, error) {
	info, err := fs.Stat(folder, name)
	if err != nil {
		return "", err
	}
	if !info.Mode().IsRegular() {
		return "", fs.ErrInvalid
	}
	file, err := folder.Open(name)
	if err != nil {
		return "", err
	}
	defer func() { _ = file.Close() }() // It was only read.
	seeker, seeks := file.(io.Seeker)
	if info.Size() <= maxSavedBytes || !seeks {
		text, err := io.ReadAll(io.LimitReader(file, maxSavedBytes))
		return string(text), err
	}
	start, startErr := io.ReadAll(io.LimitReader(file, maxSavedBytes/2))
	_, seekErr := seeker.Seek(-maxSavedBytes/2, io.SeekEnd)
	end, endErr := io.ReadAll(io.LimitReader(file, maxSavedBytes/2))
	return fmt.Sprintf("%s\n[%d bytes are left out]\n%s", start, info.Size()-maxSavedBytes, end), cmp.Or(startErr, seekErr, endErr)
}
