package link

import (
	"context"
	"crypto"
	"crypto/ecdsa"
	"crypto/rand"
	"crypto/sha256"
	"crypto/subtle"
	"encoding/base32"
	"strings"

	"proceed-mcp/state/approval"
	"proceed-mcp/state/fault"
)

// Token lets its holder ask as an owner. It is "pmcp_", the owner's id, "_", a pin and a secret.
// The pin is a digest of the broker's public key for that owner. So a holder can tell the broker from an impostor
// before it shows the token, and still cannot pose as the broker.
type Token string

const (
	tokenPrefix = "pmcp_"
	// partLength is that of the pin and of the secret: 128 bits each, in base32.
	partLength     = 26
	maxTokenLength = 255
)

// ErrToken refuses a token that is wrong or has ended.
var ErrToken = &fault.Error{
	Code: fault.AuthRequired,
	Message: "the broker does not accept this token: " +
		"it was rotated, its owner was removed, or it is for another broker; " +
		"the person who approves can make one with proceed-mcp owner token (an agent must ask them)",
}

// NewToken makes a token for the owner who has this credential.
func (s *Secret) NewToken(owner string) Token {
	return Token(tokenPrefix + owner + "_" + s.pin() + rand.Text()[:partLength])
}

// Owner is the id of the token's owner, or empty if it has not a token's form.
func (t Token) Owner() string {
	rest, isToken := strings.CutPrefix(string(t), tokenPrefix)
	end := strings.LastIndexByte(rest, '_')
	if !isToken || end < 0 || len(rest)-end-1 != 2*partLength || len(t) > maxTokenLength {
		return ""
	}
	return rest[:end]
}

// Digest is the only form in which a token is stored.
func (t Token) Digest() string { return approval.Digest(string(t)) }

// Among reports whether the token has one of these digests, in a time that does not depend on which.
func (t Token) Among(digests []string) bool {
	digest, found := []byte(t.Digest()), 0
	for _, other := range digests {
		found |= subtle.ConstantTimeCompare(digest, []byte(other))
	}
	return found == 1
}

func (t Token) pin() string { return string(t[len(t)-2*partLength : len(t)-partLength]) }

func (s *Secret) pin() string {
	key, _ := s.key(brokerSide) // its scalar is in range, but for a chance of one in 2^255
	return pinOf(key.Public())
}

func pinOf(key crypto.PublicKey) string {
	public, ok := key.(*ecdsa.PublicKey)
	if !ok {
		return ""
	}
	point, _ := public.Bytes() // a key without bytes matches no pin
	sum := sha256.Sum256(point)
	return base32.StdEncoding.EncodeToString(sum[:])[:partLength]
}

// TokenHint is what the clients of this credential's tokens say first, so that the broker knows which key to prove.
func (s *Secret) TokenHint() string { return hintOf(s.pin()) }

func hintOf(pin string) string { return approval.Digest(pin)[:16] }

// TokenDigests stand for the tokens of the client's own owner. None can be used to ask.
func (c *Client) TokenDigests(ctx context.Context) ([]string, error) {
	reply, err := c.call(ctx, Call{Op: OpTokens})
	return reply.TokenDigests, err
}
