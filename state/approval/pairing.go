package approval

import (
	"crypto/subtle"
	"time"
)

// PairingCodeLifetime is how long a pairing code can be redeemed.
const PairingCodeLifetime = 5 * time.Minute

// Pairing names the one person who answers, or holds the code that will. The zero value is unpaired.
type Pairing struct {
	// User is the Telegram user id, which is also the id of their private chat.
	User          int64   `json:"user,omitzero"`
	CodeDigest    string  `json:"code_sha256,omitzero"`
	CodeExpiresAt Instant `json:"code_expires_at,omitzero"`
}

// Paired reports whether somebody answers.
func (p Pairing) Paired() bool { return p.User != 0 }

// Invite returns an unpaired state that accepts only this code.
func Invite(code string, now Instant) Pairing {
	return Pairing{CodeDigest: Digest(code), CodeExpiresAt: now.Add(PairingCodeLifetime)}
}

// Redeem pairs user if the code is right, and reports whether it did.
func (p *Pairing) Redeem(user int64, code string, now Instant) bool {
	if p.Paired() || now >= p.CodeExpiresAt || subtle.ConstantTimeCompare([]byte(Digest(code)), []byte(p.CodeDigest)) != 1 {
		return false
	}
	*p = Pairing{User: user}
	return true
}
