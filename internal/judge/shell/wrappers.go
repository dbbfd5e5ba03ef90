package shell

import "strings"

// wrapper is a program that runs the command in its arguments.
type wrapper struct {
	// programs are its names, and verbs the words that follow, if any.
	programs, verbs string
	// valued lists its flags that take the next word as their value.
	valued string
	// operands is how many words of its own come before the command.
	operands int
}

const (
	uvFlags     = "--with --with-requirements --with-editable --python -p --project --directory --extra --group --package --env-file --from --index"
	dockerFlags = "-e --env --env-file -v --volume -w --workdir -u --user -p --publish --name --network --platform --entrypoint -f --file --mount"
	// NodeFlags lists the flags of npm and its like that take a value.
	NodeFlags = "--filter -F -C --dir --cwd --prefix -w --workspace -p --package"
)

var wrappers = []wrapper{
	{programs: "env", valued: "-u -C"},
	{programs: "sudo doas", valued: "-u -g"},
	{programs: "time nohup exec stdbuf xvfb-run cross-env unbuffer caffeinate nyc c8"},
	{programs: "nice ionice xargs", valued: "-n -c -P -I"},
	{programs: "timeout gtimeout", valued: "-k -s --signal --kill-after", operands: 1},
	{programs: "uv", verbs: "tool run", valued: uvFlags},
	{programs: "uv poetry pipenv pdm hatch rye pipx pixi", verbs: "run", valued: uvFlags + " -e"},
	{programs: "uvx", valued: uvFlags},
	{programs: "conda mamba micromamba", verbs: "run", valued: "-n --name -p --prefix"},
	{programs: "coverage", verbs: "run", valued: "--source --rcfile"},
	{programs: "npx bunx pnpx", valued: NodeFlags},
	{programs: "npm pnpm yarn bundle mise", verbs: "exec", valued: NodeFlags},
	{programs: "pnpm yarn", verbs: "dlx", valued: NodeFlags},
	{programs: "bun", verbs: "x"},
	{programs: "go", verbs: "tool"},
	{programs: "direnv", verbs: "exec", operands: 1},
	{programs: "docker podman", verbs: "compose run", valued: dockerFlags, operands: 1},
	{programs: "docker podman", verbs: "compose exec", valued: dockerFlags, operands: 1},
	{programs: "docker podman docker-compose", verbs: "run", valued: dockerFlags, operands: 1},
	{programs: "docker podman docker-compose", verbs: "exec", valued: dockerFlags, operands: 1},
}

// Unwrap takes off wrappers and interpreters, down to the program that does the work.
func Unwrap(args []string) []string {
	for len(args) > 0 {
		inner, wrapped := unwrapOnce(args)
		if !wrapped {
			break
		}
		args = inner
	}
	return args
}

func unwrapOnce(args []string) (inner []string, wrapped bool) {
	program := ProgramName(args[0])
	if name, _, assigns := strings.Cut(args[0], "="); assigns && !strings.ContainsAny(name, `/\`) {
		return args[1:], true
	}
	if IsPython(program) || IsShell(program) || OneOf(program, "node ruby perl php tsx ts-node source .") {
		return script(program, args)
	}
	for _, w := range wrappers {
		if OneOf(program, w.programs) {
			if inner, ok := w.strip(args[1:]); ok {
				return inner, true
			}
		}
	}
	return nil, false
}

// IsPython reports whether a program is a Python interpreter.
func IsPython(program string) bool {
	return OneOf(strings.TrimRight(program, "0123456789."), "python py pypy")
}

// script returns what an interpreter runs, if that is a file or a module.
func script(program string, args []string) (inner []string, wrapped bool) {
	for i := 1; i < len(args); i++ {
		switch arg := args[i]; {
		case !strings.HasPrefix(arg, "-"):
			return args[i:], true
		case arg == "-m" && IsPython(program):
			return args[i+1:], true
		case IsShell(program) && (strings.HasSuffix(arg, "c") || arg == "-n"),
			!IsShell(program) && OneOf(arg, "- -c -e -p -l --eval --check --test"):
			return nil, false
		case OneOf(arg, "-W -X -o -r --import --loader"):
			i++
		}
	}
	return nil, false
}

func (w wrapper) strip(args []string) (inner []string, ok bool) {
	for verb := range strings.FieldsSeq(w.verbs) {
		args = SkipFlags(args, w.valued)
		if len(args) == 0 || args[0] != verb {
			return nil, false
		}
		args = args[1:]
	}
	for range w.operands {
		args = SkipFlags(args, w.valued)
		if len(args) > 0 {
			args = args[1:]
		}
	}
	return SkipFlags(args, w.valued), true
}

// SkipFlags drops the flags at the start of args. valued lists those that take the next word.
func SkipFlags(args []string, valued string) []string {
	for len(args) > 0 && (strings.HasPrefix(args[0], "-") || strings.HasPrefix(args[0], "+")) {
		if OneOf(args[0], valued) && len(args) > 1 {
			args = args[1:]
		}
		args = args[1:]
	}
	return args
}
