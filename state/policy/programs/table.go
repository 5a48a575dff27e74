// Package programs is what the guard knows of each program.
package programs

import (
	"path"
	"strings"

	"proceed-mcp/state/policy"
	"proceed-mcp/state/policy/match"
)

// Kind selects how a program is judged.
type Kind uint8

const (
	// Unlisted programs are granted with their first word, if they have one.
	Unlisted Kind = iota
	// Standalone programs have no subcommands: pytest.
	Standalone
	// Tasks programs run each operand: make.
	Tasks
	// Subcommands programs have one or more levels of them: go, gh.
	Subcommands

	Reader
	Writer
	Fetcher
	Database
	VersionControl
	// Wrapper programs run the rest of their words. They add nothing to a grant: timeout.
	Wrapper
	// Runner programs do too, but are named in it: npx.
	Runner
	Shell
	Interpreter
	Builtin
)

// Always stands in a list of options for "with any options or none".
const Always = "always"

// Program is one row of a table. Lists are words between spaces.
type Program struct {
	Names string
	Kind  Kind
	Syntax
	// ExactOnly makes every use open-ended, and risk makes it risky.
	ExactOnly bool
	Risk      policy.Risk
	// Unsafe lists options that make a use open-ended.
	Unsafe string
	// Output lists options that name a file to write.
	Output string
	// InPlace lists options that make it change its operands.
	InPlace string
	// Skip is the number of operands before the files or the command.
	Skip int

	// Pattern lists a reader's options that give its pattern or script. Without one, the first operand does.
	Pattern string
	// NoFiles says that a reader's operands are text.
	NoFiles bool
	// Inputs is the number of operands that a reader reads, if it writes the next one.
	Inputs int
	// Searches lists a reader's options that make it print from whole folders.
	Searches string

	Effect Effect
	// Recursive lists a writer's options that make it act on whole folders.
	Recursive string

	// Plain lists options that change nothing about what runs. A reader that has this list may have no others.
	Plain string
	// Folder lists a wrapper's options that name the folder to run in.
	Folder string
	// Code lists options whose value is code.
	Code string
	// Joins says that the operands together are shell code.
	Joins bool
	// Module is an interpreter's option that runs a module by name.
	Module string
	// Checks lists an interpreter's options that check or test the files, whichever they are.
	Checks string

	// Depth is the number of words in a subcommand, if that is more than one.
	Depth int
	// Groups lists subcommands that are named with the word after them, as "run" in "npm run lint".
	Groups string
	// NamedGroups lists the groups that take a name first, as in "yarn workspace web test".
	NamedGroups string
	// Harmless lists subcommands that only sound risky.
	Harmless string
	// MayRunOthers says that an argument may be another program.
	MayRunOthers bool
	// Releases says that a task named "release" publishes.
	Releases bool
	// Cloud marks a program in which a verb such as "delete" destroys infrastructure.
	Cloud bool
}

var UnlistedProgram Program

// Lookup finds a program by its base name, with or without a version as in python3.12.
func Lookup(base string) *Program {
	bare := strings.TrimRight(base, "0123456789.")
	if strings.HasPrefix(base, "mkfs.") {
		bare = "mkfs"
	}
	for _, table := range [][]Program{readers, writers, wrappers, tools} {
		for i := range table {
			if p := &table[i]; match.Listed(p.Names, base) || bare != base && (p.Kind <= Subcommands || p.Kind == Interpreter) && match.Listed(p.Names, bare) {
				return p
			}
		}
	}
	return &UnlistedProgram
}

// Syntax is how a program spells its options.
type Syntax struct {
	// Valued lists the options that take the next word as their value.
	// List only certain ones: a wrong entry hides an operand.
	Valued string
	// Text lists further such options, whose value is never a path.
	Text string
	// OneDash says that -abc is one option, not three.
	OneDash bool
}

// TakesValue reports whether an option takes the next word.
func (s Syntax) TakesValue(name string) bool {
	return match.Listed(s.Valued, name) || match.Listed(s.Text, name)
}

