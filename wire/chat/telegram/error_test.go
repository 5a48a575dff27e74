package telegram_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"proceed-mcp/state/approval"
	"proceed-mcp/state/fault"
	"proceed-mcp/wire/card"
	"proceed-mcp/wire/chat"
	"proceed-mcp/wire/chat/telegram"
	"proceed-mcp/wire/chat/telegram/telegramtest"
)

var _, tokenSecret, _ = strings.Cut(telegramtest.DefaultToken, ":")

func serve(t *testing.T, handler http.HandlerFunc) (url string) {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return server.URL
}

// failure checks what holds for every error of a call.
func failure(t *testing.T, err error) *chat.Error {
	t.Helper()
	e, ok := errors.AsType[*chat.Error](err)
	if !ok {
		t.Fatalf("error %#v is no *chat.Error", err)
	}
	if text := fmt.Sprintf("%v %#v", err, err); strings.Contains(text, tokenSecret[:12]) || strings.ContainsAny(e.Detail, "\n\x1b") {
		t.Errorf("unsafe to print: %q", text)
	}
	return e
}

// everyCall makes each call of the client, and returns the errors.
func everyCall(ctx context.Context, c *telegram.Client) map[string]error {
	laidOut := card.New(request(approval.Question{Action: "a"}))
	errs := map[string]error{
		"SetCommands": c.SetCommands(ctx),
		"Edit":        c.Edit(ctx, person, "1", laidOut.Open(start)),
		"Toast":       c.Toast(ctx, person, "1", "a"),
	}
	_, errs["Me"] = c.Me(ctx)
	_, errs["Webhook"] = c.Webhook(ctx)
	_, errs["Poll"] = c.Poll(ctx, 0, 0)
	_, errs["Post"] = c.Post(ctx, person, laidOut.Open(start), "")
	_, errs["Upload"] = c.Upload(ctx, person, laidOut.File())
	return errs
}

func TestEveryCallClassifiesEveryFault(t *testing.T) {
	t.Parallel()
	refuse := telegramtest.Refuse
	for name, want := range map[string]struct {
		fault telegramtest.Fault
		kind  chat.ErrorKind
		pause time.Duration
	}{
		"proxy page":      {telegramtest.BadGateway(), chat.Unreachable, 0},
		"disconnect":      {telegramtest.Disconnect(), chat.Unreachable, 0},
		"restart":         {refuse(500, "Internal Server Error: restart"), chat.Unreachable, 0},
		"rate limit":      {telegramtest.RateLimit(7), chat.Throttled, 7 * time.Second},
		"429 and no time": {refuse(429, "Too Many Requests"), chat.Throttled, time.Second},
		"rival":           {telegramtest.Conflict(), chat.Conflict, 0},
		"webhook":         {refuse(409, "Conflict: can't use getUpdates method while webhook is active"), chat.WebhookSet, 0},
		"new webhook":     {refuse(409, "Conflict: terminated by setWebhook request"), chat.WebhookSet, 0},
		"revoked":         {telegramtest.Unauthorized(), chat.TokenRejected, 0},
		"blocked":         {refuse(403, "Forbidden: bot was blocked by the user"), chat.Blocked, 0},
		"no chat":         {refuse(400, "Bad Request: chat not found"), chat.Blocked, 0},
		"no method":       {refuse(404, "Not Found: method not found"), chat.Refused, 0},
		"echo":            {refuse(400, "\x1b[2J\n/bot"+telegramtest.DefaultToken+" "+tokenSecret), chat.Refused, 0},
		"echo at the cut": {refuse(400, strings.Repeat("x", 280)+tokenSecret), chat.Refused, 0},
	} {
		c := newChat(t)
		c.Fail("", want.fault)
		for call, err := range everyCall(t.Context(), c.client) {
			if e := failure(t, err); e.Kind != want.kind || e.RetryAfter != want.pause {
				t.Errorf("%s, %s: %#v", name, call, e)
			}
		}
	}
}

