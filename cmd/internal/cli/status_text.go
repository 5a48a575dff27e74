package cli

import (
	"bufio"
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"proceed-mcp/cmd/internal/history"
	"proceed-mcp/state/approval"
	"proceed-mcp/wire/card"
	"proceed-mcp/wire/link"
	"proceed-mcp/wire/workspace"
)

// statusWidth keeps a listing's lines within an 80-column terminal.
const statusWidth = 74

// statusText writes status for a person. Callers' text goes through the cards' display rules.
type statusText struct {
	output *bufio.Writer
	dir    stateDir
	broker *link.Health
	now    approval.Instant
}

func newStatusText(output *bufio.Writer, dir stateDir, health *link.Health) *statusText {
	return &statusText{output: output, dir: dir, broker: health, now: approval.At(time.Now())}
}

func (s *statusText) row(name, format string, args ...any) {
	_, _ = fmt.Fprintf(s.output, "%-10s%s\n", name, fmt.Sprintf(format, args...))
}

func (s *statusText) heading(text string) { _, _ = fmt.Fprintf(s.output, "\n%s\n", text) }

// channelsInUse leaves out chats that have neither a token nor a person, unless that would leave no chat.
func channelsInUse(health *link.Health) []link.ChannelHealth {
	used := slices.DeleteFunc(slices.Clone(health.Channels), func(c link.ChannelHealth) bool {
		return c.State == link.ChannelNoToken && !c.Paired
	})
	if !slices.ContainsFunc(used, func(c link.ChannelHealth) bool { return !c.Console }) {
		used = slices.Insert(used, 0, health.Telegram)
	}
	return used
}

func (s *statusText) health() {
	broker := s.broker
	s.row("Broker", "running on %s (pid %d, version %s, up %s)", link.Address(broker.Port), broker.PID, broker.Version,
		roughDuration(s.now.Sub(broker.StartedAt)))
	if broker.Version != fullVersion() {
		s.row("", "fix: this program is version %s; run proceed-mcp service restart, or restart proceed-mcp serve",
			fullVersion())
	}
	for _, channel := range channelsInUse(broker) {
		if channel.State == link.ChannelOK && channel.Bot != "" {
			channel.Cause = "connected as @" + card.Escape(channel.Bot)
		}
		if s.row(channel.Title, "%s", channel.Cause); channel.Fix != "" {
			s.row("", "fix: %s", channel.Fix)
		}
	}
	switch len(broker.People) {
	case 0:
		s.row("Paired", "no; run proceed-mcp pair")
	case 1:
		s.row("Paired", "yes")
	default:
		s.row("Paired", "%s", strings.Join(broker.People.Names(), ", "))
	}
	if _, mistake := workspace.LoadRules(string(s.dir)); mistake != nil {
		s.row("Rules", "%s", card.Line(mistake.Error(), math.MaxInt))
		s.row("", "fix: correct it; until then the last good rules hold, and the guard asks about everything")
	}
	if broker.Here && broker.Telegram.Paired {
		s.row("Hooks", "prompt at your desk; send /away to get them in the chat")
	} else if broker.Here {
		s.row("Hooks", `prompt at your desk; send "away" to get them in the chat`) // Slack takes no slash
	}
	if broker.Grants > 0 {
		s.row("Grants", "%d active; proceed-mcp grants lists and revokes them", broker.Grants)
	}
	if len(broker.Sessions) > 0 {
		s.heading("Agents")
	}
	for i := range broker.Sessions {
		_, _ = fmt.Fprintf(s.output, "  | %s\n    %s\n", card.SessionTitle(&broker.Sessions[i]),
			card.SessionState(&broker.Sessions[i], s.now))
	}
}

func (s *statusText) brief(view *approval.View) error {
	_, err := fmt.Fprintf(s.output, "  %s  %s  %s\n    | %s\n    next: %s\n",
		view.ID, view.OwnerID, s.state(view), card.MaskedLine(view.Action, statusWidth), s.nextAction(view))
	return err
}

