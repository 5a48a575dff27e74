package slack

import (
	"bytes"
	"fmt"
	"io"
	"net/http"
	"strconv"
	"strings"
	"time"

	"proceed-mcp/wire/chat"
)

// transport reads every answer before the Slack library does, which takes one without "ok" for a success.
type transport struct {
	http *http.Client
	// server ends in a slash, and a method's name follows it.
	server string
}

// answer is the envelope of every Web API response.
type answer struct {
	OK     bool   `json:"ok"`
	Error  string `json:"error"`
	Needed string `json:"needed"`
}

// Do returns a response only for a call that succeeded.
func (t *transport) Do(request *http.Request) (*http.Response, error) {
	response, err := t.http.Do(request)
	if err != nil {
		return nil, err
	}
	body, err := chat.ReadAnswer(response)
	if err != nil {
		return nil, err
	}
	var a answer
	if chat.UnmarshalLeniently(body, &a) != nil {
		a = answer{}
	}
	// The bytes of a file go to an address of Slack's choice, which answers in plain text.
	method, inAPI := strings.CutPrefix(request.URL.String(), t.server)
	isUpload := !inAPI || strings.Contains(method, "/")
	switch {
	case response.StatusCode == http.StatusTooManyRequests, a.Error == "ratelimited", a.Error == "rate_limited":
		seconds, _ := strconv.ParseInt(response.Header.Get("Retry-After"), 10, 32)
		return nil, &chat.Error{Kind: chat.Throttled, RetryAfter: time.Duration(max(seconds, 1)) * time.Second, Detail: "Slack's rate limit"}
	case response.StatusCode == http.StatusOK && (a.OK || isUpload && a.Error == ""):
		response.Body = io.NopCloser(bytes.NewReader(body))
		return response, nil
	case a.Error != "" && response.StatusCode < http.StatusInternalServerError:
		return nil, a.refusal()
	default:
		return nil, &chat.Error{Kind: chat.Unreachable, Detail: fmt.Sprintf("HTTP %d with an answer that is not Slack's", response.StatusCode)}
	}
}

func (a *answer) refusal() *chat.Error {
	e := &chat.Error{Kind: chat.Refused, Detail: a.Error}
	switch a.Error {
	case "invalid_auth", "not_authed", "account_inactive", "token_revoked", "token_expired", "not_allowed_token_type":
		e.Kind = chat.TokenRejected
	case "channel_not_found", "user_not_found", "user_disabled", "user_not_visible", "is_archived", "messages_tab_disabled":
		e.Kind = chat.Blocked
	case "internal_error", "fatal_error", "service_unavailable", "request_timeout", "team_added_to_org":
		e.Kind = chat.Unreachable
	case "missing_scope":
		e.Detail = "the Slack app lacks the scope " + a.Needed
	}
	return e
}
