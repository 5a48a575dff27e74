package workspace

import (
	"context"
	"errors"
	"path/filepath"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"proceed-mcp/state/policy"
	"proceed-mcp/state/policy/rules"
	"proceed-mcp/wire/git"
	"proceed-mcp/wire/undo"
)

// factTime is how long a card waits for a fact.
const factTime = 200 * time.Millisecond

// Screening is who asks about a call, and under which rules. The hook and the gate share it.
type Screening struct {
	Agent, Session string
	Check          policy.Check
	Rules          *rules.Set
	// GuardOnly is that of policy.Call.
	GuardOnly bool
	// RulesUnreadable says that Rules may be out of date.
	RulesUnreadable bool
	// Owner and Action are called only if a rule matches on them. The action is worded from the headline.
	Owner  func() string
	Action func(headline string) string
}

// Screened is a call, and what the rules say of it.
type Screened struct {
	Call *policy.Call
	policy.Assessment

	rules *rules.Set
	query policy.Query
}

// Screen holds calls against the rules. Where one event may mean several, it keeps the one that they
// are strictest about.
func (s Screening) Screen(calls ...*policy.Call) *Screened {
	var strictest *Screened
	owner := ""
	if s.Rules.UsesOwner() {
		owner = s.Owner()
	}
	for _, call := range calls {
		call.Agent, call.Session, call.Check, call.RulesUnreadable = s.Agent, s.Session, s.Check, s.RulesUnreadable
		call.Links = linksIn(s.Rules, call)
		call.GuardOnly = s.GuardOnly
		one := &Screened{Call: call, rules: s.Rules, query: policy.Query{Owner: owner, Call: call}}
		if s.Rules.UsesAction() {
			one.query.Action = s.Action(s.Rules.Assess(one.query).Headline)
		}
		one.Assessment = s.Rules.Assess(one.query)
		if strictest == nil || one.strictness() > strictest.strictness() {
			strictest = one
		}
	}
	return strictest
}

// linksIn finds the links in the rules' paths. Only the caller can, since the broker may be on another machine.
func linksIn(set *rules.Set, call *policy.Call) (links []policy.Link) {
	paths := set.Paths(slices.ContainsFunc(call.Acts, func(act policy.Act) bool { return act.File != nil }))
	if len(paths) == 0 {
		return nil
	}
	d := &disk{entries: map[string]entry{}}
	for _, name := range paths {
		if name == "~" || strings.HasPrefix(name, "~/") {
			name = call.Home + name[1:]
		}
		whole := name
		if root, _ := splitRoot(name); root == "" {
			whole = call.Project + "/" + name
		}
		target := d.resolve(whole, true)
		if target == "" || target == whole || !utf8.ValidString(target) {
			continue
		}
		inProject := whole != name ||
			slices.ContainsFunc(append([]string{call.Project}, call.Aliases...), func(project string) bool {
				relative, inside := below(project, whole)
				return inside && relative != "."
			})
		links = append(links, policy.Link{Name: name, Target: target, InProject: inProject})
	}
	return links
}

func (s *Screened) strictness() int {
	return -slices.Index([]bool{s.Verdict == policy.Deny, s.NeedsOthers(), s.StopsGuard(), true}, true)
}

// Parts says of each act what would cover it.
func (s *Screened) Parts() []rules.Part { return s.rules.Explain(s.query) }

// Keep takes a snapshot of what a call would destroy. At the guard, a call of which none can be taken becomes risky.
// Text names the call in the list of snapshots.
func (w *Workspace) Keep(ctx context.Context, s *Screened, text string) {
	w.keep(ctx, s, undo.Act{Text: text})
}

// Rehearse is Keep without the snapshot. It reports whether one would be taken.
func (w *Workspace) Rehearse(ctx context.Context, s *Screened) bool {
	return w.keep(ctx, s, undo.Act{DryRun: true})
}

func (w *Workspace) keep(ctx context.Context, s *Screened, act undo.Act) (taken bool) {
	call := s.Call
	if len(call.Losses) == 0 || s.Verdict == policy.Deny {
		return false
	}
	d := w.disk()
	act.Project, act.Agent, act.Session = call.Project, call.Agent, call.Session
	kept, err := d.keep(ctx, act, call.Losses)
	if err != nil && slices.ContainsFunc(call.Losses, func(loss policy.Loss) bool { return loss.Name != "" }) {
		looking, cancel := context.WithTimeout(ctx, surveyTime)
		defer cancel()
		if narrowed, walkErr := d.byName(looking, call.Losses); walkErr == nil {
			call.Losses = narrowed
			kept, err = d.keep(ctx, act, narrowed)
		}
	}
	call.Snapshot = kept.ID
	d.countFiles(call, kept.Losses)
	if err == nil {
		return kept.Needed
	}
	if errors.Is(err, undo.ErrOff) && kept.Unsaved == 0 && !d.WouldLose(call.Losses) {
		return false // The call only moves refs whose commits others hold.
	}
	call.Facts.NoSnapshot = factText(err.Error())
	if call.Check == policy.Guard {
		call.MarkUnkept()
		s.Assessment = s.rules.Assess(s.query)
	}
	return false
}

func (d *disk) keep(ctx context.Context, act undo.Act, losses []policy.Loss) (_ undo.Kept, err error) {
	looking, cancel := context.WithTimeout(ctx, surveyTime)
	defer cancel()
	act.Refs = refsOf(looking, losses)
	act.Targets, err = d.targets(looking, losses)
	if err != nil {
		return undo.Kept{}, err
	}
	return undo.Keep(ctx, d.stateDir, act)
}

func (d *disk) countFiles(call *policy.Call, found undo.Losses) {
	if found.Files == 0 {
		return
	}
	facts := &call.Facts
	facts.Files, facts.Unsaved = found.Files, found.Unsaved
	example := filepath.ToSlash(found.Example)
	if relative, inside := d.inProject(example); inside {
		example = relative
	}
	facts.Example = factText(example)
	for _, loss := range call.Losses {
		facts.UnknownTargets = facts.UnknownTargets || loss.Only == policy.Unsaved
		switch {
		case loss.Ref != "":
		case facts.Loss == "":
			facts.Loss = loss.Kind
		case facts.Loss != loss.Kind:
			facts.Loss = policy.Changes
		}
	}
}

// CountCommits adds the facts that only a card needs.
func (s *Screened) CountCommits(ctx context.Context) {
	ctx, cancel := context.WithTimeout(ctx, factTime)
	defer cancel()
	commits, _ := droppedCommits(ctx, s.Call.Losses) // A card goes without what git cannot tell.
	if len(commits) == 0 {
		return
	}
	authors := map[string]bool{}
	for _, commit := range commits {
		authors[commit.Author] = true
	}
	facts := &s.Call.Facts
	facts.Commits, facts.MoreCommits, facts.OtherAuthors = len(commits), len(commits) >= git.MaxCommits, len(authors)-1
	facts.Author, facts.Subject = factText(commits[0].Author), factText(commits[0].Subject)
}

// factText makes a name from the disk fit for the link, which carries only UTF-8.
func factText(text string) string {
	const maxFact = 200
	return policy.Clip(strings.ToValidUTF8(text, "?"), maxFact)
}
