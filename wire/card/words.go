package card

import (
	"fmt"
	"strconv"
	"strings"
	"time"

	"proceed-mcp/state/approval"
	"proceed-mcp/state/mask"
)

const (
	riskSign    = "⚠️"
	ruleTitle   = "Your rule"
	coversTitle = "Allowing covers"
	claimTitle  = "The agent says"
	labelTitle  = "The caller calls itself"
)

// warningOf says why an act is risky or sensitive, if it is.
func warningOf(r *approval.Request) string {
	const width = 120
	switch {
	case r.Effect.Risk != "":
		return riskSign + " Risky: " + Line(r.Effect.Risk, width)
	case r.Effect.Sensitive != "":
		return "Sensitive: " + Line(r.Effect.Sensitive, width)
	default:
		return ""
	}
}

func partialNotice(r *approval.Request) string {
	if r.IsNotice() {
		return "📎 All of it is in the file above."
	}
	return "📎 This is only part of the question. Read all of it in the file above before you answer."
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

const trustNotice = TrustLabel + " lets the agent run any code here."

func maskNotice(masked int) string {
	return "Masked as " + mask.Sign + ": " + Count(masked, "character") + " that may be secret."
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

func numbered(choices []string) string {
	var out strings.Builder
	for i, choice := range choices {
		fmt.Fprintf(&out, "%d. %s\n", i+1, choice)
	}
	return out.String()
}