func TestServerThatIsNotTheBotAPIIsUnreachable(t *testing.T) {
	t.Parallel()
	elsewhere := serve(t, func(http.ResponseWriter, *http.Request) { t.Error("a redirect was followed") })
	closed := httptest.NewServer(nil)
	closed.Close()
	for name, url := range map[string]string{
		"closed port": closed.URL,
		"redirect": serve(t, func(w http.ResponseWriter, r *http.Request) {
			http.Redirect(w, r, elsewhere+r.URL.Path, http.StatusTemporaryRedirect)
		}),
		"login page":   serve(t, func(w http.ResponseWriter, r *http.Request) { _, _ = io.WriteString(w, "<html>"+r.URL.Path) }),
		"proxy's 401":  serve(t, func(w http.ResponseWriter, r *http.Request) { http.Error(w, r.URL.Path, http.StatusUnauthorized) }),
		"other JSON":   serve(t, func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, `{}`) }),
		"wrong result": serve(t, func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, `{"ok":true,"result":[1]}`) }),
		"not HTTP": serve(t, func(w http.ResponseWriter, r *http.Request) {
			if conn, _, err := http.NewResponseController(w).Hijack(); err == nil {
				_, _ = io.WriteString(conn, r.URL.Path+"\r\n")
				_ = conn.Close()
			}
		}),
	} {
		for call, err := range everyCall(t.Context(), newClient(t, telegramtest.DefaultToken, url)) {
			if e := failure(t, err); e.Kind != chat.Unreachable {
				t.Errorf("%s, %s: %#v", name, call, e)
			}
		}
	}
}

func TestEndlessAnswerIsCutOff(t *testing.T) {
	t.Parallel()
	client := newClient(t, telegramtest.DefaultToken, serve(t, func(w http.ResponseWriter, _ *http.Request) {
		for chunk, err := make([]byte, 1<<20), error(nil); err == nil; {
			_, err = w.Write(chunk)
		}
	}))
	if _, err := client.Me(t.Context()); !strings.Contains(failure(t, err).Detail, "too large") {
		t.Error(err)
	}
}

func TestHungCallEndsWithItsContext(t *testing.T) {
	t.Parallel()
	c := newChat(t)
	c.Fail("", telegramtest.Hang())
	ctx, cancel := context.WithCancel(t.Context())
	go func() {
		_ = c.WaitCount(ctx, "getUpdates", 1)
		cancel()
	}()
	if _, err := c.client.Poll(ctx, 0, time.Hour); failure(t, err).Kind != chat.Unreachable {
		t.Error(err)
	}
}

func TestPastedTokenWorks(t *testing.T) {
	c := newChat(t)
	t.Setenv(telegram.URLEnv, c.URL+"/\r\n")
	for _, form := range []string{"%s\n", " %s\r\n", `"%s"`, "\ufeff%s"} {
		t.Setenv(telegram.TokenEnv, fmt.Sprintf(form, c.Token))
		tokens, _ := telegram.Service().TokensFromEnv()
		_, err := telegram.Service().Probe(t.Context(), tokens)
		must(t, err)
	}
	t.Setenv(telegram.TokenEnv, " \n")
	if tokens, anySet := telegram.Service().TokensFromEnv(); anySet {
		t.Errorf("without a token: %q", tokens)
	}
}

func TestBadSettingsAreRefusedWithoutAnEcho(t *testing.T) {
	t.Parallel()
	const token, url = telegramtest.DefaultToken, "http://127.0.0.1:1"
	refused := func(token, url, variable string) {
		t.Helper()
		_, err := telegram.New(token, url)
		if !fault.Is(err, fault.InvalidArgument) || !strings.Contains(err.Error(), variable) || strings.Contains(err.Error(), tokenSecret) {
			t.Errorf("New(%q, %q): %v", token, url, err)
		}
	}
	for _, bad := range []string{"", tokenSecret, "bot" + token, "+" + token, "1:", token + " x", token + "\nx", token + "%zz", token + "/../x", "99999999999" + token} {
		refused(bad, url, telegram.TokenEnv)
	}
	for _, bad := range []string{"http://example.com/bot" + token, "http://localhost.example.com", "http://127.0.0.1@example.com", "example.com", "ftp://localhost", "https://", "https://a b/" + token, url + "?x"} {
		refused(token, bad, telegram.URLEnv)
	}
	for _, good := range []string{"http://localhost:1", "http://[::1]:1", "https://127.0.0.1:1/prefix"} {
		newClient(t, token, good)
	}
}

func TestTokenIsFoundAndRemoved(t *testing.T) {
	t.Parallel()
	c := newChat(t)
	if got := c.client.Scrub("/bot" + c.Token + "/x 1%3A" + tokenSecret); got != "/bot8100000001:***/x 1%3A***" {
		t.Errorf("scrubbed to %q", got)
	}
	finds := func(client *telegram.Client, text string) bool { return client.Scrub(text) != text }
	if !finds(c.client, "a"+tokenSecret+"b") || finds(c.client, telegramtest.OtherToken) {
		t.Error("Scrub is wrong")
	}
	if short := newClient(t, "1:test", c.URL); finds(short, "run the tests") || !finds(short, "bot1:test") {
		t.Error("Scrub is wrong for a short token")
	}
	if printed := fmt.Sprintf("%v %+v %#v", c.client, c.client, c.client); strings.Contains(printed, tokenSecret) {
		t.Errorf("a client prints as %s", printed)
	}
}
