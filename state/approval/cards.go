package approval

import "slices"

// Chat is one person's private chat with one bot. Message ids mean something only within it.
type Chat struct {
	Bot  int64 `json:"bot"`
	User int64 `json:"user"`
}

// Message is the address of a Telegram message.
type Message struct {
	Chat
	ID int `json:"message"`
}

// Card is a message that shows a request with buttons.
type Card struct {
	Message
	// Closed means that the card shows the outcome, or can no longer be edited.
	Closed bool `json:"closed,omitzero"`
}

// AddCard notes a message that shows the request.
func (s *Status) AddCard(message Message) {
	s.Refusal = ""
	if s.cardIndex(message) < 0 {
		s.Cards = append(slices.Clip(s.Cards), Card{Message: message})
	}
}

// CloseCard notes that a card needs no further edit.
func (s *Status) CloseCard(message Message) { s.setCard(Card{Message: message, Closed: true}) }

// ReopenCard notes that a card still has its buttons.
func (s *Status) ReopenCard(message Message) { s.setCard(Card{Message: message}) }

func (s *Status) setCard(card Card) {
	if i := s.cardIndex(card.Message); i >= 0 && s.Cards[i] != card {
		s.Cards = slices.Clone(s.Cards)
		s.Cards[i] = card
	}
}

// ShownIn reports whether the request has a card in that chat.
func (s *Status) ShownIn(chat Chat) bool {
	return slices.ContainsFunc(s.Cards, func(card Card) bool { return card.Chat == chat })
}

// Settled reports whether the request has ended and no card is left to edit.
func (s *Status) Settled() bool {
	return s.Outcome != nil && !slices.ContainsFunc(s.Cards, func(card Card) bool { return !card.Closed })
}

func (s *Status) cardIndex(message Message) int {
	return slices.IndexFunc(s.Cards, func(card Card) bool { return card.Message == message })
}
