package approval

import (
	"math"
	"time"
)

const (
	// atDeskFor is how long a person counts as at the desk after they typed there.
	atDeskFor = 2 * time.Minute
	// promptWait is how long the card for an open prompt waits while the person is at the desk.
	promptWait = 30 * time.Second
	// quietWait is how long they must type nothing before a finished turn is sent.
	quietWait = time.Minute

	// Never is later than every instant.
	Never Instant = math.MaxInt64
)

// Presence is where one person is. The zero value is away.
type Presence struct {
	// TypedAt is when they last typed or answered at an agent, unless they have answered in a chat since.
	TypedAt Instant
	// Held means that they sent /here.
	Held bool
}

// AtDesk reports whether they are at the desk.
func (p Presence) AtDesk(now Instant) bool { return p.Held || now < p.TypedAt.Add(atDeskFor) }

// TakesOver reports whether a waiting hook must end, so that its agent can prompt or take input at the desk.
// A prompt that went to the desk cannot be fetched back, so only /here sends one there.
func (p Presence) TakesOver(desk Desk, now Instant) bool {
	return desk == DeskFallback && p.Held || desk == DeskHeld && p.AtDesk(now)
}

// CardDue is when a request that began at createdAt goes to the chat.
func (p Presence) CardDue(desk Desk, createdAt Instant) Instant {
	leaves := p.TypedAt.Add(atDeskFor)
	switch {
	case desk != DeskOpen && desk != DeskFree && desk != DeskLeft:
		return 0
	case p.Held:
		return Never
	case desk == DeskOpen:
		return min(leaves, createdAt.Add(promptWait))
	default:
		return min(leaves, max(createdAt, p.TypedAt).Add(quietWait))
	}
}
