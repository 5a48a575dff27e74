package slack

import (
	"context"
	"net/url"
	"slices"
	"strings"

	"proceed-mcp/wire/chat"
)

// Identity is what Slack says of the bot token.
type Identity struct {
	// User is the bot's user id, and Name is what people see it as.
	User, Name string
	// Team is the workspace's name.
	Team, TeamID string
	App          string

	// site is the workspace's address.
	site string
}

// ChatURL opens a person's direct messages with the bot.
func (i Identity) ChatURL() string {
	return "https://slack.com/app_redirect?" + url.Values{"app": {i.App}, "team": {i.TeamID}}.Encode()
}

type (
	authTest struct {
		URL    string `json:"url"`
		Team   string `json:"team"`
		TeamID string `json:"team_id"`
		User   string `json:"user"`
		UserID string `json:"user_id"`
		BotID  string `json:"bot_id"`
	}
	botInfo struct {
		Bot struct {
			App string `json:"app_id"`
		} `json:"bot"`
	}
)

// Identify asks Slack whose bot token this is. Once that has worked, it asks no more.
func (c *Client) Identify(ctx context.Context) (Identity, error) {
	identity := c.knownIdentity()
	if identity.User != "" {
		return identity, nil
	}
	err := c.call(ctx, callTimeout, func(ctx context.Context) error {
		auth, err := callAPI[authTest](ctx, c, "auth.test", nil)
		if err != nil {
			return aboutToken(err, BotTokenEnv)
		}
		if auth.UserID == "" || auth.BotID == "" {
			return &chat.Error{Detail: "the answer names no bot"}
		}
		info, err := callAPI[botInfo](ctx, c, "bots.info", url.Values{"bot": {auth.BotID}})
		if err != nil {
			return err
		}
		identity = Identity{
			User: auth.UserID, Name: auth.User, Team: auth.Team, TeamID: auth.TeamID, App: info.Bot.App, site: auth.URL,
		}
		c.mu.Lock()
		defer c.mu.Unlock()
		c.identity = identity
		return nil
	})
	return identity, err
}

func (c *Client) knownIdentity() Identity {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.identity
}

func (c *Client) noteScopes(scopes []string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.scopes = scopes
}

// lacking lists those of the scopes, which have blanks between them, that the app is known to lack.
func (c *Client) lacking(scopes string) []string {
	c.mu.Lock()
	defer c.mu.Unlock()
	return slices.DeleteFunc(strings.Fields(scopes), func(scope string) bool {
		return c.scopes == nil || slices.Contains(c.scopes, scope)
	})
}

// Check tries both tokens, and that they are one app's with every scope it needs.
// It opens no socket, so it takes no click away from a running broker.
func (c *Client) Check(ctx context.Context) (Identity, error) {
	identity, err := c.Identify(ctx)
	if err != nil {
		return identity, err
	}
	if missing := c.lacking(botScopes); len(missing) > 0 {
		return identity, &chat.Error{
			Kind:   chat.Refused,
			Detail: "the Slack app lacks " + strings.Join(missing, ", ") + "; " + addScope,
		}
	}
	if _, err := c.socketURL(ctx); err != nil {
		return identity, err
	}
	// An app-level token is xapp-1-<app id>-...; only a socket's first message says the same.
	if parts := strings.Split(c.appToken, "-"); len(parts) > 3 && strings.HasPrefix(parts[2], "A") &&
		parts[2] != identity.App {
		return identity, differentApps()
	}
	return identity, nil
}

// aboutToken says which of the two tokens Slack rejected.
func aboutToken(err error, variable string) error {
	if failure := chat.Classify(err); failure.Kind == chat.TokenRejected {
		return &chat.Error{Kind: chat.TokenRejected, Detail: failure.Detail + " for " + variable}
	}
	return err
}

func differentApps() error {
	return &chat.Error{
		Kind: chat.TokenRejected, Detail: BotTokenEnv + " and " + AppTokenEnv + " belong to different Slack apps",
	}
}
