package history

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"proceed-mcp/state/approval"
	"proceed-mcp/state/policy"
	"proceed-mcp/state/policy/rules"
)

// maxListed is how many requests a page shows one by one.
const maxListed = 500

// summary is what a page says of any number of requests.
type summary struct {
	requests int
	days     map[string]*outcomes
	// waits are the times that people took to answer.
	waits []time.Duration
	acts  map[actKey]*frequentAct
	// rejected has the rules that would have passed a call which a person rejected.
	rejected map[string]bool
	latest   []*Entry
}

// outcomes counts the questions that went to a person.
type outcomes struct{ approved, rejected, other int }

func (o *outcomes) total() int { return o.approved + o.rejected + o.other }

func (o *outcomes) add(other outcomes) {
	o.approved, o.rejected, o.other = o.approved+other.approved, o.rejected+other.rejected, o.other+other.other
}

// actKey names questions that the same rules would spare, or else those with the same action.
type actKey struct{ project, name, rules string }

type frequentAct struct {
	actKey
	outcomes
	isRisky, isDemanded bool
}

func (s *summary) add(e *Entry) {
	s.requests++
	s.latest = append(s.latest, e)
	if len(s.latest) == 2*maxListed {
		s.keepLatest()
	}
	if e.decidedBy(approval.ByGrant) || e.decidedBy(approval.ByRule) || e.Follows != (approval.ID{}) {
		return
	}
	var one outcomes
	switch e.Resolution {
	case approval.Approved:
		one.approved = 1
	case approval.Rejected:
		one.rejected = 1
	default:
		one.other = 1
	}
	day := e.CreatedAt.Time().Local().Format(time.DateOnly)
	s.days[day] = cmp.Or(s.days[day], &outcomes{})
	s.days[day].add(one)
	if e.DecidedBy != nil {
		s.waits = append(s.waits, e.ResolvedAt.Sub(e.CreatedAt))
	}
	key := keyOf(e)
	act := cmp.Or(s.acts[key], &frequentAct{actKey: key})
	s.acts[key] = act
	act.add(one)
	if one.rejected > 0 && key.rules != "" {
		// In a line of several commands, the first is likely to be the one that mattered.
		first, _, _ := strings.Cut(key.rules, ",\n")
		s.rejected[first] = true
	}
	act.isRisky, act.isDemanded = act.isRisky || e.Risk != "", act.isDemanded || e.Rule != ""
}

func (s *summary) keepLatest() {
	slices.SortStableFunc(s.latest, func(a, b *Entry) int { return cmp.Compare(b.CreatedAt, a.CreatedAt) })
	s.latest = s.latest[:min(len(s.latest), maxListed)]
}

func keyOf(e *Entry) actKey {
	const width = 200
	// An allow rule answers neither what an ask rule demands nor what needs several people.
	if len(e.sparedBy) == 0 || e.Rule != "" || e.ApprovalsNeeded > 1 || strings.ContainsAny(e.Project, `*?[]{}\▒`) {
		return actKey{project: e.Project, name: policy.Clip(e.Action, width)}
	}
	var names, lines []string
	for _, subject := range e.sparedBy {
		name := subject.Value
		if subject.Key != "command" {
			name = subject.Key + " " + name
		}
		line := "{" + quoted(subject.Key) + ": " + quoted(subject.Value)
		if e.Project != "" {
			line += `, "project": ` + quoted(e.Project)
		}
		names, lines = append(names, name), append(lines, line+`, "then": "allow"}`)
	}
	return actKey{e.Project, strings.Join(names, ", "), strings.Join(lines, ",\n")}
}

func quoted(text string) string {
	quoted, _ := jsontext.AppendQuote(nil, text) // The journal holds only UTF-8.
	return string(quoted)
}

func (s *summary) metRejection(act *frequentAct) bool {
	return act.rejected > 0 ||
		slices.ContainsFunc(strings.Split(act.rules, ",\n"), func(rule string) bool { return s.rejected[rule] })
}

// hasValidRules reports whether rules check would take the rules.
func (a *frequentAct) hasValidRules() bool {
	_, err := rules.Parse([]byte(`{"rules": [` + a.rules + `]}`))
	return a.rules != "" && err == nil
}

// mostAsked returns the acts that were asked about more than once, the commonest first.
func (s *summary) mostAsked() (acts []*frequentAct) {
	const most = 10
	for _, act := range s.acts {
		if act.total() > 1 {
			acts = append(acts, act)
		}
	}
	slices.SortFunc(acts, func(a, b *frequentAct) int {
		return cmp.Or(b.total()-a.total(), cmp.Compare(a.name, b.name), cmp.Compare(a.project, b.project))
	})
	return acts[:min(len(acts), most)]
}
