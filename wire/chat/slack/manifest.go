package slack

import (
	"net/url"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
)

const (
	// botScopes let the bot post, open a direct message, read it, attach a file and name an account that pairs.
	botScopes = "chat:write im:write im:history files:write users:read"
	// teamScopes let it find a rule's channel, its own file there, a group's members and a requester.
	// Direct messages work without them. None lets it read a channel's messages.
	teamScopes = "channels:read groups:read files:read usergroups:read users:read.email"

	addScope = "add that under OAuth & Permissions, and install the app again"
)

// Manifest describes the app that a person creates. It has no slash command: a workspace gives each name
// to the app installed last, so one person's pairing code could reach a colleague's broker.
func Manifest() string {
	return `{
  "display_information": {"name": "Proceed", "description": "Your agents ask here before they act."},
  "features": {
    "bot_user": {"display_name": "Proceed"},
    "app_home": {"messages_tab_enabled": true, "messages_tab_read_only_enabled": false}
  },
  "oauth_config": {"scopes": {"bot": [
    "` + strings.ReplaceAll(botScopes, " ", `", "`) + `",
    "` + strings.ReplaceAll(teamScopes, " ", `", "`) + `"
  ]}},
  "settings": {
    "socket_mode_enabled": true, "interactivity": {"is_enabled": true},
    "event_subscriptions": {"bot_events": ["message.im"]}, "token_rotation_enabled": false
  }
}`
}

// ManifestURL opens Slack's form for a new app, filled in with Manifest.
func ManifestURL() string {
	manifest := jsontext.Value(Manifest())
	_ = manifest.Compact() // it is valid
	escaped := strings.ReplaceAll(url.QueryEscape(string(manifest)), "+", "%20")
	return "https://api.slack.com/apps?new_app=1&manifest_json=" + escaped
}
