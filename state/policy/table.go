package policy

import "strings"

// kind selects how a program is judged.
type kind uint8

const (
	// unlisted programs are granted with their first word, if they have one.
	unlisted kind = iota
	// standalone programs have no subcommands: pytest.
	standalone
	// tasks programs run each operand: make.
	tasks
	// subcommands programs have one or more levels of them: go, gh.
	subcommands

	reader
	writer
	fetcher
	database
	versionControl
	// wrapper programs run the rest of their words. They add nothing to a grant: timeout.
	wrapper
	// runner programs do too, but are named in it: npx.
	runner
	shell
	interpreter
	builtin
)

// always stands in a list of options for "with any options or none".
const always = "always"

// program is one row of a table. Lists are words between spaces.
type program struct {
	names string
	kind  kind
	syntax
	// open makes every use open-ended, and risk makes it risky.
	open bool
	risk Risk
	// unsafe lists options that make a use open-ended.
	unsafe string
	// output lists options that name a file to write.
	output string
	// inPlace lists options that make it change its operands.
	inPlace string
	// skip is the number of operands before the files or the command.
	skip int

	// pattern lists a reader's options that give its pattern or script. Without one, the first operand does.
	pattern string
	// noFiles says that a reader's operands are text.
	noFiles bool
	// inputs is the number of operands that a reader reads, if it writes the next one.
	inputs int
	// searches lists a reader's options that make it print from whole folders.
	searches string

	effect effect
	// recursive lists a writer's options that make it act on whole folders.
	recursive string

	// plain lists options that change nothing about what runs. A reader that has this list may have no others.
	plain string
	// folder lists a wrapper's options that name the folder to run in.
	folder string
	// code lists options whose value is code.
	code string
	// joins says that the operands together are shell code.
	joins bool
	// module is an interpreter's option that runs a module by name.
	module string
	// checks lists an interpreter's options that check or test the files, whichever they are.
	checks string

	// depth is the number of words in a subcommand, if that is more than one.
	depth int
	// groups lists subcommands that are named with the word after them, as "run" in "npm run lint".
	groups string
	// namedGroups lists the groups that take a name first, as in "yarn workspace web test".
	namedGroups string
	// harmless lists subcommands that only sound risky.
	harmless string
	// mayRunOthers says that an argument may be another program.
	mayRunOthers bool
	// releases says that a task named "release" publishes.
	releases bool
	// cloud marks a program in which a verb such as "delete" destroys infrastructure.
	cloud bool
}

var unlistedProgram program

// lookUp finds a program by its base name, with or without a version as in python3.12.
func lookUp(base string) *program {
	bare := strings.TrimRight(base, "0123456789.")
	if strings.HasPrefix(base, "mkfs.") {
		bare = "mkfs"
	}
	for _, table := range [][]program{readers, writers, wrappers, tools} {
		for i := range table {
			if p := &table[i]; listed(p.names, base) || bare != base && (p.kind <= subcommands || p.kind == interpreter) && listed(p.names, bare) {
				return p
			}
		}
	}
	return &unlistedProgram
}
