// Package telegram makes the Bot API calls of the broker. It never retries, and no error of its holds the token.
package telegram

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"

	"github.com/go-telegram/bot"
	"github.com/go-telegram/bot/models"

	"proceed-mcp/state/fault"
	"proceed-mcp/state/home"
	"proceed-mcp/wire/chat"
)

// The variables that describe the bot.
const (
	TokenEnv = home.TokenEnv
	URLEnv   = "PROCEED_TELEGRAM_API_URL"
)

const (
	defaultURL    = "https://api.telegram.org"
	callTimeout   = 15 * time.Second
	uploadTimeout = 2 * time.Minute
)

// Client speaks for one bot. It is safe for concurrent use.
type Client struct {
	id   int64
	http *http.Client
	// methods is the address that a method's name is added to. It holds the token.
	methods string
	// secrets are the forms of the token that must not get out.
	secrets []string
}

// New makes a client without calling Telegram. An empty apiURL stands for Telegram's own server.
func New(token, apiURL string) (*Client, error) {
	token = chat.TrimPasted(token)
	digits, secret, _ := strings.Cut(token, ":")
	id, err := strconv.ParseUint(digits, 10, 63)
	const alphabet = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_-"
	if err != nil || id == 0 || secret == "" || strings.TrimLeft(secret, alphabet) != "" {
		return nil, fault.New(fault.InvalidArgument, "%s is not a bot token; "+
			"copy the whole token from @BotFather: digits, a colon, then letters, digits, _ and -", TokenEnv)
	}
	server, ok := chat.ServerURL(cmp.Or(chat.TrimPasted(apiURL), defaultURL))
	if !ok {
		// The address is not echoed, since it may well have the token in it.
		return nil, fault.New(fault.InvalidArgument, "%s must be an https address, or an http address on loopback, "+
			"without a query; correct it, or unset it to use Telegram's own server", URLEnv)
	}
	c := &Client{
		id: int64(id), http: chat.NewHTTPClient(), methods: server + "/bot" + token + "/", secrets: []string{secret},
	}
	// A self-hosted server's token can be so short that its second half occurs in ordinary text.
	if len(secret) < 16 {
		c.secrets = []string{token, url.QueryEscape(token)}
	}
	return c, nil
}

// SetTransport replaces the network, before the first call. Tests on virtual time cannot use a socket.
func (c *Client) SetTransport(transport http.RoundTripper) { c.http.Transport = transport }

// Bot is the bot's user id, which is the public part of its token.
func (c *Client) Bot() int64 { return c.id }

// Scrub removes the token from text.
func (c *Client) Scrub(text string) string {
	for _, secret := range c.secrets {
		text = strings.ReplaceAll(text, secret, "***")
	}
	return text
}

// Format keeps the token out of anything that prints a client.
func (c *Client) Format(out fmt.State, _ rune) { _, _ = fmt.Fprintf(out, "Telegram bot %d", c.id) }

// Close drops idle connections. Calls in flight end with their contexts.
func (c *Client) Close() { c.http.CloseIdleConnections() }

// Me returns the bot's username.
func (c *Client) Me(ctx context.Context) (username string, err error) {
	var me models.User
	err = c.call(ctx, callTimeout, "getMe", struct{}{}, &me)
	return me.Username, err
}

// Webhook reports whether the bot has a webhook, which rules out polling.
func (c *Client) Webhook(ctx context.Context) (set bool, err error) {
	var info models.WebhookInfo
	err = c.call(ctx, callTimeout, "getWebhookInfo", struct{}{}, &info)
	return info.URL != "", err
}

// SetCommands fills the chat's command menu.
func (c *Client) SetCommands(ctx context.Context) error {
	var menu bot.SetMyCommandsParams
	for _, command := range chat.Commands() {
		if command.Menu != "" {
			menu.Commands = append(menu.Commands, models.BotCommand{Command: command.Name, Description: command.Menu})
		}
	}
	return c.call(ctx, callTimeout, "setMyCommands", &menu, new(bool))
}
