package rules

import (
	"slices"
	"strings"

	"proceed-mcp/state/policy"
)

// Sparing returns narrow allow rules that together pass a call, or nothing if there are none such.
// Each is held against its act as a saved rule would be.
func Sparing(call *policy.Call) (subjects []policy.Subject) {
	const most = 4
	if call == nil || call.Opaque || call.Plan || call.RulesUnreadable {
		return nil
	}
	for i := range call.Acts {
		act := &call.Acts[i]
		if !act.NeedsCover() {
			continue
		}
		r, subject := ruleFor(act)
		// In a rule these signs would match more than the act.
		if subject.Value == "" || strings.ContainsAny(strings.TrimSuffix(subject.Value, "/**"), `*?[]{}\"'$`+"`") ||
			!r.covers(call, act) {
			return nil
		}
		if !slices.Contains(subjects, subject) {
			subjects = append(subjects, subject)
		}
	}
	if len(subjects) > most {
		return nil
	}
	return subjects
}

// ruleFor returns a rule that is about as wide as the act's grant.
func ruleFor(act *policy.Act) (r rule, subject policy.Subject) {
	r.then = policy.Allow
	switch {
	case act.ExactOnly || act.Scope == nil:
	case act.Tool != nil:
		r.tool = act.Tool.Server + "/" + act.Tool.Name
		subject = policy.Subject{Key: "tool", Value: r.tool}
	case len(act.Words) > 0:
		r.command = namingWords(act)
		subject = policy.Subject{Key: "command", Value: strings.Join(r.command, " ")}
	case act.File != nil:
		r.edit = act.File.Relative
		if folder, _, isBelow := strings.Cut(r.edit, "/"); isBelow {
			r.edit = folder + "/**"
		}
		subject = policy.Subject{Key: "edit", Value: r.edit}
	case act.Host != "":
		r.fetch = act.Host
		subject = policy.Subject{Key: "fetch", Value: r.fetch}
	}
	return r, subject
}

// namingWords returns the first words of a command that its grant names, such as "go test" or "git diff".
func namingWords(act *policy.Act) []string {
	const most = 4
	for count := 1; count <= min(len(act.Words), most); count++ {
		words := act.Words[:count]
		if strings.ContainsAny(words[count-1], " \t\n") || strings.HasPrefix(words[count-1], "-") {
			return nil
		}
		isReader := act.Scope.Kind == policy.ScopeRead && (count > 1 || words[0] != "git")
		if isReader || policy.CommandScope(strings.Join(words, " ")).Key == act.Scope.Key {
			return words
		}
	}
	return nil
}
