package outcome

import (
	"slices"
	"strings"

	"github.com/ansdb/ansdb/internal/judge/shell"
)

// Role is what a command or a tool can have to do with checks.
type Role uint8

// The roles. A later one can hide more.
const (
	// Inert is known to run no check. Whatever it prints is someone else's words.
	Inert Role = iota
	// Hooks runs a check only through a hook, which shows in its output.
	Hooks
	// Relays shows work that is done elsewhere: by another agent, in a terminal, or in CI.
	Relays
	// Runs may run anything.
	Runs
)

const (
	textPrinters  = "cat head tail less more bat sed awk jq echo printf curl journalctl grep egrep zgrep zcat rg ag"
	inertPrograms = textPrinters + " " + searches + " ls ll tree find fd pwd cd pushd popd nl wc sort uniq cut tr tee column paste join comm rev fold tac yq xxd od hexdump " +
		"strings file stat du df realpath readlink dirname basename mkdir rmdir rm mv cp ln touch chmod chown mktemp install rsync tar zip unzip gzip gunzip zstd " +
		"patch apply_patch truncate date sleep wait true false : exit return break continue read set unset export alias shift trap seq expr yes printenv whoami id " +
		"hostname uname nproc free uptime ps top kill killall base64 md5 md5sum shasum sha256sum wget ping dig open pbcopy whereis man clear " +
		"pip pip3 apt apt-get brew gofmt goimports gofumpt rustfmt black isort prettier ast-grep sg cloc tokei " +
		"Get-Content Get-ChildItem Select-String Set-Location Test-Path Write-Output Write-Host dir"
	// searches answer "no" with exit code 1.
	searches = "grep egrep fgrep zgrep rg ag ack findstr pgrep pkill pidof lsof which type command test [ diff cmp"

	// packageTools have verbs that only fetch, list or format.
	packageTools = "go cargo npm pnpm yarn bun uv poetry pdm bundle gem composer dotnet mix ruff rustup conda"
	packageVerbs = "install i ci add remove get mod sync lock update upgrade ls list tree show view info why outdated audit version env doc fmt format clean restore deps.get init"
	// viewVerbs make any program a window on other work.
	viewVerbs = "capture capture-pane logs log view peek tail checks watch attach"
)

// RoleOf returns what a command can have to do with checks.
func RoleOf(c shell.Command) Role {
	operands := c.Operands("-t -n -R --repo")
	views := slices.ContainsFunc(operands[:min(len(operands), 2)], func(word string) bool { return shell.OneOf(word, viewVerbs) })
	switch {
	case named(c).Sort != 0:
		return Runs
	case c.Is("git"):
		return gitRole(c)
	case c.Is("gh glab") && (shell.OneOf(c.Verb(), "run workflow ci api") || c.Has("checks") || strings.Contains(strings.Join(c.Args, " "), "statusCheck")):
		return Relays
	case c.Is("find") && c.Has("-exec -execdir") && !c.Has(inertPrograms):
		return Runs
	case c.Is("gh glab"), c.Is(inertPrograms), c.Is(packageTools) && shell.OneOf(c.Verb(), packageVerbs), c.Has("--help --version --collect-only"):
		return Inert
	case views, c.Is("tmux screen zellij claude codex gemini aider"):
		return Relays
	}
	return Runs
}

func gitRole(c shell.Command) Role {
	switch {
	case c.Verb() == "bisect", c.Has("--exec foreach"):
		return Runs
	case shell.OneOf(c.Verb(), "commit push merge rebase am cherry-pick"):
		return Hooks
	}
	return Inert
}

// These are words in the name of a tool that is no shell.
const (
	relayWords = "task agent subagent delegate spawn wait workflow ci job jobs pipeline logs terminal"
	pollTools  = "bashoutput taskoutput write_stdin read_bash killshell killbash taskstop"
	inertWords = "read get list ls glob grep find search view fetch web todo todos todowrite todoread plan think ask question skill memory comment issue pr pull " +
		"create update edit write screenshot image docs navigate snapshot click"
)

// Role returns the most that a call can have to do with checks.
func (c Call) Role() (role Role) {
	for _, command := range c.Commands() {
		role = max(role, c.Tools.RoleOf(command))
	}
	has := func(words string) bool {
		return slices.ContainsFunc(splitWords(c.Tool), func(word string) bool { return shell.OneOf(word, words) })
	}
	switch {
	case c.Declared != 0, c.RunsCode:
		return Runs
	case c.Shell, c.File != NoFile:
		return role
	case c.IsPoll():
		return Inert
	case has("diagnostics lsp"), has(relayWords) && !has("create update list get"), has("logs"):
		return Relays
	case has(inertWords):
		return Inert
	}
	return Runs
}

// IsPoll reports whether a call only asks after a command that an earlier one started.
func (c Call) IsPoll() bool { return shell.OneOf(strings.ToLower(c.Tool), pollTools) }

// MayRun reports whether a runner's report in the call's output is of a run that it made.
func (c Call) MayRun() bool {
	if c.Shell && c.Declared == 0 {
		commands := c.Commands()
		has := func(roles ...Role) bool {
			return slices.ContainsFunc(commands, func(command shell.Command) bool { return slices.Contains(roles, c.Tools.RoleOf(command)) })
		}
		return has(Hooks, Runs) && (!has(Relays) || len(Runners(c)) > 0)
	}
	return c.Role() == Runs
}

func answersByExitCode(c shell.Command) bool {
	if c.Program() == "git" {
		return c.Has("grep check-ignore --is-ancestor") || c.Has("diff") && c.Has("--exit-code --quiet --no-index")
	}
	return c.Is(searches)
}

// printsText reports whether the program's output is someone else's words.
func printsText(c shell.Command) bool { return c.Is(textPrinters) }

// Programs returns the name of each program or script that a shell call runs.
func Programs(call Call) (names []string) {
	for _, c := range call.Commands() {
		names = append(names, c.Program())
	}
	return names
}

// MayRunScript reports whether a call runs a script of that file name, or hands it to a
// program that isn't known to only read, copy or change files.
func MayRunScript(call Call, script string) bool {
	return slices.ContainsFunc(call.Commands(), func(c shell.Command) bool {
		if RoleOf(c) < Relays || c.Is("vi vim nano code shellcheck") || shell.IsShell(c.Program()) && c.Has("-n") {
			return false
		}
		return slices.ContainsFunc(c.Args, func(arg string) bool {
			file, _, _ := strings.Cut(arg, "::")
			return shell.ProgramName(file) == script
		})
	})
}

// Printed returns the arguments of each program in a shell call that prints a file.
func Printed(call Call) (args []string) {
	for _, c := range call.Commands() {
		if c.Is("cat head tail less more bat nl Get-Content") || c.Program() == "sed" && c.Has("-n") {
			args = append(args, c.Args[1:]...)
		}
	}
	return args
}
