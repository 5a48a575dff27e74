package rules

import (
	"strings"

	"proceed-mcp/state/policy"
)

// Part is one act of a call, and what would cover it.
type Part struct{ Text, Cover string }

// Explain says of each act that needs cover what gives it that. Deny and ask rules are Assess's to report.
func (rs *Set) Explain(q policy.Query) (parts []Part) {
	call := q.Call
	applicable := rs.applicable(q, call)
	for i := range call.Acts {
		act := &call.Acts[i]
		if !act.NeedsCover() {
			continue
		}
		part := Part{Text: act.Text}
		switch allowedBy := covering(applicable, call, act); {
		case allowedBy != nil:
			part.Cover = "allowed by the rule on " + allowedBy.name()
		case act.Risk != "":
			part.Cover = "risky: it " + act.Risk.Words()
		case len(act.Sensitive) > 0:
			grants := policy.Describe(sensitiveScopes([]*policy.Act{act}))
			part.Cover = "sensitive: it " + act.Sensitive[0].Kind.Words() + ", and needs a grant for " + grants
		case act.ExactOnly:
			part.Cover = "granted only exactly: it " + strings.Join(act.Limits.Words(), ", and ")
		default:
			part.Cover = act.Scope.Words
		}
		parts = append(parts, part)
	}
	return parts
}
