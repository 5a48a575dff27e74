package policy

import (
	"slices"
	"strings"
)

// isSwitch reports whether a variable only turns something on or off, or picks a harmless setting.
func isSwitch(v Variable) bool {
	value := strings.ToLower(v.Value.Text)
	switch {
	case listed("PAGER GIT_PAGER", v.Name) && v.Value.Text == "cat", v.Name == "GIT_EDITOR" && v.Value.Text == "true":
		return true
	case v.Value.Unknown, changesWhatRuns(v.Name):
		return false
	case isNumber(value), listed("true false yes no on off", value), value == "":
		return true
	case strings.HasSuffix(v.Name, "_ENV") || strings.HasSuffix(v.Name, "_ENVIRONMENT"):
		return listed("test testing dev development local ci", value)
	}
	return matchesAny(harmlessVariables, v.Name) && madeOf(value, "./-_:,*=@") && !strings.Contains(value, "..") && !strings.HasPrefix(value, "/")
}

func changesWhatRuns(name string) bool {
	name = strings.ToUpper(name)
	return matchesAny(dangerousVariables, name) && !listed(exceptedVariables, name)
}

// checkVariables makes a variable that might matter part of the command's name.
func (r *programRun) checkVariables() {
	for _, v := range slices.Backward(r.Variables) {
		r.checkVariable(v)
	}
}

func (r *programRun) checkVariable(v Variable) {
	switch {
	case isSwitch(v), r.reads && !v.Exported:
	case !v.Exported && strings.ToUpper(v.Name) != v.Name:
	case changesWhatRuns(v.Name) || r.reads:
		r.act.Open, r.act.Unclear = true, true
	default:
		r.act.Unclear = true
		r.checkWord(v.Value)
		r.name = v.Name + "=" + spell(v.Value.Text) + " " + r.name
	}
}

// Assign judges an assignment that lasts for the rest of a line.
// It reports whether later commands must be judged with it. One that changes what runs becomes an act of its own instead.
func (j *Judge) Assign(text string, v Variable) (carried bool) {
	if !changesWhatRuns(v.Name) || isSwitch(v) {
		return true
	}
	if listed(parserVariables, strings.ToUpper(v.Name)) {
		j.GiveUp()
	}
	j.AddOpenEnded(text)
	return false
}
