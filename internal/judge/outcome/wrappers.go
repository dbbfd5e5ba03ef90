package outcome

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
	nodeFlags   = "--filter -F -C --dir --cwd --prefix -w --workspace -p --package"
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
	{programs: "npx bunx pnpx", valued: nodeFlags},
	{programs: "npm pnpm yarn bundle mise", verbs: "exec", valued: nodeFlags},
	{programs: "pnpm yarn", verbs: "dlx", valued: nodeFlags},
	{programs: "bun", verbs: "x"},
	{programs: "go", verbs: "tool"},
	{programs: "docker podman", verbs: "compose run", valued: dockerFlags, operands: 1},
	{programs: "docker podman", verbs: "compose exec", valued: dockerFlags, operands: 1},
	{programs: "docker podman docker-compose", verbs: "run", valued: dockerFlags, operands: 1},
	{programs: "docker podman docker-compose", verbs: "exec", valued: dockerFlags, operands: 1},
}

// unwrap takes off wrappers and interpreters, down to the program that does the work.
func unwrap(args []string) []string {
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
	program := programName(args[0])
	if name, _, assigns := strings.Cut(args[0], "="); assigns && !strings.ContainsAny(name, `/\`) {
		return args[1:], true
	}
	if isPython(program) || isShell(program) || oneOf(program, "node ruby perl php tsx ts-node source .") {
		return script(program, args)
	}
	for _, w := range wrappers {
		if oneOf(program, w.programs) {
			if inner, ok := w.strip(args[1:]); ok {
				return inner, true
			}
		}
	}
	return nil, false
}

func isPython(program string) bool {
	return oneOf(strings.TrimRight(program, "0123456789."), "python py pypy")
}

// script returns what an interpreter runs, if that is a file or a module.
func script(program string, args []string) (inner []string, wrapped bool) {
	for i := 1; i < len(args); i++ {
		switch arg := args[i]; {
		case !strings.HasPrefix(arg, "-"):
			return args[i:], true
		case arg == "-m" && isPython(program):
			return args[i+1:], true
		case isShell(program) && (strings.HasSuffix(arg, "c") || arg == "-n"),
			!isShell(program) && oneOf(arg, "- -c -e -p -l --eval --check --test"):
			return nil, false
		case oneOf(arg, "-W -X -o -r --import --loader"):
			i++
		}
	}
	return nil, false
}

func (w wrapper) strip(args []string) (inner []string, ok bool) {
	for verb := range strings.FieldsSeq(w.verbs) {
		if args = skipFlags(args, w.valued); len(args) == 0 || args[0] != verb {
			return nil, false
		}
		args = args[1:]
	}
	for range w.operands {
		if args = skipFlags(args, w.valued); len(args) > 0 {
			args = args[1:]
		}
	}
	return skipFlags(args, w.valued), true
}

func skipFlags(args []string, valued string) []string {
	for len(args) > 0 && (strings.HasPrefix(args[0], "-") || strings.HasPrefix(args[0], "+")) {
		if oneOf(args[0], valued) && len(args) > 1 {
			args = args[1:]
		}
		args = args[1:]
	}
	return args
}
