package rules

import "proceed-mcp/state/policy"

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
		case act.HasUnknownWords && act.ExactOnly:
			part.Cover = "open-ended: it depends on a variable or on input"
		case act.ExceedsName || act.ExactOnly && call.Project == "":
			part.Cover = "open-ended: it leaves the project, names a protected file, or has an option that changes what runs"
		case act.ExactOnly:
			part.Cover = "open-ended"
		default:
			part.Cover = act.Scope.Words
		}
		parts = append(parts, part)
	}
	return parts
}
