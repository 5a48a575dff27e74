package rules

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"sync"
	"unicode"

	"github.com/bmatcuk/doublestar/v4"
	"github.com/tailscale/hujson"

	"proceed-mcp/state/policy"
	"proceed-mcp/state/policy/match"
	"proceed-mcp/state/policy/programs"
	"proceed-mcp/state/textfile"
)

const (
	maxRulesBytes = 1 << 20
	ruleKeys      = "command with edit fetch tool arguments project owner action then reason risky approvers " +
		"approvals channel"
	rulesExample = `{"rules": [{"command": "git push", "then": "ask"}]}`
	maxReason    = 500
)

// Parse reads a rules file. Its error names the line of the fault.
// It walks the syntax tree, which has the offsets, and spares the guard the cost of reflection.
func Parse(saved []byte) (*Set, error) {
	if len(saved) > maxRulesBytes {
		return nil, errors.New("line 1: the file is larger than 1 MiB; remove some rules")
	}
	text, err := textfile.Decode(saved)
	if err != nil {
		readable := saved[:max(bytes.IndexRune(saved, unicode.ReplacementChar), 0)]
		return nil, fmt.Errorf("line %d: %w", 1+bytes.Count(readable, []byte("\n")), err)
	}
	if len(bytes.TrimSpace(text)) == 0 {
		// An editor that is saving leaves the file empty for a moment, and that must not lift the rules.
		return nil, errors.New(`line 1: the file is empty; write {"rules": []} or delete it`)
	}
	root, err := hujson.Parse(append(text, '\n'))
	if err != nil {
		problem := strings.TrimPrefix(err.Error(), "hujson: ")
		if place, _, found := strings.Cut(problem, "invalid "); found &&
			(strings.Contains(problem, "invalid literal") || strings.Contains(problem, "at start of value")) {
			return nil, fmt.Errorf(`%sthis is not a JSON value; put text in straight double quotes, and write \ as \\`,
				place)
		}
		return nil, fmt.Errorf("%s; correct the JSON there", problem)
	}
	p := &rulesParser{text: text, line: 1}
	rules := p.file(&root)
	if p.err != nil {
		return nil, p.err
	}
	rules.saved, rules.version = saved, sync.OnceValue(func() string { return policy.Digest(string(saved)) })
	return rules, nil
}

// rulesParser keeps the first error, so that its steps need not return one.
type rulesParser struct {
	text []byte
	err  error
	// line is the line at offset. Both move forward with the rules.
	offset, line int
}

func (p *rulesParser) fail(at *hujson.Value, format string, args ...any) {
	if p.err == nil {
		line := 1 + bytes.Count(p.text[:at.StartOffset], []byte("\n"))
		p.err = fmt.Errorf("line %d: %s", line, fmt.Sprintf(format, args...))
	}
}

// members visits an object's members, and refuses a name that comes twice.
func (p *rulesParser) members(value *hujson.Value, what string, visit func(name string, member *hujson.ObjectMember)) {
	object, ok := value.Value.(*hujson.Object)
	if !ok {
		p.fail(value, "%s must be an object in { }, as in %s", what, rulesExample)
		return
	}
	seen := make(map[string]bool, 8)
	for i := range object.Members {
		member := &object.Members[i]
		name := p.word(&member.Name, "a key")
		if seen[name] {
			p.fail(&member.Name, "%q is there twice; keep one", name)
		}
		seen[name] = true
		visit(name, member)
	}
}

func (p *rulesParser) file(root *hujson.Value) *Set {
	var rules *Set
	p.members(root, "the file", func(name string, member *hujson.ObjectMember) {
		list, ok := member.Value.Value.(*hujson.Array)
		switch {
		case name == "$schema":
		case name != "rules":
			p.fail(&member.Name, "unknown key %q; the file looks like %s", name, rulesExample)
		case !ok:
			p.fail(&member.Value, `"rules" must be a list in [ ]`)
		default:
			rules = &Set{rules: make([]rule, len(list.Elements))}
			for i := range list.Elements {
				p.rule(&rules.rules[i], &list.Elements[i])
			}
		}
	})
	return rules
}

