package rules

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"

	"proceed-mcp/state/policy"
	"proceed-mcp/state/policy/match"

	"github.com/bmatcuk/doublestar/v4"
)

// rule is one entry of the rules file.
// A deny or ask rule catches whatever might be meant. An allow rule covers only what is meant for certain.
type rule struct {
	line int
	then policy.Verdict

	owner, action, project string
	// At most one of these subjects is set.
	command           []string
	edit, fetch, tool string
	with              []string
	arguments         []policy.Argument

	reason    string
	risky     bool
	approvers []string
	approvals int
	channel   string
}

// certainty is whether a rule matches. It is maybe where that depends on a word whose value is unknown.
type certainty int

const (
	no certainty = iota
	maybe
	yes
)

// name is how cards and the history show the rule.
func (r *rule) name() string {
	keys := []string{"command", "edit", "fetch", "tool", "action", "project", "owner"}
	values := []string{strings.Join(r.command, " "), r.edit, r.fetch, r.tool, r.action, r.project, r.owner}
	i := slices.IndexFunc(values, func(value string) bool { return value != "" })
	if i < 0 {
		return fmt.Sprintf("line %d (every risky act)", r.line)
	}
	return fmt.Sprintf("line %d (%s %s)", r.line, keys[i], policy.Quote(values[i]))
}

// isGroup reports whether an approver is a chat's group, whose members only the broker can find.
func isGroup(approver string) bool { return strings.HasPrefix(approver, "@") }

func (r *rule) hasSubject() bool {
	return r.command != nil || r.edit != "" || r.fetch != "" || r.tool != ""
}

// matches ignores case in a deny or ask rule.
func (r *rule) matches(pattern, text string) bool {
	if r.then != policy.Allow {
		pattern, text = strings.ToLower(pattern), strings.ToLower(text)
	}
	return match.Wildcard(pattern, text)
}

func (r *rule) matchesPath(pattern, name, home string) bool {
	if r.then != policy.Allow {
		pattern, name, home = strings.ToLower(pattern), strings.ToLower(name), strings.ToLower(home)
	}
	if rest, ok := strings.CutPrefix(pattern, "~"); ok && home != "" {
		name, ok = strings.CutPrefix(name, home)
		if !ok {
			return false
		}
		pattern, name = "~"+rest, "~"+name
	}
	return name != "" && doublestar.MatchUnvalidated(pattern, name)
}

func (r *rule) inProject(call *policy.Call) bool {
	matches := func(folder string) bool { return r.matchesPath(r.project, folder, call.Home) }
	if r.project == "" || slices.ContainsFunc(slices.Concat(r.spellings(call.Project, call), call.Aliases), matches) {
		return true
	}
	// A deny or ask rule also applies to an agent that acts on the project from a submodule, from a folder above
	// it or from outside.
	within := func(name string) bool { return name != "" && r.matchesPath(r.project+"/**", name, call.Home) }
	return r.then != policy.Allow && (within(call.Project) || slices.ContainsFunc(call.Acts, func(act policy.Act) bool {
		return within(act.Folder) ||
			act.File != nil && (act.File.Relative == "" || act.File.Nested) && within(act.File.Path)
	}))
}

// catches matches a deny or ask rule against a call, and returns the act that it caught.
func (r *rule) catches(call *policy.Call, starts []programStart) (*policy.Act, certainty) {
	if r.risky && !slices.ContainsFunc(call.Acts, func(a policy.Act) bool { return a.Risk != "" }) {
		return nil, no
	}
	act, found := r.catchesAct(call, starts)
	// The part of a call that went unchecked may be what the rule is about, and must not need fewer people for it.
	namesPeople := r.approvals > 1 || r.approvers != nil || r.channel != ""
	if found == no && namesPeople && r.tool == "" && slices.ContainsFunc(call.Acts, func(a policy.Act) bool {
		return a.Risk == policy.Unchecked
	}) {
		return nil, maybe
	}
	return act, found
}

func (r *rule) catchesAct(call *policy.Call, starts []programStart) (caught *policy.Act, found certainty) {
	switch {
	case !r.hasSubject():
		return nil, yes
	case r.command != nil:
		return r.catchesCommand(starts, call.Home)
	}
	for i := range call.Acts {
		act := &call.Acts[i]
		edits := r.edit != "" && act.File != nil
		switch {
		case edits && r.catchesFile(act.File, call), r.fetch != "" && r.matchesHost(act.Host),
			r.tool != "" && act.Tool != nil && r.matchesTool(act):
			return act, yes
		case edits && r.mayCatchFile(act.File, call), r.fetch != "" && act.Host == policy.UnknownHost:
			caught, found = act, maybe
		}
	}
	return caught, found
}

