// Package rules reads rules.json, and holds a call against it. Start at Set.Assess.
package rules

import (
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"proceed-mcp/state/policy"
)

// Set is the contents of a rules file. A nil *Set has no rules.
type Set struct {
	rules []rule
	saved []byte
	// version is computed when it is first wanted, which the guard never does on the broker's own folder.
	version func() string
}

// Text is the file that the rules came from.
func (rs *Set) Text() []byte {
	if rs == nil {
		return []byte(`{"rules": []}`)
	}
	return rs.saved
}

// Version differs between any two files. It is empty for no file.
func (rs *Set) Version() string {
	if rs == nil {
		return ""
	}
	return rs.version()
}

// Len is the number of rules.
func (rs *Set) Len() int {
	if rs == nil {
		return 0
	}
	return len(rs.rules)
}

// People lists everybody whom a rule names as an approver.
func (rs *Set) People() []string { return slices.DeleteFunc(rs.approvers(), isGroup) }

// Groups lists the chat's groups that rules name as approvers, each with its @.
func (rs *Set) Groups() []string {
	return slices.DeleteFunc(rs.approvers(), func(name string) bool { return !isGroup(name) })
}

func (rs *Set) approvers() (names []string) {
	for i := range rs.Len() {
		names = append(names, rs.rules[i].approvers...)
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// Channels lists the channels that rules name.
func (rs *Set) Channels() (names []string) {
	for i := range rs.Len() {
		if name := rs.rules[i].channel; name != "" && !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	return names
}

// Idle names the rules that are well formed but can never apply.
func (rs *Set) Idle() (names []string) {
	for i := range rs.Len() {
		if r := &rs.rules[i]; r.then == policy.Allow && r.action != "" && !r.hasSubject() {
			names = append(names, r.name())
		}
	}
	return names
}

// UsesAction reports whether a rule matches on a question's action. If none does, a Query needs none.
func (rs *Set) UsesAction() bool {
	return rs != nil && slices.ContainsFunc(rs.rules, func(r rule) bool { return r.action != "" })
}

// UsesOwner reports whether a rule matches on who asks. If none does, a Query needs no owner.
func (rs *Set) UsesOwner() bool {
	return rs != nil && slices.ContainsFunc(rs.rules, func(r rule) bool { return r.owner != "" })
}

// Paths lists the part of each rule's paths that has no wildcard: "/etc" for "/etc/**".
// With files it has the edit rules'.
func (rs *Set) Paths(files bool) (paths []string) {
	for i := range rs.Len() {
		patterns := []string{rs.rules[i].project}
		if files {
			patterns = append(patterns, rs.rules[i].edit)
		}
		for _, pattern := range patterns {
			if strings.ContainsAny(pattern, "*?[{") {
				pattern, _ = doublestar.SplitPattern(pattern)
			}
			if pattern != "" && pattern != "." {
				paths = append(paths, pattern)
			}
		}
	}
	slices.Sort(paths)
	return slices.Compact(paths)
}

// Ownerless names the rules whose owner is none of these. A mistyped owner would lift a rule in silence.
func (rs *Set) Ownerless(owners []string) (names []string) {
	for i := range rs.Len() {
		r := &rs.rules[i]
		if r.owner != "" && r.owner != "*" && !slices.ContainsFunc(owners, func(owner string) bool {
			return r.matches(r.owner, owner)
		}) {
			names = append(names, r.name())
		}
	}
	return names
}

// MostApprovals is the highest number of approvals that a rule wants from paired people alone.
func (rs *Set) MostApprovals() (most int) {
	for i := range rs.Len() {
		if r := &rs.rules[i]; !slices.ContainsFunc(r.approvers, isGroup) {
			most = max(most, r.approvals)
		}
	}
	return most
}

// applicable returns the rules for this owner, action and project.
func (rs *Set) applicable(q policy.Query, call *policy.Call) (rules []*rule) {
	if rs == nil {
		return nil
	}
	for i := range rs.rules {
		r := &rs.rules[i]
		if (r.owner == "" || r.matches(r.owner, q.Owner)) &&
			(r.action == "" || r.matches(r.action, strings.TrimSpace(q.Action))) && r.inProject(call) {
			rules = append(rules, r)
		}
	}
	return rules
}
