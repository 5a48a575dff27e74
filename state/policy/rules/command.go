package rules

import (
	"path"
	"slices"
	"strings"

	"proceed-mcp/state/policy"
	"proceed-mcp/state/policy/match"
	"proceed-mcp/state/policy/programs"
)

// matchesArgument lets "~/" in a rule stand for the home folder, as the shell has expanded it in the word.
func (r *rule) matchesArgument(pattern, word, home string) bool {
	if pattern == "~" || strings.HasPrefix(pattern, "~/") {
		pattern = home + pattern[1:]
	}
	if r.matchesWord(pattern, word) {
		return true
	}
	if r.then == policy.Allow || !strings.Contains(word, "/") {
		return false
	}
	// Agents often give a file's whole path.
	pattern, word = path.Clean(pattern), path.Clean(word)
	return r.matchesWord(pattern, word) || strings.ContainsAny(pattern, "./") && r.matchesWord("*/"+pattern, word)
}

// coversCommand wants the rule's words at the very start of the command.
func (r *rule) coversCommand(act *policy.Act, home string) bool {
	words := act.Words
	if len(words) > 2 && words[0] == "git" && words[1] == "-C" && !slices.Contains(r.command, "-C") {
		words = append([]string{"git"}, words[3:]...)
	}
	if len(words) < len(r.command) {
		return false
	}
	for i, pattern := range r.command {
		if !r.matchesArgument(pattern, words[i], home) && (i > 0 || !sameScript(pattern, words[0])) {
			return false
		}
	}
	rest := words[len(r.command):]
	if r.with != nil && !slices.ContainsFunc(rest, func(word string) bool {
		return slices.ContainsFunc(r.with, func(pattern string) bool { return r.matchesArgument(pattern, word, home) })
	}) {
		return false
	}
	// "make test" does not allow "make test clean".
	if p := programs.Lookup(programs.BaseName(words[0])); p.Kind == programs.Tasks && len(r.command) > 1 &&
		p.NextOperand(rest, func(word string) bool {
			return !match.IsNumber(word) && !strings.Contains(word, "=")
		}) >= 0 {
		return false
	}
	return !act.ExceedsName || r.risky && (act.Risk != "" || len(act.Sensitive) > 0) ||
		len(rest) == 0 && act.Folder == ""
}

// sameScript reports whether two paths differ only in a leading "./". Without a slash, a name is looked up on the PATH.
func sameScript(a, b string) bool {
	return (a == "./"+b || b == "./"+a) && strings.Index(a, "/") > 0 && strings.Index(b, "/") > 0
}

// programStart is a word of an act that may name a program.
type programStart struct {
	act     *policy.Act
	program string
	args    []string
}

// programStarts finds each act's program, under any path.
// After a program that may be a wrapper, any early word may be one too.
func programStarts(call *policy.Call) (found []programStart) {
	for i := range call.Acts {
		act := &call.Acts[i]
		for at, word := range act.Words[:min(len(act.Words), programs.MaxWrapperWords)] {
			if at == 1 && !programs.Lookup(found[len(found)-1].program).MayWrap() &&
				!match.Listed("source .", act.Words[0]) || at > 0 && match.Any(programs.ReadOnlyVerbs, word) {
				break
			}
			found = append(found, programStart{act, programs.BaseName(word), act.Words[at+1:]})
		}
	}
	return found
}

// catchesCommand finds the rule's words, with its options in any place and spelling.
func (r *rule) catchesCommand(starts []programStart, home string) (caught *policy.Act, best certainty) {
	name := programs.BaseName(r.command[0])
	var p *programs.Program
	for _, s := range starts {
		named := match.Wildcard(name, s.program) || isVersionOf(name, s.program)
		if !named && (len(r.command) == 1 || len(s.args) != len(s.act.Words)-1 || !isUnknown(s.act, s.act.Words[0])) {
			continue
		}
		if p == nil {
			p = programs.Lookup(name)
		}
		var found certainty
		if named {
			found = r.catchesArguments(s.act, p, s.args, home)
		} else {
			// "$GIT push" may be "git push", if the rest is for certain.
			found = min(maybe, r.catchesArguments(&policy.Act{}, p, s.args, home))
		}
		if found > best {
			caught, best = s.act, found
			if best == yes {
				break
			}
		}
	}
	return caught, best
}

