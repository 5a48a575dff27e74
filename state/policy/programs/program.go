// Package programs is what is known of each program: one TOML file in files/, with checked examples.
// docs/adding-a-program.md shows how to add one. Start at Lookup.
//
// In a file, a list of words is one string with spaces between them.
package programs

import "proceed-mcp/state/policy"

// Kind selects how a program is judged.
type Kind string

// The kinds. The first four are granted by name, and the judge has code of its own for each of the others.
const (
	// Unlisted programs are granted with their first word, if they have one.
	Unlisted Kind = ""
	// Standalone programs have no subcommands: pytest.
	Standalone Kind = "standalone"
	// Tasks programs run each operand: make.
	Tasks Kind = "tasks"
	// Subcommands programs have one or more levels of them: go, gh.
	Subcommands Kind = "subcommands"

	// Reader programs are covered by the grant for reading. List each option that makes one write,
	// run something or read a file that is not named.
	Reader Kind = "reader"
	// Writer programs change their operands, so that edit rules and protected files apply to those.
	Writer   Kind = "writer"
	Fetcher  Kind = "fetcher"
	Database Kind = "database"
	Git      Kind = "git"
	// Wrapper programs run the rest of their words, and add nothing to a grant: timeout.
	Wrapper Kind = "wrapper"
	// Runner programs do too, but are named in it: npx.
	Runner      Kind = "runner"
	Shell       Kind = "shell"
	Interpreter Kind = "interpreter"
	Builtin     Kind = "builtin"
)

// Effect is what a writer does to its operands.
type Effect string

// The effects.
const (
	// Writes changes each operand.
	Writes Effect = ""
	// Copies reads the operands into the last one.
	Copies Effect = "copies"
	// Moves is Copies, and removes the sources.
	Moves   Effect = "moves"
	Removes Effect = "removes"
)

// Always stands in a list of options for "with any options or none".
const Always = "always"

// Syntax is how a program spells its options.
type Syntax struct {
	// Valued lists the options that take the next word as their value.
	// List only certain ones: a wrong entry hides an operand.
	Valued string `toml:"value_options"`
	// Text lists further such options, whose value is never a path.
	Text string `toml:"text_options"`
	// OneDash says that -abc is one option, not three.
	OneDash bool `toml:"one_dash"`
}

// Program is one file. It is shared, and so never changed.
type Program struct {
	// File is the file's name without ".toml", by which the judge's own code knows the program under any name.
	File string `toml:"-"`
	// Names is the file's first line. A version, a folder and ".exe" may be added to each.
	Names string `toml:"names"`
	Kind  Kind   `toml:"kind"`
	Syntax
	// Aliases are lists of subcommands or options that mean the same. A word belongs to the first list that has it.
	Aliases []string `toml:"aliases"`

	// ExactOnly says that a grant covers any use only exactly, and Unsafe lists options that make it so.
	ExactOnly bool   `toml:"exact_only"`
	Unsafe    string `toml:"unsafe_options"`
	// Remote marks a program that works on other systems or on the whole machine, and Global lists
	// options that make it.
	Remote bool   `toml:"remote"`
	Global string `toml:"global_options"`
	// DryRun lists options beside --dry-run and --help with which the program only says what it would do.
	DryRun string `toml:"dry_run_options"`
	// OptionsComeFirst says that those count only before the first operand: "just deploy -n" gives -n to the recipe.
	OptionsComeFirst bool `toml:"options_come_first"`
	// HelpComesLast says that "help" after the subcommand asks for help, as in "aws s3 rm help".
	HelpComesLast bool `toml:"help_comes_last"`
	// Output lists options that name a file to write, and InPlace those that make it change its operands.
	Output  string `toml:"output_options"`
	InPlace string `toml:"in_place_options"`
	// Skip is the number of operands before the files or the command.
	Skip int `toml:"skip_operands"`

	// Pattern lists a reader's options that give its pattern or script. Without one, the first operand does.
	Pattern string `toml:"pattern_options"`
	// NoFiles says that a reader's operands are text.
	NoFiles bool `toml:"text_operands"`
	// Inputs is the number of operands that a reader reads, if it writes the next one.
	Inputs int `toml:"inputs"`
	// Searches lists a reader's options that make it print from whole folders.
	Searches string `toml:"search_options"`

	Effect Effect `toml:"effect"`
	// Keeping lists options with which writing a file destroys nothing worth a snapshot: it appends,
	// sets a mode or builds.
	Keeping string `toml:"keeping_options"`
	// Recursive lists a writer's options that make it act on whole folders.
	Recursive string `toml:"recursive_options"`

	// Plain lists options that change nothing about what runs. A reader that has this list may have no others.
	Plain string `toml:"plain_options"`
	// Folder lists options that name the folder to run in, or to unpack into.
	Folder string `toml:"folder_options"`
	// TakesVariables says that assignments may come before a wrapper's command.
	TakesVariables bool `toml:"takes_variables"`
	// Code lists options whose value is code, and Joins says that the operands together are shell code.
	Code  string `toml:"code_options"`
	Joins bool   `toml:"joins_operands"`
	// Module is an interpreter's option that runs a module by name.
	Module string `toml:"module_option"`
	// Checks lists an interpreter's options that check or test the files, whichever they are.
	Checks string `toml:"check_options"`

	// Batch lists options with which a client such as psql does one job and exits, where it would take typed commands.
	// BatchOperands is the number of operands from which on it does so too.
	Batch         string `toml:"batch_options"`
	BatchOperands int    `toml:"batch_operands"`

	// Depth is the number of words in a subcommand, if that is more than one.
	Depth int `toml:"depth"`
	// Groups lists subcommands that are named with the word after them, as "run" in "npm run lint".
	Groups string `toml:"groups"`
	// NamedGroups lists the groups that take a name first, as in "yarn workspace web test".
	NamedGroups string `toml:"named_groups"`
	// Harmless lists subcommands that only sound risky.
	Harmless string `toml:"harmless"`
	// MayRunOthers says that an argument may be another program.
	MayRunOthers bool `toml:"may_run_others"`
	// Releases says that a task named "release" publishes.
	Releases bool `toml:"releases"`
	// Cloud marks a program in which a verb such as "delete" destroys infrastructure.
	Cloud bool `toml:"cloud"`

	// SecretOptions lists options whose value a card masks.
	// One that ends in * takes only a joined value: -p* for mysql.
	// A name such as --password or --token needs no entry.
	SecretOptions string `toml:"secret_options"`
	// LoginOptions lists options whose value is user:password.
	LoginOptions string `toml:"login_options"`
	// PromptOptions lists options that are named for a password but ask for it, so that the next word is none.
	PromptOptions string `toml:"prompt_options"`
	// Secret are the uses that take a password in a way of their own.
	Secret []SecretUse `toml:"secret"`

	// ReadsTasks says that package tasks can find what the program runs.
	ReadsTasks bool `toml:"reads_tasks"`
	// Target lists options that say which system or device a sensitive use acts on.
	Target string `toml:"target_options"`
	// SameAs makes the program another spelling of a POSIX one.
	SameAs *SameAs `toml:"same_as"`

	// Runs are the uses that another command follows, as in "uv run pytest".
	Runs []Use `toml:"runs"`
	// Exact are those that a grant covers only exactly.
	Exact []Use `toml:"exact"`
	// RemoteUses are those that work on other systems or on the whole machine, so that trust in a
	// project leaves them out.
	// Trusted are the uses of a Remote program that it covers all the same.
	RemoteUses []Use `toml:"beyond_project"`
	Trusted    []Use `toml:"trusted"`
	// Sensitive are those that the guard asks about until they are allowed.
	Sensitive []Use `toml:"sensitive"`
	// Inspects are those that only look at a machine. Through ssh they count as reading.
	Inspects []Use `toml:"inspects"`
	// Evaluates are those that code follows, or a file of it, in the language that the program's file is named for.
	Evaluates []Use `toml:"evaluates"`
	// Overwrites are those that replace files. With NamesTarget their operands get a snapshot, and else
	// all in their folder.
	Overwrites []Use `toml:"overwrites"`
	// Uploads are those whose further operands are files to send.
	Uploads []Use `toml:"uploads"`
	// Risky are those that the guard asks about. Names such as "deploy", "publish" and "db:drop" need no entry.
	Risky []Use `toml:"risky"`
}

