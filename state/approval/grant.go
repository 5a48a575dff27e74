package approval

import "time"

// GrantLifetime is how long a grant lasts.
const GrantLifetime = time.Hour

// Grant approves later questions of one owner and scope. It lives in the broker's memory only.
type Grant struct {
	// Request is the request on which the person made the grant, and names the grant.
	Request   ID
	Owner     Owner
	Label     string
	Origin    Origin
	Offer     GrantOffer
	MadeAt    Instant
	ExpiresAt Instant
}

// MadeGrant returns the grant that an Allow answer made.
func (r *Request) MadeGrant() Grant {
	return Grant{
		Request: r.ID, Owner: r.Owner, Label: r.Label, Origin: r.Origin, Offer: r.Grant,
		MadeAt: r.Outcome.At, ExpiresAt: r.Outcome.At.Add(GrantLifetime),
	}
}

// Active reports whether the grant holds. A clock that was set back ends it rather than extends it.
func (g *Grant) Active(now Instant) bool { return now >= g.MadeAt && now < g.ExpiresAt }

// Covers reports whether the grant approves this owner's question.
func (g *Grant) Covers(owner Owner, q *Question, now Instant) bool {
	return g.Active(now) && g.Owner == owner && g.Origin == q.Origin && g.Offer.Scope == q.Grant.Scope
}