// isVersionOf reports whether a program is a known one with a version, as pip3 is of pip.
func isVersionOf(name, program string) bool {
	return programs.WithoutVersion(program) == name && programs.Lookup(program).Known() ||
		strings.HasPrefix(program, name+".") && programs.Lookup(program).Known() &&
			match.IsNumber(program[len(name)+1:])
}

func isUnknown(act *policy.Act, word string) bool {
	return act.HasUnknownWords && strings.ContainsAny(word, "$`")
}

func (r *rule) catchesArguments(act *policy.Act, p *programs.Program, args []string, home string) certainty {
	has := func(pattern string) bool {
		if match.IsOption(pattern) {
			return hasOption(p, args, pattern)
		}
		return slices.ContainsFunc(args, func(word string) bool {
			return r.matchesArgument(pattern, word, home) || r.matchesArgument(pattern, valueIn(p, word), home)
		})
	}
	result := yes
	rest, first := args, p.Kind == programs.Unlisted || p.Kind == programs.Subcommands || p.Kind == programs.Git
	for _, pattern := range r.command[1:] {
		if match.IsOption(pattern) {
			if !has(pattern) {
				result = maybe
			}
			continue
		}
		spellings := p.Spellings(pattern)
		wanted := func(word string) bool {
			return r.matchesArgument(pattern, word, home) || slices.Contains(spellings, word)
		}
		// A subcommand must come first, so that "git push" does not catch "git stash push".
		find := func(wanted func(string) bool) int {
			if first {
				return p.NextOperand(rest, wanted)
			}
			return slices.IndexFunc(rest, wanted)
		}
		i := find(wanted)
		if i < 0 {
			i, result = find(func(word string) bool { return isUnknown(act, word) }), maybe
			if i < 0 {
				return no
			}
		}
		rest, first = rest[i+1:], false
	}
	if r.with != nil && !slices.ContainsFunc(r.with, has) {
		result = maybe
	}
	if result == maybe && !slices.ContainsFunc(args, func(word string) bool { return isUnknown(act, word) }) {
		return no
	}
	return result
}

// valueIn finds "prod" in "--context=prod", and "main" in git's "HEAD:main". Any other word stays whole.
func valueIn(p *programs.Program, word string) string {
	if _, value, found := strings.Cut(word, "="); found && match.IsOption(word) {
		return value
	}
	if _, branch, found := strings.Cut(word, ":"); found && p.Kind == programs.Git && !strings.Contains(word, " ") {
		return strings.TrimPrefix(branch, "refs/heads/")
	}
	return word
}

// hasOption finds "--force" in "--force=yes", "--forc" and an alias such as "-f", and "-rf" in "-f -vR".
func hasOption(p *programs.Program, args []string, wanted string) bool {
	name, value, valued := strings.Cut(wanted, "=")
	for _, spelling := range p.Spellings(name) {
		if valued {
			spelling += "=" + value
		}
		if hasSpelling(p, args, spelling) {
			return true
		}
	}
	if wanted[1] == '-' || len(wanted) == 2 || p.OneDash || !match.MadeOf(wanted[1:], "") {
		return false
	}
	return !strings.ContainsFunc(wanted[1:], func(letter rune) bool { return !hasOption(p, args, "-"+string(letter)) })
}

func hasSpelling(p *programs.Program, args []string, wanted string) bool {
	wantedName, wantedValue, valued := strings.Cut(wanted, "=")
	for i, word := range args {
		name, _, _ := strings.Cut(word, "=")
		switch {
		case match.Wildcard(wanted, word), name == wanted:
			return true
		case !match.IsOption(word):
		case valued:
			if word == wantedName && i+1 < len(args) && match.Wildcard(wantedValue, args[i+1]) {
				return true
			}
		case len(name) > 3 && strings.HasPrefix(name, "--") && strings.HasPrefix(wanted, name),
			p.OneDash && strings.TrimLeft(name, "-") == strings.TrimLeft(wanted, "-"):
			return true
		case len(wanted) == 2 && word[1] != '-' && !p.OneDash:
			end := strings.IndexFunc(word[1:]+" ", func(c rune) bool { return !match.IsLetter(c) && !match.IsDigit(c) })
			if strings.Contains(word[1:1+end], wanted[1:]) {
				return true
			}
		}
	}
	return false
}
