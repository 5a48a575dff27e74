package card

import (
	"slices"
	"strconv"

	"proceed-mcp/state/approval"
	"proceed-mcp/state/policy"
)

// GrantPage lists as many grants as one message holds, from the index first on, each with a button that revokes it.
func GrantPage(grants []approval.Grant, first int, people approval.People, now approval.Instant) Message {
	if len(grants) == 0 {
		return Notice("No grants of yours are active. “" + SessionLabel + "” or “" + AlwaysLabel +
			"” on a card makes one.")
	}
	const (
		maxGrants   = 10
		coversWidth = 500
		placeWidth  = 200
		maxEntry    = 2*(coversWidth+placeWidth) + 400
	)
	next := first
	if next >= len(grants) { // some have ended since the last page
		next = 0
	}
	var w writer
	var buttons []Button
	for ; next < len(grants) && len(buttons) < maxGrants && w.units+maxEntry <= maxMessage; next++ {
		grant, number := &grants[next], strconv.Itoa(next+1)
		w.title("Grant " + number)
		w.block(Line(policy.Describe(grant.Scopes), coversWidth), "")
		w.code(Line(GrantPlace(grant), placeWidth))
		w.plain("\n" + GrantTerms(grant, people, now) + "\n\n")
		buttons = append(buttons, button("Revoke "+number, Negative, revokeName, grant.ID))
	}
	w.plain("Revoke a grant to be asked again.")
	if len(grants) > 1 {
		buttons = append(buttons, Button{Label: "Revoke all", Tone: Negative, Data: revokeName + ":" + allGrants})
	}
	if next < len(grants) {
		w.plain(" You have " + strconv.Itoa(len(grants)) + " in all.")
		buttons = append(buttons, Button{Label: "Next page", Data: grantsName + ":" + strconv.Itoa(next)})
	}
	page := w.message()
	page.Buttons = slices.Collect(slices.Chunk(buttons, 2))
	return page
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
