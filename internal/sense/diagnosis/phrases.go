package diagnosis

import (
	"fmt"
	"strings"

	"github.com/ansdb/ansdb/internal/projection/physiology"
	"github.com/ansdb/ansdb/internal/text/render"
	"github.com/ansdb/ansdb/internal/text/secret"
)

// LesionLine says in a few words what is wrong. Its text is not yet safe.
func LesionLine(l physiology.Lesion) string {
	action := strings.Join(strings.Fields(secret.Mask(secret.Cut(l.Action, 400))), " ")
	switch {
	case l.Sort == physiology.SortSignal:
		return action + " is " + l.Signature
	case l.Sort == physiology.SortLoop:
		return fmt.Sprintf("%s gave the same result %s", render.Clip(action, 60), times(l.Depth+1))
	case l.Sort == physiology.SortEditLoop:
		return fmt.Sprintf("%s went back to an earlier state %s", render.Clip(strings.TrimPrefix(action, "edit "), 60), times(l.Depth))
	case l.Actions > 1 && l.Folder != "":
		return fmt.Sprintf("%d commands missed their paths since a cd to %s", l.Actions, render.Clip(l.Folder, 60))
	case l.Actions > 1 && len(l.Tests) == 0:
		return fmt.Sprintf("%d commands failed with one error, last %s", l.Actions, render.Clip(action, 60))
	case l.Flaky && l.Streak == 0:
		return render.Clip(action, 60) + " is flaky: it passed with nothing changed"
	case l.Cause != "":
		return fmt.Sprintf("%s failed %s (%s)", render.Clip(action, 60), times(l.Depth), l.Cause)
	}
	return render.Clip(action, 60) + " failed " + times(l.Depth)
}

// TestsLine names the first few tests. Its text is not yet safe.
func TestsLine(tests []string) string {
	const most = 3
	if len(tests) > most {
		return fmt.Sprintf("%s and %d more", strings.Join(tests[:most], ", "), len(tests)-most)
	}
	return strings.Join(tests, ", ")
}

func times(n int) string {
	if n == 1 {
		return "once"
	}
	return render.Count(n, "time")
}

// SeverityColour returns the colour of a severity of pain.
func SeverityColour(severity string) string {
	return map[string]string{physiology.Clear: render.Green, physiology.Watch: render.Yellow, physiology.Ache: render.Red, physiology.Block: render.Red}[severity]
}

// ModeColour returns the colour of a mode, or "" for none.
func ModeColour(mode string) string {
	return map[string]string{physiology.Slow: render.Yellow, physiology.Handoff: render.Red}[mode]
}

// ModeLine gives the mode, and the reasons for it.
func ModeLine(mode string, reasons []string) string {
	if len(reasons) == 0 {
		return mode
	}
	return mode + " (" + strings.Join(reasons, ", ") + ")"
}

// FatigueLine gives the level, the score and its parts.
func FatigueLine(f physiology.Fatigue) string {
	var parts []string
	if f.Fill > 0 {
		parts = append(parts, fmt.Sprintf("context %.0f%% full", 100*f.Fill))
	}
	if f.Hours >= 0.1 {
		parts = append(parts, fmt.Sprintf("%.1f h active", f.Hours))
	}
	if f.Compactions > 0 {
		parts = append(parts, render.Count(f.Compactions, "compaction"))
	}
	if f.Failing > 0 {
		parts = append(parts, fmt.Sprintf("%.0f%% failing", 100*f.Failing))
	}
	return strings.TrimSuffix(fmt.Sprintf("%s, %.2f: %s", f.Level, f.Score, strings.Join(parts, ", ")), ": ")
}