func (s *statusText) full(view *approval.View) {
	s.row("Request", "%s", view.ID)
	s.row("State", "%s", s.state(view))
	s.row("Owner", "%s", view.OwnerID)
	s.quote("Session", &view.Label)
	s.quote("Action", &view.Action)
	s.quote("Context", &view.Context)
	s.quote("Details", &view.Details)
	s.quote("Rule", &view.Rule)
	s.quote("Response", view.ResponseText)
	for _, vote := range view.AnsweredBy {
		s.row("Answer", "%s by %s on %s at %s", vote.Answer, vote.Person, vote.Channel, vote.At)
	}
	for _, grant := range view.Grants {
		s.row("Grant", "%s", grant)
	}
	s.row("Asked", "%s", view.CreatedAt)
	s.row("Expires", "%s", view.ExpiresAt)
	if view.DecisionID != nil {
		s.row("Decision", "%s at %s", *view.DecisionID, *view.ResolvedAt)
	}
	s.row("Telegram", "%s", view.TelegramState)
	s.row("Delivery", "%s", view.DeliveryState)
	s.row("Next", "%s", s.nextAction(view))
}

func (s *statusText) quote(name string, text *string) {
	if text == nil {
		return
	}
	for line := range strings.Lines(*text) {
		s.row(name, "| %s", card.MaskedLine(strings.TrimSuffix(line, "\n"), math.MaxInt))
		name = ""
	}
}

func (s *statusText) state(view *approval.View) string {
	if view.ResolvedAt == nil {
		text := "pending, " + roughDuration(view.ExpiresAt.Sub(s.now)) + " left"
		if view.ApprovalsNeeded > 0 {
			text += fmt.Sprintf(", %d of %d approvals", len(view.AnsweredBy), view.ApprovalsNeeded)
		}
		return text
	}
	text := string(view.Resolution)
	if view.DecidedBy != nil {
		text += " by " + s.decider(view)
	}
	if view.Cause != "" && !view.NeverArrived() {
		text += " (" + view.Cause.Words() + ")"
	}
	return text + ", " + roughDuration(s.now.Sub(*view.ResolvedAt)) + " ago"
}

// decider names the people, unless the only one is "me". Then it names the channel, or a rule or grant.
func (s *statusText) decider(view *approval.View) string {
	names := strings.Join(history.Deciders(view.Resolution, view.AnsweredBy), ", ")
	if names == "" || names == approval.DefaultPerson && len(s.broker.People) <= 1 {
		return string(*view.DecidedBy)
	}
	return names
}

func (s *statusText) nextAction(view *approval.View) string {
	switch {
	case view.Resolution == approval.Pending:
		return s.whereToAnswer(view)
	case view.NeverArrived():
		return view.DeliveryError.Message
	case view.OwnerID == approval.BrokerOwner.ID:
		return "nothing; proceed-mcp people lists who is paired"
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

func (s *statusText) whereToAnswer(view *approval.View) string {
	switch where := cmp.Or(view.Whereabouts, &approval.Whereabouts{}); {
	case where.AtDesk:
		return "answer it at the desk; it has not been sent"
	case view.DeliveryError != nil:
		return view.DeliveryError.Message
	case len(where.ShownIn) > 0:
		return "answer it in " + s.channelTitles(where.ShownIn, " or ")
	case len(where.BoundFor) > 0:
		return "wait; it is on its way to " + s.channelTitles(where.BoundFor, " and ")
	default:
		return "answer it in your chat, or in the broker's terminal"
	}
}

func (s *statusText) channelTitles(names []string, separator string) string {
	titles := make([]string, len(names))
	for i, name := range names {
		channel := s.broker.Channel(name)
		titles[i] = channel.Title
		if channel.Console {
			titles[i] = "the broker's terminal"
		}
	}
	return strings.Join(titles, separator)
}

// roughDuration gives a duration in its largest unit.
func roughDuration(d time.Duration) string {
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
