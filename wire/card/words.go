package card

import (
	"fmt"
	"slices"
	"strconv"
	"time"

	"proceed-mcp/state/approval"
)

// AllowLabel names the answer that makes a grant.
func AllowLabel() string { return "Allow for " + duration(approval.GrantLifetime) }

// Outcome says how a request stands, in one short line without caller text.
func Outcome(r *approval.Request) string {
	switch outcome := r.Outcome; r.Resolution() {
	case approval.Approved:
		if outcome.Granted {
			return "Approved, and allowed for " + duration(approval.GrantLifetime)
		}
		if outcome.By == approval.ByGrant {
			return "Approved by a grant"
		}
		return "Approved"
	case approval.Responded:
		if outcome.Picked {
			return "Responded with choice " + strconv.Itoa(slices.Index(r.Choices, outcome.Text)+1)
		}
		return "Responded"
	case approval.Rejected:
		return "Rejected"
	case approval.Expired:
		return "Expired"
	case approval.Cancelled:
		return "Cancelled"
	default:
		return "Pending"
	}
}

func detailsTitle(format approval.Format) string {
	switch format {
	case approval.Command:
		return "Command"
	case approval.Diff:
		return "Changes"
	default:
		return "Details"
	}
}

func coversTitle() string { return AllowLabel() + " covers" }

const claimsLabel = ", which calls itself "

func maskNotice(masked int) string {
	return "Masked as " + maskText + ": " + Count(masked, "character") + " that may be secret."
}

// Count words a number of things, such as "1 line" or "2 lines".
func Count(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return strconv.Itoa(n) + " " + noun
}

func timeLeft(deadline, now approval.Instant) string {
	return "Expires in " + duration(deadline.Sub(now))
}

func duration(d time.Duration) string {
	seconds, minutes := int(d.Round(time.Second).Seconds()), int(d.Round(time.Minute).Minutes())
	switch {
	case seconds < 60:
		return fmt.Sprintf("%d s", max(seconds, 0))
	case minutes < 60:
		return fmt.Sprintf("%d min", minutes)
	case minutes%60 == 0:
		return fmt.Sprintf("%d h", minutes/60)
	default:
		return fmt.Sprintf("%d h %d min", minutes/60, minutes%60)
	}
}
