package hook

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"proceed-mcp/state/policy"
	"proceed-mcp/state/policy/judge"
	"proceed-mcp/wire/agent"
)

// callsOf describes an act to the policy. An ambiguous act has several, the likeliest first, and a rule may match any.
func callsOf(subject agent.Act, at place) []*policy.Call {
	switch a := subject.(type) {
	case agent.Command:
		return []*policy.Call{commandCall(a, at)}
	case agent.Edit:
		return []*policy.Call{editCall(a, at)}
	case agent.Patch:
		return []*policy.Call{patchCall(a, at)}
	case agent.Reading:
		return []*policy.Call{readingCall(a, at)}
	case agent.Fetch:
		return []*policy.Call{distinguish(at.Fetch(a.URL), a.Options)}
	case agent.Fetches:
		return fetchCalls(a, at)
	case agent.MCPCall:
		return toolCalls(a, at)
	case agent.Plan:
		return []*policy.Call{at.Plan()}
	case agent.Choices:
		return []*policy.Call{at.Question()}
	default:
		unknown := a.(agent.Opaque)
		return []*policy.Call{at.Opaque(unknown.Tool, unknown.Input)}
	}
}

func commandCall(c agent.Command, at place) *policy.Call {
	at = at.in(c.Folder)
	describe := at.Command
	if c.PowerShell {
		describe = at.PowerShell
	}
	call := describe(c.Line)
	if c.LeavesSandbox {
		call.LeaveSandbox()
	}
	if c.TakesTyping {
		call.AllowTyping()
	}
	return distinguish(call, c.Options)
}

func editCall(e agent.Edit, at place) *policy.Call {
	losses := map[string]policy.LossKind{}
	switch e.Verb {
	case agent.WriteVerb:
		losses[e.Path] = policy.Overwrites
	case agent.DeleteVerb:
		losses[e.Path] = policy.Deletes
	}
	return distinguish(at.Change([]string{e.Path}, losses), e.Options)
}

func patchCall(p agent.Patch, at place) *policy.Call {
	losses := map[string]policy.LossKind{}
	for _, step := range p.Steps {
		losses[step.Path] = cmp.Or(losses[step.Path], judge.PatchLoss(step.Directive))
	}
	call := distinguish(at.in(p.Folder).Change(p.Paths(), losses), p.Options)
	if p.UnknownFolder && slices.ContainsFunc(p.Paths(), func(path string) bool { return !filepath.IsAbs(path) }) {
		call.Distinguish("folder", "unknown")
	}
	return call
}

func readingCall(r agent.Reading, at place) *policy.Call {
	paths := slices.Clone(r.Paths)
	for _, pattern := range r.Within {
		if !filepath.IsAbs(pattern) && !strings.HasPrefix(pattern, "~") {
			pattern = filepath.Join(r.Paths[0], pattern)
		}
		paths = append(paths, pattern)
	}
	if r.Pattern != "" {
		return at.Search(r.Pattern, r.Within, paths...)
	}
	call := at.Read(paths...)
	if r.SentBy == "" {
		return call
	}
	call.Distinguish("tool", r.SentBy)
	for i := range call.Acts {
		if act := &call.Acts[i]; act.Limits&(policy.SecretFile|policy.ProtectedFile) != 0 {
			act.Risk = policy.SendsProtected
		}
	}
	return call
}

// maxFetches is the most URLs that any agent takes from one call.
const maxFetches = 20

func fetchCalls(f agent.Fetches, at place) []*policy.Call {
	calls := callsOf(f.Opaque, at)
	for _, url := range f.URLs[:min(len(f.URLs), maxFetches)] {
		call := at.Fetch(url)
		call.Distinguish("other", "URLs")
		calls = append(calls, call)
	}
	return calls
}

// toolCalls gives each possible name the fingerprints of all, since only the gate knows which name is right.
func toolCalls(m agent.MCPCall, at place) (calls []*policy.Call) {
	var fingerprints []string
	for _, name := range m.Names {
		call := at.Tool(name.Server, name.Tool, m.Input, at.definitions[name.Server])
		calls, fingerprints = append(calls, call), append(fingerprints, call.Fingerprints...)
	}
	slices.Sort(fingerprints)
	fingerprints = slices.Compact(fingerprints)
	for _, call := range calls {
		call.Fingerprints = fingerprints
	}
	return calls
}

// distinguish keeps a grant that was made without an option from covering a call that has it.
func distinguish(call *policy.Call, o agent.Options) *policy.Call {
	for _, member := range o.Others {
		call.Distinguish(member.Name, policy.Canonical(member.Value))
	}
	return call
}

// summaryOf names an act in the list of snapshots, and as a session's current step.
func summaryOf(subject agent.Act, e *agent.Event, at place) string {
	switch a := subject.(type) {
	case agent.Command:
		return a.Line
	case agent.Edit:
		return a.Verb + " " + at.relative(a.Path)
	case agent.Patch:
		return "Patch " + strings.Join(a.Paths(), ", ")
	case agent.Reading:
		return a.Verb + " " + at.relative(a.Paths[0])
	default:
		return e.Tool
	}
}
