package link

import "proceed-mcp/state/approval"

// Health is the broker's account of itself.
type Health struct {
	PID         int              `json:"pid"`
	Version     string           `json:"version"`
	Port        int              `json:"port"`
	StartedAt   approval.Instant `json:"started_at"`
	Pending     int              `json:"pending"`
	Connections int              `json:"connections"`
	Grants      int              `json:"grants"`
	Here        bool             `json:"here"`
	Terminal    bool             `json:"terminal"`
	// Telegram is a released key. It repeats that entry of Channels.
	Telegram ChannelHealth            `json:"telegram"`
	Channels []ChannelHealth          `json:"channels"`
	People   approval.People          `json:"people"`
	Sessions []approval.SessionStatus `json:"sessions"`
}

// AddChannel lists a channel, and fills the released keys that are about it.
func (h *Health) AddChannel(channel ChannelHealth) {
	h.Channels = append(h.Channels, channel)
	if channel.Name == "telegram" {
		h.Telegram = channel
	}
}

// Channel finds a channel by its name. One that the broker lacks has the zero State.
func (h *Health) Channel(name string) ChannelHealth {
	for _, channel := range h.Channels {
		if channel.Name == name {
			return channel
		}
	}
	return ChannelHealth{}
}

// ChannelHealth is how one channel fares.
type ChannelHealth struct {
	Name    string       `json:"name"`
	Title   string       `json:"title"`
	Console bool         `json:"console,omitzero"`
	State   ChannelState `json:"state"`
	// Paired says that somebody has an account on it.
	Paired bool `json:"paired"`
	// Bot is the bot's name, once the chat has told it.
	Bot string `json:"bot"`
	// Message is Cause and Fix in one line.
	Message string `json:"message"`
	Cause   string `json:"cause"`
	Fix     string `json:"fix,omitzero"`
}

// ChannelState says whether a channel can reach anybody.
type ChannelState string

// The states that status and doctor report.
const (
	ChannelOK            ChannelState = "ok"
	ChannelNoToken       ChannelState = "no_token"
	ChannelConnecting    ChannelState = "connecting"
	ChannelCatchingUp    ChannelState = "catching_up"
	ChannelUploadsFail   ChannelState = "uploads_fail"
	ChannelOffline       ChannelState = "offline"
	ChannelThrottled     ChannelState = "throttled"
	ChannelConflict      ChannelState = "conflict"
	ChannelWebhook       ChannelState = "webhook"
	ChannelTokenRejected ChannelState = "token_rejected"
	ChannelBlocked       ChannelState = "blocked"
	// These two are a console's: its output takes nothing, or its input or output is closed.
	ChannelStalled ChannelState = "stalled"
	ChannelEnded   ChannelState = "ended"
)