// SameAs restates a command of PowerShell or cmd.exe. Its options are in lower case, and may be cut short.
type SameAs struct {
	Command string `toml:"command"`
	// Options gives each option its POSIX form, FirstOperand or LastOperand. Others are dropped.
	Options map[string]string `toml:"options"`
	// Operands is how many of them are kept, if not all are.
	Operands *int `toml:"operands"`
	// Piped says that the first operands may come from the command's input.
	Piped bool `toml:"piped"`
	// Examples maps a line to the POSIX line that must be judged alike.
	Examples map[string]string `toml:"examples"`
}

// These stand for an option whose value is an operand in the POSIX form.
const (
	FirstOperand = "first"
	LastOperand  = "last"
)

// Use is one way to use a program. Without Words, With or Bare it is every use, a dry run included.
type Use struct {
	// Words are the first operands, with "|" between alternatives and * for any characters.
	Words string `toml:"words"`
	// Anywhere lets other operands come before and between the words.
	Anywhere bool `toml:"anywhere"`
	// With lists options of which one must be present, and Without those of which none may be.
	With    string `toml:"with"`
	Without string `toml:"without"`
	// Bare says that the program has no operands at all.
	Bare bool `toml:"bare"`
	// InCode says that the judge's own code finds this use, and the entry only holds its examples.
	InCode bool `toml:"in_code"`

	Risk policy.Risk `toml:"risk"`
	// Kind is that of a sensitive use. Its target is the program and Words, and with NamesTarget all that follows too.
	Kind        policy.Sensitivity `toml:"kind"`
	NamesTarget bool               `toml:"names_target"`
	// UnknownOperands limits it to operands that another command gives, and OverSSH to a use on another machine.
	UnknownOperands bool `toml:"unknown_operands"`
	OverSSH         bool `toml:"over_ssh"`
	// Skip is the number of operands before the command that is run, such as the name of a container.
	Skip int `toml:"skip_operands"`

	// Match are command lines that are this use, and NotMatch are lookalikes that are not. A test runs them all.
	Match    []string `toml:"match"`
	NotMatch []string `toml:"not_match"`
}

// SecretUse is a use that takes a password. With and Without name one short option each.
// In its examples the password is hunter22.
type SecretUse struct {
	Use
	// Options lists those that take it, or Operand is its place after the words, counting from 1.
	Options string `toml:"options"`
	Operand int    `toml:"operand"`
	// Unsure says that the words may be prose, or the operand something else, so that it must look like a password.
	Unsure bool `toml:"unsure"`
}

// TakesSecrets reports whether the file says anything about passwords.
func (p *Program) TakesSecrets() bool {
	return p.SecretOptions != "" || p.LoginOptions != "" || p.PromptOptions != "" || len(p.Secret) > 0
}
