package approval

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"io"
	"slices"

	"proceed-mcp/state/mask"
)

// Screened is a question with its secrets hidden, which is the form that is stored.
// The action, context and choices of ask and the five tools stay as they came, since their results repeat them.
type Screened struct {
	Question
	Masking Masking `json:"masking,omitzero"`
}

// Masking says what Screen did to a question.
type Masking struct {
	// Applied means that the details, and all the text of a captured question, have a mask.Mark for each secret.
	Applied    bool `json:"applied,omitzero"`
	Characters int  `json:"characters,omitzero"`
	// Digest stands for the texts as they came, if they were changed.
	Digest string `json:"digest,omitzero"`
}

// Screen hides a question's secrets. capability is the request's.
func Screen(q Question, capability string) Screened {
	s := Screened{Question: q, Masking: Masking{Applied: q.Details != "" || q.Origin.Captured()}}
	hide := func(text *string) {
		stored, hidden := mask.Hide(*text)
		*text, s.Masking.Characters = stored, s.Masking.Characters+hidden
	}
	hide(&s.Details)
	if q.Origin.Captured() {
		hide(&s.Action)
		hide(&s.Context)
		s.Choices = slices.Clone(q.Choices)
		for i := range s.Choices {
			hide(&s.Choices[i])
		}
	}
	if texts := q.Texts(); !slices.Equal(texts, s.Texts()) {
		s.Masking.Digest = digestTexts(texts, capability)
	}
	return s
}

// ReplayedBy reports whether q, as it came from a caller, is the same question again.
func (s *Screened) ReplayedBy(q *Question, capability string) bool {
	if s.Masking.Digest != "" {
		return s.sameSettings(q) && s.Masking.Digest == digestTexts(q.Texts(), capability)
	}
	return s.sameSettings(q) && slices.Equal(s.Texts(), q.Texts())
}

// digestTexts is keyed by the capability, which is never stored. So the journal cannot be used to guess a password.
func digestTexts(texts []string, capability string) string {
	mac := hmac.New(sha256.New, []byte(capability))
	for _, text := range texts {
		mac.Write(binary.AppendUvarint(nil, uint64(len(text))))
		_, _ = io.WriteString(mac, text) // a hash takes every write
	}
	return hex.EncodeToString(mac.Sum(nil))
}
