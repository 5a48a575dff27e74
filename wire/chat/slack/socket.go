package slack

import (
	"context"
	"errors"
	"net/http"
	"net/url"
	"strings"
	"sync"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/gorilla/websocket"

	"proceed-mcp/wire/chat"
	"proceed-mcp/wire/loopback"
)

const (
	pingInterval = 10 * time.Second
	// longestSilence is how long a socket may carry nothing, not even the answer to a ping.
	longestSilence = 3 * pingInterval
	maxEnvelope    = 4 << 20

	// openSocketMethod is the only one that takes the app-level token. Slack allows about one call a minute.
	openSocketMethod = "apps.connections.open"
)

// envelope is any message that Slack sends over a socket.
type envelope struct {
	Type    string         `json:"type"`
	ID      string         `json:"envelope_id"`
	Payload jsontext.Value `json:"payload"`
	// Reason is a disconnect's.
	Reason string `json:"reason"`
	// Connections and Info are a hello's.
	Connections int `json:"num_connections"`
	Info        struct {
		App string `json:"app_id"`
	} `json:"connection_info"`
}

// socket is one Socket Mode connection.
type socket struct {
	conn *websocket.Conn
	// writing lets acknowledgements take turns.
	writing sync.Mutex
}

func (c *Client) socketURL(ctx context.Context) (address string, err error) {
	err = c.call(ctx, callTimeout, func(ctx context.Context) (err error) {
		type opened struct {
			URL string `json:"url"`
		}
		result, err := callAPI[opened](ctx, c, openSocketMethod, nil)
		if err != nil {
			return aboutToken(err, AppTokenEnv)
		}
		address = result.URL
		// Clicks must not come in the clear, unless the API itself is a stand-in on this machine.
		u, err := url.Parse(address)
		if err != nil || u.Scheme != "wss" && (u.Scheme != "ws" || !loopback.Host(u.Hostname()) ||
			!strings.HasPrefix(c.server, "http:")) {
			return errors.New("the answer names no secure socket")
		}
		return nil
	})
	return address, err
}

// dial returns a socket whose hello has been read.
func (c *Client) dial(ctx context.Context) (s *socket, hello *envelope, err error) {
	address, err := c.socketURL(ctx)
	if err != nil {
		return nil, nil, err
	}
	err = c.call(ctx, callTimeout, func(ctx context.Context) error {
		dialer := websocket.Dialer{Proxy: http.ProxyFromEnvironment}
		conn, _, err := dialer.DialContext(ctx, address, nil) //nolint:bodyclose // The library has closed it.
		if err != nil {
			return err
		}
		s = &socket{conn: conn}
		conn.SetReadLimit(maxEnvelope)
		conn.SetPongHandler(func(string) error { return conn.SetReadDeadline(time.Now().Add(longestSilence)) })
		defer context.AfterFunc(ctx, s.close)()
		hello, err = s.read()
		if err == nil && hello.Type != "hello" {
			err = disconnected(hello.Reason)
		}
		if err != nil {
			s.close()
		}
		return err
	})
	return s, hello, err
}

// read skips what is not an envelope.
func (s *socket) read() (*envelope, error) {
	for {
		_ = s.conn.SetReadDeadline(time.Now().Add(longestSilence))
		_, data, err := s.conn.ReadMessage()
		if err != nil {
			return nil, err
		}
		var e envelope
		if chat.UnmarshalLeniently(data, &e) == nil {
			return &e, nil
		}
	}
}

// acknowledge reports no error, since a socket that cannot write soon fails to read.
func (s *socket) acknowledge(id string) {
	data, _ := json.Marshal(struct {
		ID string `json:"envelope_id"`
	}{id})
	s.writing.Lock()
	defer s.writing.Unlock()
	_ = s.conn.SetWriteDeadline(time.Now().Add(pingInterval))
	_ = s.conn.WriteMessage(websocket.TextMessage, data)
}

// keepAlive pings until ctx ends, and then closes the socket.
func (s *socket) keepAlive(ctx context.Context) {
	defer s.close()
	ticker := time.NewTicker(pingInterval)
	defer ticker.Stop()
	for {
		select {
		case <-ticker.C:
			_ = s.conn.WriteControl(websocket.PingMessage, nil, time.Now().Add(pingInterval))
		case <-ctx.Done():
			return
		}
	}
}

// close says goodbye, so that Slack stops sending to this socket and counting it at once.
func (s *socket) close() {
	_ = s.conn.WriteControl(websocket.CloseMessage, websocket.FormatCloseMessage(websocket.CloseNormalClosure, ""),
		time.Now().Add(time.Second))
	_ = s.conn.Close()
}

func disconnected(reason string) *chat.Error {
	switch reason {
	case "link_disabled":
		return &chat.Error{Kind: chat.WebhookSet, Detail: "Socket Mode is off"}
	case "too_many_websockets":
		return &chat.Error{Kind: chat.Conflict, Detail: "the Slack app has too many connections"}
	}
	return &chat.Error{Kind: chat.Unreachable, Detail: "Slack closed the connection: " + reason}
}
