package card

import (
	"strconv"

	"proceed-mcp/state/approval"
)

// GrantPage is one message of the list of grants. It shows Grants, numbered from First.
type GrantPage struct {
	Message
	First  int
	Grants []approval.Grant
}

// GrantPages lists grants in as many messages as they need, and at least one.
func GrantPages(grants []approval.Grant, now approval.Instant) []GrantPage {
	if len(grants) == 0 {
		return []GrantPage{{Message: Notice("No grants are active. “" + AllowLabel() + "” on a card makes one.")}}
	}
	const (
		maxGrants   = 10
		coversWidth = 2 * approval.MaxGrantCovers
		labelWidth  = approval.MaxLabel
		maxEntry    = 2*(coversWidth+labelWidth) + 300
	)
	var pages []GrantPage
	for next := 0; next < len(grants); {
		var w writer
		first := next
		for ; next < len(grants) && next-first < maxGrants && w.units+maxEntry <= maxMessage; next++ {
			grant := &grants[next]
			w.title("Grant " + strconv.Itoa(next+1))
			w.block(Line(grant.Offer.Covers, coversWidth), "")
			label := ""
			if grant.Label != grant.Owner.ID {
				label = Line(grant.Label, labelWidth)
			}
			w.sender(grant.Owner.ID, label)
			w.plain("\n" + timeLeft(grant.ExpiresAt, now) + "\n\n")
		}
		w.plain("Revoke a grant to be asked again.")
		pages = append(pages, GrantPage{Message: w.message(), First: first + 1, Grants: grants[first:next]})
	}
	return pages
}
