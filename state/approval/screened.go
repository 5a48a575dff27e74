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
type Screened struct {
	Question
	Masking  Masking  `json:"masking,omitzero"`
	Findings Findings `json:"findings,omitzero"`
}

// Masking says what Screen did to a question.
type Masking struct {
	// Applied means that the details, and all the text of a captured question, have a mask.Mark for each secret.
	Applied bool `json:"applied,omitzero"`
	// Whole means that the action, context and choices have marks too, although the question was not captured.
	Whole      bool `json:"whole,omitzero"`
	Characters int  `json:"characters,omitzero"`
	// Digest stands for the texts as they came, if they were changed.
	Digest string `json:"digest,omitzero"`
}

// Screen hides a question's secrets. capability is the request's, and hints describe the details.
func Screen(q Question, capability string, hints mask.Hints) Screened {
	s := Screened{Question: q}
	s.hide(hints)
	if texts := q.Texts(); !slices.Equal(texts, s.Texts()) {
		s.Masking.Digest = digestTexts(texts, capability)
	}
	return s
}

// HasMarks reports whether all of the question's text was stored masked. Any other is masked when it is shown.
func (s *Screened) HasMarks() bool {
	return s.Masking.Whole || s.Masking.Applied && s.Origin.Captured()
}

// hide masks the texts that have no marks yet.
func (s *Screened) hide(hints mask.Hints) {
	if s.HasMarks() {
		return
	}
	if !s.Masking.Applied {
		var learned []string
		s.Details, s.Masking.Characters, learned = hints.HideAndLearn(s.Details)
		hints.Known = append(slices.Clip(hints.Known), learned...)
		hints.Known = append(hints.Known, s.hideDeclared(hints.Known)...)
	}
	s.Masking.Applied = s.Details != "" || s.Origin.Captured()
	s.Masking.Whole = !s.Origin.Captured() // even if nothing is found, so that no card has to search again
	s.Choices = slices.Clone(s.Choices)
	texts := []*string{&s.Action, &s.Context}
	for i := range s.Choices {
		texts = append(texts, &s.Choices[i])
	}
	for _, text := range texts {
		stored, hidden := mask.Hints{Known: hints.Known, Message: hints.Message}.Hide(*text)
		*text, s.Masking.Characters = stored, s.Masking.Characters+hidden
	}
}

// HideLate masks what an earlier release stored in clear, and reports whether it found anything.
// Nobody can rejoin the request afterwards, since its texts have changed.
func (r *Request) HideLate() bool {
	// A picked choice is found by its label.
	if r.HasMarks() || len(r.Choices) > 0 {
		return false
	}
	before := r.Masking.Characters
	r.hide(mask.Hints{Data: r.Format != Command})
	if r.Origin.Captured() {
		r.Label, _ = mask.Hide(r.Label)
	}
	if offer := r.Effect.FormerOffer; offer != nil {
		r.Effect.FormerOffer = &FormerOffer{Scope: mask.Text(offer.Scope), Covers: mask.Text(offer.Covers)}
	}
	return r.Masking.Characters > before
}

// HideReply masks a typed reply, and reports whether it found anything.
func (s *Status) HideReply() bool {
	if s.Outcome == nil || s.Outcome.Picked {
		return false
	}
	outcome := *s.Outcome
	outcome.Text = mask.Hints{Message: true}.Text(outcome.Text)
	changed := outcome.Text != s.Outcome.Text
	s.Outcome = &outcome
	return changed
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