// word reads text that is not blank.
func (p *rulesParser) word(value *hujson.Value, what string) string {
	literal, ok := value.Value.(hujson.Literal)
	if !ok || literal.Kind() != '"' {
		p.fail(value, "%s must be text in double quotes", what)
		return ""
	}
	text := string(literal[1 : len(literal)-1])
	if strings.Contains(text, `\`) {
		text = literal.String()
	}
	text = strings.TrimSpace(text)
	if text == "" {
		p.fail(value, "%s is empty; fill it in, or leave it out", what)
	}
	// Pasted text may bring along what cannot be seen, and the rule would then never match.
	if strings.ContainsFunc(text, func(c rune) bool {
		return unicode.IsControl(c) && !unicode.IsSpace(c) || c == '\u200b' || c == '\ufeff'
	}) {
		p.fail(value, "%s holds an invisible character; type it again", what)
	}
	return text
}

// words reads a list of texts, or one text.
func (p *rulesParser) words(value *hujson.Value, what string) (words []string) {
	list, ok := value.Value.(*hujson.Array)
	if !ok {
		return []string{p.word(value, what)}
	}
	if len(list.Elements) == 0 {
		p.fail(value, "%s is empty; fill it in, or leave it out", what)
	}
	for i := range list.Elements {
		words = append(words, p.word(&list.Elements[i], what))
	}
	return words
}

func (p *rulesParser) rule(r *rule, value *hujson.Value) {
	p.line += bytes.Count(p.text[p.offset:value.StartOffset], []byte("\n"))
	p.offset, r.line = value.StartOffset, p.line
	decided, subjects := false, 0
	p.members(value, "a rule", func(key string, member *hujson.ObjectMember) {
		if !match.Listed(ruleKeys, key) {
			p.fail(&member.Name, "unknown key %q; a rule can have %s", key, strings.ReplaceAll(ruleKeys, " ", ", "))
		}
		if match.Listed("command edit fetch tool", key) {
			subjects++
			if subjects > 1 {
				p.fail(&member.Name, `a rule has only one of "command", "edit", "fetch" and "tool"; make two rules`)
			}
		}
		decided = decided || key == "then"
		p.field(r, key, &member.Value)
	})
	switch {
	case !decided:
		p.fail(value, `the rule has no "then"; add "then": "allow", "ask" or "deny"`)
	case subjects == 0 && r.owner == "" && r.action == "" && r.project == "" && (!r.risky || r.then != policy.Ask):
		p.fail(value, `the rule does not say what it matches; `+
			`add "command", "edit", "fetch", "tool", "project", "action" or "owner" ("*" is every owner)`)
	case r.with != nil && r.command == nil:
		p.fail(value, `"with" needs "command"`)
	case r.arguments != nil && r.tool == "":
		p.fail(value, `"arguments" needs "tool"`)
	case r.risky && r.then == policy.Deny:
		p.fail(value, `"risky" goes only with "then": "allow" or "ask"`)
	case (r.approvers != nil || r.approvals > 0 || r.channel != "") && r.then != policy.Ask:
		p.fail(value, `"channel", "approvers" and "approvals" go only with "then": "ask"`)
	case r.approvers != nil && r.approvals > len(r.approvers) && !slices.ContainsFunc(r.approvers, isGroup):
		p.fail(value, "%d approvals cannot come from %d approvers; name more people", r.approvals, len(r.approvers))
	}
}

func (p *rulesParser) field(r *rule, key string, value *hujson.Value) {
	what := `"` + key + `"`
	literal, _ := value.Value.(hujson.Literal)
	switch key {
	case "command":
		r.command = p.command(value)
	case "with":
		r.with = p.words(value, what)
		if slices.ContainsFunc(r.with, func(word string) bool {
			return match.IsOption(word) && strings.Contains(word, " ")
		}) {
			p.fail(value, `each entry of "with" is one word; write "--name=value" for an option with its value`)
		}
	case "edit":
		r.edit = p.glob(value, what)
	case "project":
		r.project = p.glob(value, what)
		if !isRooted(r.project) && !strings.HasPrefix(r.project, "**") {
			p.fail(value, `"project" is a whole path, such as "~/code/shop" or "**/shop"`)
		}
	case "fetch":
		p.refuseForeignForm(value, p.word(value, what))
		r.fetch = strings.ToLower(p.word(value, what))
		if !match.MadeOf(r.fetch, ".-_:*[]") {
			p.fail(value, `"fetch" is a host without a scheme or a path, such as "*.python.org"`)
		}
	case "tool":
		r.tool = p.word(value, what)
		p.refuseForeignForm(value, r.tool)
		if r.tool == "*" {
			r.tool = "*/*"
		} else if server, name, _ := strings.Cut(r.tool, "/"); server == "" || name == "" {
			p.fail(value, `"tool" is a server and a tool, such as "db/query" or "*/query"`)
		}
	case "arguments":
		p.members(value, what, func(name string, member *hujson.ObjectMember) {
			r.arguments = append(r.arguments, policy.Argument{Name: name, Values: p.argument(&member.Value)})
		})
	case "owner":
		r.owner = p.word(value, what)
	case "action":
		r.action = p.word(value, what)
		p.refuseForeignForm(value, r.action)
	case "reason":
		r.reason = p.word(value, what)
		if policy.Clip(r.reason, maxReason) != r.reason {
			p.fail(value, `"reason" has more than %d characters; shorten it`, maxReason)
		}
	case "then":
		verdicts := []string{policy.Ask: "ask", policy.Allow: "allow", policy.Deny: "deny"}
		r.then = policy.Verdict(slices.Index(verdicts, p.word(value, what)))
		if r.then < 0 {
			p.fail(value, `"then" must be "allow", "ask" or "deny"`)
		}
	case "risky":
		r.risky = string(literal) == "true"
		if !r.risky && string(literal) != "false" {
			p.fail(value, `"risky" must be true or false, without quotes`)
		}
	case "approvers":
		r.approvers = p.words(value, what)
		slices.Sort(r.approvers)
		r.approvers = slices.Compact(r.approvers)
	case "channel":
		r.channel = strings.TrimPrefix(p.word(value, what), "#")
		if r.channel == "" || strings.ContainsAny(r.channel, " #@,<>/") {
			p.fail(value, `"channel" is one Slack channel's name or id, such as "#deploys"`)
		}
	case "approvals":
		var err error
		r.approvals, err = strconv.Atoi(string(literal))
		if err != nil || r.approvals < 1 {
			p.fail(value, `"approvals" must be a whole number from 1 up, without quotes`)
		}
	}
}

