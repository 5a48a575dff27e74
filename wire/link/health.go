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
	Telegram    TelegramHealth   `json:"telegram"`
}

// TelegramHealth is how the broker's calls to Telegram fare.
type TelegramHealth struct {
	State  TelegramState `json:"state"`
	Paired bool          `json:"paired"`
	Bot    string        `json:"bot"`
	// Message is the state's Advice.
	Message string `json:"message"`
}

// TelegramState is the broker's standing with Telegram.
type TelegramState string

// The states that status and doctor report.
const (
	TelegramOK            TelegramState = "ok"
	TelegramNoToken       TelegramState = "no_token"
	TelegramConnecting    TelegramState = "connecting"
	TelegramOffline       TelegramState = "offline"
	TelegramThrottled     TelegramState = "throttled"
	TelegramConflict      TelegramState = "conflict"
	TelegramWebhook       TelegramState = "webhook"
	TelegramTokenRejected TelegramState = "token_rejected"
	TelegramBlocked       TelegramState = "blocked"
)

// Describe says what a state means, and what the person can do about it if anything.
func (s TelegramState) Describe() (cause, fix string) {
	switch s {
	case TelegramNoToken:
		return "the broker has no bot token", "restart proceed-mcp serve with PROCEED_TELEGRAM_BOT_TOKEN set to a token from @BotFather"
	case TelegramConnecting:
		return "connecting to Telegram", ""
	case TelegramOffline:
		return "Telegram cannot be reached, and the broker keeps trying", "check the network and the proxy variables"
	case TelegramThrottled:
		return "Telegram asks the bot to slow down, and the broker sends again when it may", ""
	case TelegramConflict:
		return "another program polls this bot (409 conflict)", "stop that program, or give the broker a bot of its own"
	case TelegramWebhook:
		return "the bot has a webhook, so answers go elsewhere", "remove it with the Bot API's deleteWebhook, or give the broker a bot of its own"
	case TelegramTokenRejected:
		return "Telegram rejected the bot token", "restart proceed-mcp serve with PROCEED_TELEGRAM_BOT_TOKEN set to the current token from @BotFather"
	case TelegramBlocked:
		return "the paired person blocked the bot, or never started it", "open the bot's chat, unblock it and press Start"
	default:
		return "connected to Telegram", ""
	}
}

// Advice is the cause and its fix in one line.
func (s TelegramState) Advice() string {
	cause, fix := s.Describe()
	if fix == "" {
		return cause
	}
	return cause + "; " + fix
}
