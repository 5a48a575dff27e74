package broker

import (
	"slices"

	"proceed-mcp/state/home"
	"proceed-mcp/wire/link"
)

// tokenTable is the owners that have tokens. It is kept in memory, so that a stranger's guess costs no look at the
// disk. The command that changes a token tells the broker.
type tokenTable struct {
	byOwner map[string]home.Owner
	byHint  map[string]link.Secret
}

func newTokenTable(listed []home.Owner) *tokenTable {
	table := &tokenTable{byOwner: map[string]home.Owner{}, byHint: map[string]link.Secret{}}
	for _, owner := range listed {
		if secret := link.Secret(owner.Credential); len(owner.TokenDigests) > 0 && owner.Damage == nil {
			table.byOwner[owner.ID], table.byHint[secret.TokenHint()] = owner, secret
		}
	}
	return table
}

func (o *owners) lookupHint(hint string) (link.Secret, bool) {
	secret, known := o.tokens.Load().byHint[hint]
	return secret, known
}

func (o *owners) lookupToken(token link.Token) (peer, bool) {
	owner := o.tokens.Load().byOwner[token.Owner()]
	if !token.Among(owner.TokenDigests) {
		return peer{}, false
	}
	holder := peerOf(owner)
	holder.tokenDigest = token.Digest()
	return holder, true
}

func (o *owners) tokenDigests(of peer) []string {
	return o.tokens.Load().byOwner[of.owner.ID].TokenDigests
}

// admits reports whether a peer's owner still exists, and its token if it came with one.
func (o *owners) admits(p peer) bool {
	return o.has(p.owner) && (p.tokenDigest == "" || slices.Contains(o.tokenDigests(p), p.tokenDigest))
}
