package judge

import (
	"maps"
	"slices"
	"strings"

	"proceed-mcp/state/policy/match"
	"proceed-mcp/state/policy/programs"
	"proceed-mcp/state/policy/shell"
)

// commonParameters are those that take a value in most of PowerShell's commands.
const commonParameters = "-erroraction -ea -errorvariable -warningaction -outvariable -credential -encoding -exclude " +
	"-filter -include -value -inputobject"

// sameAs judges a Windows command as the POSIX one that its file names: "Copy-Item -Destination b a" as "cp a b".
func (r *programRun) sameAs() {
	form := r.program.SameAs
	var options, first, operands, last []shell.Word
	for args := r.args; len(args) > 0; {
		word := args[0]
		args = args[1:]
		name, value, attached := strings.Cut(word.Text, "=")
		names := r.parameters(strings.ToLower(name))
		if names == nil {
			operands = append(operands, word)
			continue
		}
		word.Text = value
		valued := match.Listed(commonParameters, names[0]) || r.program.TakesValue(names[0])
		if valued && !attached && len(args) > 0 {
			word, args = args[0], args[1:]
		}
		for _, name := range names {
			switch plain := form.Options[name]; {
			case !valued && value == "false":
			case name == "-whatif", name == "/?", match.Listed(r.program.DryRun, name):
				return
			case plain == programs.FirstOperand:
				first = append(first, word)
			case plain == programs.LastOperand:
				last = append(last, word)
			case plain != "" && valued:
				options = append(options, shell.Word{Text: plain}, word)
			case plain != "":
				options = append(options, shell.Word{Text: plain})
			}
		}
	}
	if form.Operands != nil {
		operands = operands[:min(len(operands), max(*form.Operands-len(first), 0))]
	}
	if form.Piped && r.Input.Given && len(first) == 0 && (len(operands) == 0 || form.Operands != nil) {
		first = r.inputFiles(true)
	}
	var words []shell.Word
	for word := range strings.FieldsSeq(form.Command) {
		words = append(words, shell.Word{Text: word})
	}
	for _, operand := range slices.Concat(first, operands, last) {
		operand.Text = strings.ReplaceAll(operand.Text, `\`, "/")
		words = append(words, operand)
	}
	r.encloseRun(r.inner(append(words, options...)))
}

// parameters returns the full names of the options that a word stands for, or nil if it is an operand.
// PowerShell takes the start of a name, and cmd takes "/s/q". Git Bash needs "//s" for "/s".
func (r *programRun) parameters(word string) (names []string) {
	known := r.program.SameAs.Options
	if strings.HasPrefix(word, "/") {
		for part := range strings.SplitSeq(strings.TrimLeft(word, "/"), "/") {
			name, _, _ := strings.Cut(part, ":")
			if _, found := known["/"+name]; !found && name != "?" && !match.Listed(r.program.DryRun, "/"+name) {
				return nil
			}
			names = append(names, "/"+name)
		}
		return names
	}
	if !match.IsOption(word) {
		return nil
	}
	all := slices.Concat(slices.Sorted(maps.Keys(known)), strings.Fields(r.program.Text+" -whatif "+commonParameters))
	at := slices.IndexFunc(all, func(name string) bool { return strings.HasPrefix(name, word) })
	if at >= 0 && !slices.Contains(all, word) {
		word = all[at]
	}
	return []string{word}
}

// isRestated reports whether the command stands for a Windows one. There, "move * new" makes one file of them all.
func (r *programRun) isRestated() bool { return r.outer != nil && r.outer.program.SameAs != nil }