// Effect is what a writer does to its operands.
type Effect uint8

const (
	// Writes changes each operand.
	Writes Effect = iota
	// Copies reads the operands into the last one.
	Copies
	// Moves is copies, and removes the sources.
	Moves
	Removes
)

// Phrase is a subcommand that is risky, open-ended, or runs another command.
type Phrase struct {
	// Programs is empty for all unlisted programs.
	Programs string
	// Words are the first operands, with "|" between alternatives and * for any characters.
	Words string
	// Anywhere lets other operands come before and between the words.
	Anywhere bool
	// With lists options of which one must be present, and without those of which none may be.
	With, Without string
	// Bare says that the program has no operands at all.
	Bare bool
	// Sends says that the operands are files to upload.
	Sends bool
	// A phrase that has no risk and runs nothing is open-ended.
	Risk policy.Risk
	// Runs says that a command follows, after skip operands.
	Runs bool
	Skip int
}

// NextOperand returns the index of the first operand if it is wanted, or else -1.
// A word after an option that the table lacks may be that option's value, so the word after it is tried too.
func (p *Program) NextOperand(count int, word func(int) string, wanted func(string) bool) int {
	maybeValue := false
	for i := 0; i < count; i++ {
		switch text := word(i); {
		case match.IsOption(text) || strings.HasPrefix(text, "+"):
			maybeValue = match.IsOption(text) && !strings.Contains(text, "=") && p.Kind != VersionControl
			if p.TakesValue(text) {
				i, maybeValue = i+1, false
			}
		case wanted(text):
			return i
		case !maybeValue:
			return -1
		default:
			maybeValue = false
		}
	}
	return -1
}

// IsReadOnlyVerb reports whether the words after this one only name what is looked at.
// Cloud programs have fewer such verbs, since there "logs" and "plan" are resources that can be deleted.
func (p *Program) IsReadOnlyVerb(word string) bool {
	if p.Cloud {
		return match.Any(cloudReadOnlyVerbs, word)
	}
	return match.Any(ReadOnlyVerbs, word)
}

// MayWrap reports whether an argument may be another program.
func (p *Program) MayWrap() bool {
	return p.Kind == Unlisted || p.Kind == Interpreter || p.Kind == Shell || p.MayRunOthers
}

// BaseName is the name under which the tables and the rules know a program.
func BaseName(typed string) string {
	base := strings.ToLower(typed[strings.LastIndexAny(typed, `/\`)+1:])
	if extension := path.Ext(base); match.Listed(".exe .cmd .bat", extension) {
		return strings.TrimSuffix(base, extension)
	}
	return base
}

// MaxWrapperWords is how far into a command another one is looked for.
const MaxWrapperWords = 32

const (
	// After one of the readOnlyVerbs, further words only name what is looked at: "kubectl get deploy" deploys nothing.
	ReadOnlyVerbs = "get get-* list list-* ls show describe describe-* view search help info log logs status diff explain top history " +
		"test tests spec check lint validate verify build compile install add uninstall why dry plan preview docs fmt kustomize"
	cloudReadOnlyVerbs = "get get-* list list-* ls show describe describe-* read help"
	// storedResources are what any unlisted program destroys by deleting one, as in "influx bucket delete".
	storedResources = "cluster|clusters|server|servers|instance|instances|vm|database|databases|db|table|tables|bucket|buckets|" +
		"volume|volumes|subvolume|pool|backup|backups|topic|topics|stream|repo"
	// RunnerOptions take a value, in runners such as npx, "uv run" and "docker exec".
	RunnerOptions = "-p --package --from --with --with-requirements --python --project --directory --extra --group --env-file " +
		"-e --env -u --user -w --workdir -n --name -c --call"
	// searchOptions take a value in both grep and rg.
	searchOptions = "-e --regexp -A -B -C -m --after-context --before-context --context --max-count"
)
