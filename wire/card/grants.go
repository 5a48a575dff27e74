package card

import (
	"slices"
	"strconv"

	"proceed-mcp/state/approval"
	"proceed-mcp/state/policy"
)

// GrantPages lists grants, each with a button that revokes it, in as many messages as they need and at least one.
func GrantPages(grants []approval.Grant, people approval.People, now approval.Instant) []Message {
	if len(grants) == 0 {
		return []Message{Notice("No grants of yours are active. “" + SessionLabel + "” or “" + AlwaysLabel + "” on a card makes one.")}
	}
	const (
		maxGrants   = 10
		coversWidth = 500
		placeWidth  = 200
		maxEntry    = 2*(coversWidth+placeWidth) + 400
	)
	var pages []Message
	for next := 0; next < len(grants); {
		var w writer
		var revokes []Button
		for ; next < len(grants) && len(revokes) < maxGrants && w.units+maxEntry <= maxMessage; next++ {
			grant, number := &grants[next], strconv.Itoa(next+1)
			w.title("Grant " + number)
			w.block(Line(policy.Describe(grant.Scopes), coversWidth), "")
			w.code(Line(GrantPlace(grant), placeWidth))
			w.plain("\n" + GrantTerms(grant, people, now) + "\n\n")
			revokes = append(revokes, button("Revoke "+number, Negative, revokeName, grant.ID))
		}
		w.plain("Revoke a grant to be asked again.")
		if next == len(grants) && len(grants) > 1 {
			revokes = append(revokes, Button{Label: "Revoke all", Tone: Negative, Data: revokeName + ":" + allGrants})
		}
		page := w.message()
		page.Buttons = slices.Collect(slices.Chunk(revokes, 2))
		pages = append(pages, page)
	}
	return pages
}

// GrantPlace says whose calls a grant covers, and where. It is caller text.
func GrantPlace(grant *approval.Grant) string {
	place := grant.Owner.ID
	if grant.Span == approval.ForSession {
		place += "'s " + grant.Session.Agent + " session " + sessionTag(grant.Session)
	}
	if grant.Session.Project != "" {
		place += " in " + grant.Session.Project
	}
	return place
}

// GrantTerms says how long a grant lasts, who made it and how often it was used.
func GrantTerms(grant *approval.Grant, people approval.People, now approval.Instant) string {
	lasts := "Until revoked"
	if grant.Span == approval.ForSession {
		lasts = timeLeft(grant.ExpiresAt(), now)
	}
	return lasts + " · made by " + grant.Maker(people) + " · used " + Count(grant.Uses, "time")
}
