package judge

import (
	"slices"
	"strings"

	"proceed-mcp/state/policy"
	"proceed-mcp/state/policy/match"
	"proceed-mcp/state/policy/shell"
)

// isSwitch reports whether a variable only turns something on or off, or picks a harmless setting.
func isSwitch(v shell.Variable) bool {
	value := strings.ToLower(v.Value.Text)
	switch {
	case match.Listed("PAGER GIT_PAGER", v.Name) && v.Value.Text == "cat",
		v.Name == "GIT_EDITOR" && v.Value.Text == "true":
		return true
	case v.Value.Unknown, changesWhatRuns(v.Name):
		return false
	case match.IsNumber(value), match.Listed("true false yes no on off", value), value == "":
		return true
	case strings.HasSuffix(v.Name, "_ENV") || strings.HasSuffix(v.Name, "_ENVIRONMENT"):
		return match.Listed("test testing dev development local ci", value)
	}
	return match.Any(harmlessVariables, v.Name) && match.MadeOf(value, "./-_:,*=@") &&
		!strings.Contains(value, "..") && !strings.HasPrefix(value, "/")
}

// redirectsProgram reports whether a variable may make a program run or act on something else, as GIT_DIR does.
func redirectsProgram(v shell.Variable) bool { return changesWhatRuns(v.Name) && !isSwitch(v) }

func changesWhatRuns(name string) bool {
	name = strings.ToUpper(name)
	return match.Any(dangerousVariables, name) && !match.Listed(exceptedVariables, name)
}

// checkVariables makes a variable that might matter part of the command's name.
func (r *programRun) checkVariables() {
	for _, v := range slices.Backward(r.Variables) {
		r.checkVariable(v)
	}
}

func (r *programRun) checkVariable(v shell.Variable) {
	switch {
	case isSwitch(v), r.reads && !v.Exported:
	case !v.Exported && strings.ToUpper(v.Name) != v.Name:
	case changesWhatRuns(v.Name) || r.reads:
		r.limit(policy.UnknownEffect)
	default:
		r.limit(policy.NamedVariable)
		r.checkWord(v.Value)
		r.name = v.Name + "=" + quoteWord(v.Value.Text) + " " + r.name
	}
}

// Assign judges an assignment that lasts for the rest of a line.
// It reports whether later commands must be judged with it.
// One that changes what runs becomes an act of its own instead.
func (j *Judge) Assign(text string, v shell.Variable) (carried bool) {
	if !redirectsProgram(v) {
		return true
	}
	if match.Listed(parserVariables, strings.ToUpper(v.Name)) {
		j.GiveUp()
	}
	j.AddUnknown(text)
	return false
}
