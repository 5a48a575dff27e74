// Package slack is the broker's side of a Slack app that talks to people by direct message, or in a channel.
// A Client sends through the Web API, and a Listener receives over Socket Mode, so no public address is needed.
// A failed send or connection is left to the caller to repeat. No error holds a token.
package slack

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"
	"sync"
	"time"

	"proceed-mcp/state/fault"
	"proceed-mcp/state/home"
	"proceed-mcp/wire/chat"
)

// The variables that describe the app.
const (
	BotTokenEnv = home.SlackBotTokenEnv
	AppTokenEnv = home.SlackAppTokenEnv
	URLEnv      = "PROCEED_SLACK_API_URL"
)

const (
	defaultURL    = "https://slack.com/api"
	callTimeout   = 15 * time.Second
	uploadTimeout = 2 * time.Minute

	botTokenPrefix = "xoxb-"
	appTokenPrefix = "xapp-"
)

// Client speaks for one app. It is safe for concurrent use.
// An account is a user's id, or for a shared card a channel's. A message id is a ts.
type Client struct {
	botToken, appToken string
	server             string
	http               *http.Client

	mu sync.Mutex
	// identity is zero until Identify has worked.
	identity Identity
	// scopes are the bot's, as Slack last listed them.
	scopes []string
	// chats holds the id of each account's direct messages with the bot. It never changes.
	chats map[string]string
	users map[string]*sharedFetch[user]

	groups sharedFetch[[]userGroup]
	rooms  sharedFetch[[]room]
}

var _ chat.Client = (*Client)(nil)

// New makes a client without calling Slack. An empty apiURL stands for https://slack.com/api.
func New(botToken, appToken, apiURL string) (*Client, error) {
	botToken, appToken = chat.TrimPasted(botToken), chat.TrimPasted(appToken)
	switch {
	case isToken(botToken, appTokenPrefix) && isToken(appToken, botTokenPrefix):
		return nil, fault.New(fault.InvalidArgument, "the two Slack tokens are swapped; %s starts with %s, "+
			"and %s with %s", BotTokenEnv, botTokenPrefix, AppTokenEnv, appTokenPrefix)
	case !isToken(botToken, botTokenPrefix):
		return nil, fault.New(fault.InvalidArgument, "%s is missing or is not a bot token; "+
			"copy the Bot User OAuth Token, which starts with %s, "+
			"from the Slack app's Install App page", BotTokenEnv, botTokenPrefix)
	case !isToken(appToken, appTokenPrefix):
		return nil, fault.New(fault.InvalidArgument, "%s is missing or is not an app-level token; "+
			"generate one with the scope connections:write on the Slack app's Basic Information page. "+
			"It starts with %s", AppTokenEnv, appTokenPrefix)
	}
	server, ok := chat.ServerURL(cmp.Or(chat.TrimPasted(apiURL), defaultURL))
	if !ok {
		return nil, fault.New(fault.InvalidArgument, "%s must be an https address, or an http address on loopback, "+
			"without a query; correct it, or unset it to use Slack's own server", URLEnv)
	}
	return &Client{
		botToken: botToken, appToken: appToken, server: server, http: chat.NewHTTPClient(),
		chats: map[string]string{}, users: map[string]*sharedFetch[user]{},
	}, nil
}

func isToken(text, prefix string) bool {
	const alphabet = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_-"
	rest, ok := strings.CutPrefix(text, prefix)
	return ok && rest != "" && strings.TrimLeft(rest, alphabet) == ""
}

// Scrub removes both tokens from text.
func (c *Client) Scrub(text string) string {
	const shortestSecret = 16
	for _, token := range []string{c.botToken, c.appToken} {
		text = strings.ReplaceAll(text, token, "***")
		// A token's last part is its secret. The others are ids that anyone in the workspace can find.
		if secret := token[strings.LastIndexByte(token, '-')+1:]; len(secret) >= shortestSecret {
			text = strings.ReplaceAll(text, secret, "***")
		}
	}
	return text
}

// Format keeps the tokens out of anything that prints a client.
func (c *Client) Format(out fmt.State, _ rune) { _, _ = io.WriteString(out, "Slack app") }

// Close drops idle connections. Calls in flight end with their contexts.
func (c *Client) Close() { c.http.CloseIdleConnections() }

// chatWith returns the id of an account's direct messages with the bot, which most methods want in place of the user's.
func (c *Client) chatWith(ctx context.Context, account string) (string, error) {
	if isRoom(account) {
		return account, nil
	}
	c.mu.Lock()
	id := c.chats[account]
	c.mu.Unlock()
	if id != "" {
		return id, nil
	}
	type opened struct {
		Channel struct {
			ID string `json:"id"`
		} `json:"channel"`
	}
	result, err := callAPI[opened](ctx, c, "conversations.open", url.Values{"users": {account}})
	if err != nil {
		return "", err
	}
	if result.Channel.ID == "" {
		return "", &chat.Error{Detail: "the answer names no conversation"}
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.chats[account] = result.Channel.ID
	return result.Channel.ID, nil
}

// call is the boundary that every exchange with Slack crosses: it sets the deadline and scrubs the error.
func (c *Client) call(ctx context.Context, timeout time.Duration, exchange func(context.Context) error) error {
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	if err := exchange(ctx); err != nil {
		return chat.Failure(err, c.Scrub)
	}
	return nil
}

// callInChat is call for an exchange about an account's direct messages.
func (c *Client) callInChat(
	ctx context.Context, timeout time.Duration, account string,
	exchange func(ctx context.Context, channel string) error,
) error {
	return c.call(ctx, timeout, func(ctx context.Context) error {
		channel, err := c.chatWith(ctx, account)
		if err != nil {
			return err
		}
		return exchange(ctx, channel)
	})
}
