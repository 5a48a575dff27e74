package main

import (
	"bufio"
	"fmt"
	"math"
	"strings"
	"time"

	"proceed-mcp/state/approval"
	"proceed-mcp/wire/card"
	"proceed-mcp/wire/link"
)

// statusWidth keeps a listing's lines within an 80-column terminal.
const statusWidth = 74

// statusText writes status for a person. Callers' text goes through the cards' display rules.
type statusText struct {
	output *bufio.Writer
	broker *link.Health
	now    approval.Instant
}

func newStatusText(output *bufio.Writer, health *link.Health) *statusText {
	return &statusText{output: output, broker: health, now: approval.At(time.Now())}
}

func (s *statusText) row(name, format string, args ...any) {
	_, _ = fmt.Fprintf(s.output, "%-10s%s\n", name, fmt.Sprintf(format, args...))
}

func (s *statusText) heading(text string) { _, _ = fmt.Fprintf(s.output, "\n%s\n", text) }

func (s *statusText) health() {
	broker, telegram := s.broker, s.broker.Telegram
	s.row("Broker", "running on %s (pid %d, version %s, up %s)", link.Address(broker.Port), broker.PID, broker.Version, rough(s.now.Sub(broker.StartedAt)))
	cause, fix := telegram.State.Describe()
	if telegram.State == link.TelegramOK {
		cause = "connected as @" + card.Escape(telegram.Bot)
	}
	s.row("Telegram", "%s", cause)
	if fix != "" {
		s.row("", "fix: %s", fix)
	}
	if telegram.Paired {
		s.row("Paired", "yes")
	} else {
		s.row("Paired", "no; run proceed-mcp pair")
	}
	if broker.Terminal {
		s.row("Terminal", "answering where serve runs")
	}
	if broker.Here {
		s.row("Hooks", "prompt at your desk; send /away to get them in the chat")
	}
	if broker.Grants > 0 {
		s.row("Grants", "%d active; send /grants to list or revoke them", broker.Grants)
	}
}

func (s *statusText) brief(view *approval.View) error {
	_, err := fmt.Fprintf(s.output, "  %s  %s  %s\n    | %s\n    next: %s\n",
		view.ID, view.OwnerID, s.standing(view), card.Line(view.Action, statusWidth), nextAction(view))
	return err
}

func (s *statusText) full(view *approval.View) error {
	s.row("Request", "%s", view.ID)
	s.row("State", "%s", s.standing(view))
	s.row("Owner", "%s", view.OwnerID)
	s.quote("Session", &view.Label)
	s.quote("Action", &view.Action)
	s.quote("Context", &view.Context)
	s.quote("Response", view.ResponseText)
	s.row("Asked", "%s", view.CreatedAt)
	s.row("Expires", "%s", view.ExpiresAt)
	if view.DecisionID != nil {
		s.row("Decision", "%s at %s", *view.DecisionID, *view.ResolvedAt)
	}
	s.row("Telegram", "%s", view.TelegramState)
	s.row("Delivery", "%s", view.DeliveryState)
	s.row("Next", "%s", nextAction(view))
	return nil
}

func (s *statusText) quote(name string, text *string) {
	if text == nil {
		return
	}
	for line := range strings.Lines(*text) {
		s.row(name, "| %s", card.Line(strings.TrimSuffix(line, "\n"), math.MaxInt16))
		name = ""
	}
}

func (s *statusText) standing(view *approval.View) string {
	if view.ResolvedAt == nil {
		return "pending, " + rough(view.ExpiresAt.Sub(s.now)) + " left"
	}
	text := string(view.Resolution)
	if view.DecidedBy != nil {
		text += " by " + string(*view.DecidedBy)
	}
	return text + ", " + rough(s.now.Sub(*view.ResolvedAt)) + " ago"
}

func nextAction(view *approval.View) string {
	pending := view.Resolution == approval.Pending
	switch {
	case pending && view.DeliveryError != nil:
		return view.DeliveryError.Message
	case pending && view.TelegramState == approval.TelegramSent:
		return "answer it in Telegram"
	case pending && view.TelegramState == approval.TelegramPending:
		return "wait; it is on its way to Telegram"
	case pending:
		return "answer it in the broker's terminal"
	case view.DeliveryState == approval.DeliveryConfirmed:
		return "nothing; the caller acknowledged it"
	case view.DeliveryState == approval.DeliveryReturned:
		return "nothing; the caller has the outcome"
	case view.Resolution == approval.Cancelled || view.Resolution == approval.Expired:
		return "nothing, unless the caller asks again"
	default:
		return "the caller has not received this; it can repeat its call"
	}
}

// rough gives a duration in its largest unit.
func rough(d time.Duration) string {
	const day = 24 * time.Hour
	switch {
	case d >= 2*day:
		return fmt.Sprintf("%d days", d/day)
	case d >= 2*time.Hour:
		return fmt.Sprintf("%d h", d/time.Hour)
	case d >= time.Minute:
		return fmt.Sprintf("%d min", d/time.Minute)
	default:
		return fmt.Sprintf("%d s", max(d, 0)/time.Second)
	}
}
