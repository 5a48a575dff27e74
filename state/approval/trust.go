package approval

import (
	"slices"

	"proceed-mcp/state/policy"
)

// Offer is what Allow for session and Always allow would grant.
// In a trusted project that is only what the trust leaves.
func (e *Effect) Offer() []policy.Scope {
	if e.Trusted && len(e.UnderTrust) > 1 {
		return e.UnderTrust[1:]
	}
	return e.Scopes
}

// OffersTheSame reports whether grants can answer the call, and the same grants as under an earlier judgement.
func (e *Effect) OffersTheSame(earlier *Effect) bool {
	same := func(now, then []policy.Scope) bool { return len(then) == 0 || slices.Equal(now, then) }
	return e.Coverable && same(e.Scopes, earlier.Scopes) && same(e.Parts, earlier.Parts) &&
		same(e.UnderTrust, earlier.UnderTrust)
}

// offersTrust reports whether trusting the project would answer the whole question.
func (r *Request) offersTrust() bool {
	return len(r.Effect.UnderTrust) == 1 && r.Origin == FromHook && r.needsOnePlainApproval()
}

// GrantedScopes are what the grant covers that the request's approval made.
func (r *Request) GrantedScopes() []policy.Scope {
	if r.Outcome.Granted == ForProject {
		return []policy.Scope{policy.Trust}
	}
	return r.Effect.Offer()
}