// command refuses shell syntax, since a rule that has it would never match.
func (p *rulesParser) command(value *hujson.Value) []string {
	text := p.word(value, `"command"`)
	words := strings.Fields(text)
	p.refuseForeignForm(value, text)
	if strings.ContainsAny(text, "\r\n") {
		p.fail(value, `"command" has a line break; make one rule for each command`)
	}
	if strings.ContainsAny(text, "|;&<>`'\"") || strings.Contains(text, "$(") ||
		len(words) > 0 && strings.Contains(words[0], "=") {
		p.fail(value,
			`"command" is the plain words that start one command, without quotes, variables, pipes or redirections`)
	}
	// A rule matches further words anyway, so "git push *" means "git push".
	if last := len(words) - 1; last > 0 && words[last] == "*" {
		words = words[:last]
	}
	// In "npm run test:*" the colon is part of the names that are meant. After a subcommand it is Claude Code's.
	if last := len(words) - 1; last >= 0 && strings.HasSuffix(words[last], ":*") && !namesTasks(words) {
		p.fail(value, `leave out ":*"; a rule matches further words anyway`)
	}
	return words
}

// namesTasks reports whether the last of a rule's words may be a task such as "test:unit" or "db:drop".
func namesTasks(words []string) bool {
	if len(words) < 2 {
		return false
	}
	p := programs.Lookup(programs.BaseName(words[0]))
	last := strings.TrimSuffix(words[len(words)-1], ":*")
	switch {
	case p.Kind == programs.Git, !p.GrantedByName() && len(words) == 2, match.IsOption(last):
		return false
	case p.Kind != programs.Subcommands:
		return true
	}
	isSubcommand := len(p.Spellings(last)) > 1 || match.Listed(p.Groups, last) || match.Listed(commonSubcommands, last)
	return match.Listed(p.Groups, words[len(words)-2]) && !p.Remote ||
		!isSubcommand && (!p.Remote || p.File == "heroku")
}

const commonSubcommands = "install add publish push build get"

// refuseForeignForm names our form of a rule that was pasted from an agent's own settings, which would never match.
func (p *rulesParser) refuseForeignForm(value *hujson.Value, text string) {
	if rest, isMCP := strings.CutPrefix(text, "mcp__"); isMCP {
		server, tool, _ := strings.Cut(rest, "__")
		p.fail(value, `this is an agent's own form of a rule; write "tool": %q`, server+"/"+cmp.Or(tool, "*"))
	}
	tool, inner, opened := strings.Cut(text, "(")
	inner, closed := strings.CutSuffix(inner, ")")
	if !opened || !closed {
		return
	}
	var key string
	switch strings.ToLower(tool) {
	case "bash", "shell", "powershell", "run_shell_command", "shelltool":
		key, inner = "command", strings.TrimSuffix(strings.TrimSuffix(inner, ":*"), " *")
	case "edit", "write", "multiedit":
		key, inner = "edit", strings.Replace(inner, "//", "/", 1)
	case "webfetch", "url":
		key, inner = "fetch", strings.TrimPrefix(inner, "domain:")
	case "read":
		p.fail(value,
			"this is an agent's own form of a rule, and rules do not match reading; keep it in the agent's settings")
		return
	default:
		return
	}
	p.fail(value, `this is an agent's own form of a rule; write %q: %q`, key, inner)
}

func (p *rulesParser) glob(value *hujson.Value, what string) string {
	pattern := strings.TrimPrefix(p.word(value, what), "./")
	p.refuseForeignForm(value, pattern)
	if strings.Contains(pattern, `\`) && !strings.ContainsAny(pattern, "[{") {
		p.fail(value, "%s has a backslash; write paths with /", what)
	}
	if !doublestar.ValidatePattern(pattern) {
		p.fail(value, "%s has a [ or { that is not closed", what)
	}
	if folder, ok := strings.CutSuffix(pattern, "/"); ok {
		return folder + "/**"
	}
	return pattern
}

// argument reads what a tool's argument must be: a pattern, a number, a boolean, or a list of patterns.
func (p *rulesParser) argument(value *hujson.Value) []string {
	if literal, ok := value.Value.(hujson.Literal); ok && literal.Kind() != '"' {
		return []string{string(literal)}
	}
	return p.words(value, `a value in "arguments"`)
}
