package approval

import (
	"strings"

	"proceed-mcp/state/mask"
	"proceed-mcp/state/policy"
)

// Findings are what was found out about a captured call where it runs. Their texts have a mask.Mark for each secret.
type Findings struct {
	Facts policy.Facts `json:"facts,omitzero"`
	// Kept says that a snapshot was taken before the question was asked.
	Kept bool `json:"kept,omitzero"`
	// Claim is the end of what the agent last said. Nothing checks it.
	Claim string `json:"claim,omitzero"`
	// SparedBy are the subjects of allow rules that together would have passed the call.
	SparedBy []policy.Subject `json:"spared_by,omitempty"`
}

// FindingsOf masks and shortens what a call reports. known are the secrets that its caller found in it.
func FindingsOf(call *policy.Call, lastWords string, known []string) Findings {
	const maxQuoted, maxClaim = 200, 140
	if call == nil {
		return Findings{}
	}
	// Each text is masked before it is cut, since half of a secret no longer looks like one.
	f := Findings{Facts: call.Facts, Kept: call.Snapshot != ""}
	for _, text := range f.Facts.Texts() {
		*text, _ = mask.Hints{Known: known}.Hide(*text)
		*text = policy.Clip(*text, maxQuoted)
	}
	said, _ := mask.Hints{Known: known, Message: true}.Hide(lastWords)
	f.Claim = policy.Clip(lastSentences(said, maxClaim), maxClaim)
	return f
}

// lastSentences returns the end of a text's last line: as many whole sentences as fit, and at least one.
func lastSentences(text string, room int) string {
	text = strings.TrimSpace(text)
	text = strings.TrimSpace(text[strings.LastIndexByte(text, '\n')+1:])
	for len(text) > room {
		_, rest, found := strings.Cut(text, ". ")
		if !found {
			break
		}
		text = rest
	}
	return text
}
