package broker

import (
	"proceed-mcp/state/approval"
	"proceed-mcp/state/fault"
	"proceed-mcp/state/policy"
	"proceed-mcp/wire/link"
)

// claim spends an approval on one act, or says why it cannot. Days may have passed, so the rules are asked again.
func (r *request) claim() error {
	state := r.state
	switch {
	case state.Resolution() != approval.Approved:
		return fault.New(fault.DecisionMismatch,
			"this request is %s, and only an approval can be claimed; do not act", state.Resolution())
	case state.Started:
		return fault.New(fault.DecisionMismatch,
			"this approval was claimed already; do not act again, or ask under another key")
	}
	rules, _ := r.rules.Current() // with an error in the file, these are the last good ones
	if rules.Version() != r.judgedBy {
		if now := judge(state.Owner, &link.Call{Question: &state.Question}, rules); now.verdict == policy.Deny {
			return fault.New(fault.DecisionMismatch, "a rule now denies this, on %s; do not act",
				approval.Masked(now.effect.Rule))
		}
	}
	if !state.Start(r.at) {
		return fault.New(fault.DecisionMismatch, "this approval has expired; ask under another key")
	}
	state.HandOver(true)
	return nil
}