// covers matches an allow rule against one act.
func (r *rule) covers(call *policy.Call, act *policy.Act) bool {
	switch {
	case (act.Risk != "" || len(act.Sensitive) > 0) && !r.risky:
		return false
	case !r.hasSubject():
		// An action describes only part of a call, so matching it allows nothing.
		return r.action == ""
	case act.HasUnknownWords:
		return false
	case r.command != nil:
		return r.coversCommand(act, call.Home)
	case r.edit != "":
		if act.File == nil {
			return false
		}
		names := []string{act.File.Relative}
		if isRooted(r.edit) {
			names = r.spellings(act.File.Path, call)
		}
		return slices.ContainsFunc(names, func(name string) bool { return r.matchesPath(r.edit, name, call.Home) })
	case r.fetch != "":
		return r.matchesHost(act.Host)
	}
	return act.Tool != nil && (!act.ExceedsName || r.risky) && r.matchesTool(act)
}

// spellings returns a path, and the names that it has through the links in rules: "/etc/x" for "/private/etc/x".
func (r *rule) spellings(name string, call *policy.Call) []string {
	names := []string{name}
	for _, link := range call.Links {
		rest, below := strings.CutPrefix(name+"/", link.Target+"/")
		// An agent can make a link in its project, and must not widen an allow rule by that.
		if below && (r.then != policy.Allow || !link.InProject) {
			names = append(names, path.Join(link.Name, rest))
		}
	}
	return names
}

func isRooted(pattern string) bool {
	return strings.HasPrefix(pattern, "/") || strings.HasPrefix(pattern, "~") || strings.Index(pattern, ":/") == 1
}

func (r *rule) catchesFile(file *policy.File, call *policy.Call) bool {
	names := append(r.spellings(file.Path, call), file.Relative, file.Named)
	if isRooted(r.edit) && file.Relative != "" && call.Project != "" {
		// In a worktree, the file also goes by its path in the main checkout.
		names = append(names, path.Join(call.Project, file.Relative))
	}
	if r.project != "" && (file.Relative == "" || file.Nested || !r.matchesPath(r.project, call.Project, call.Home)) {
		// The rule's project is not the agent's.
		for i, c := range file.Path {
			if c == '/' && r.matchesPath(r.project, file.Path[:i], call.Home) {
				names = append(names, file.Path[i+1:])
			}
		}
	}
	return slices.ContainsFunc(names, func(name string) bool { return r.catchesName(name, file.Tree, call.Home) })
}

func (r *rule) catchesName(name string, tree bool, home string) bool {
	pattern := r.edit
	if !strings.Contains(pattern, "/") {
		// As in .gitignore, a bare name matches in any folder.
		pattern = "**/" + pattern
	}
	if strings.HasPrefix(pattern, "**/") {
		name = strings.TrimPrefix(name, "/")
	}
	if r.matchesPath(pattern+"/**", name, home) || r.matchesPath(pattern, name, home) {
		return true
	}
	// Changing a whole folder changes the files in it that the pattern names.
	base, _ := doublestar.SplitPattern(r.edit)
	for above := base; tree && above != "." && above != path.Dir(above); above = path.Dir(above) {
		if name == "." || r.matchesPath(above, name, home) {
			return true
		}
	}
	return false
}

// mayCatchFile reports whether the unknown part of a path may lead to a file that the rule names.
func (r *rule) mayCatchFile(file *policy.File, call *policy.Call) bool {
	if file.Within == "" {
		return false
	}
	if base, _ := doublestar.SplitPattern(r.edit); base != "." {
		return r.catchesName(file.Within, true, call.Home)
	}
	// The rule names files in any folder, and catchesFile has tried what is known of this one's name.
	name := path.Base(file.Path)
	end := cmp.Or(path.Ext(name), name)
	return !isRooted(file.Within) && (strings.ContainsAny(end, policy.UnknownMarks+")") || r.matches("*"+end, r.edit))
}

func (r *rule) matchesHost(host string) bool {
	if host == "" {
		return false
	}
	name := host
	if i := strings.LastIndex(host, ":"); i >= 0 && match.IsNumber(host[i+1:]) {
		name = host[:i]
	}
	return match.Wildcard(r.fetch, host) || match.Wildcard(r.fetch, name)
}

func (r *rule) matchesTool(act *policy.Act) bool {
	server, name, _ := strings.Cut(r.tool, "/")
	if !r.matches(server, act.Tool.Server) || !r.matches(name, act.Tool.Name) {
		return false
	}
	for _, wanted := range r.arguments {
		matching, others := 0, 0
		for _, argument := range act.Tool.Arguments {
			if argument.Name != wanted.Name && !strings.EqualFold(argument.Name, wanted.Name) {
				continue
			}
			for _, value := range argument.Values {
				if slices.ContainsFunc(wanted.Values, func(pattern string) bool {
					return r.matchesWord(pattern, value)
				}) {
					matching++
				} else {
					others++
				}
			}
		}
		// Arguments that could not be read might match.
		if r.then == policy.Allow && (matching == 0 || others > 0) || matching == 0 && !act.HasUnknownWords {
			return false
		}
	}
	return true
}

// matchesWord keeps an allow rule's "logs/*" from matching "logs/../secret".
func (r *rule) matchesWord(pattern, word string) bool {
	return pattern == word ||
		r.matches(pattern, word) && (r.then != policy.Allow || !strings.Contains("/"+word+"/", "/../"))
}
