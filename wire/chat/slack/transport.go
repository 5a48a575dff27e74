package slack

import (
	"bytes"
	"context"
	"fmt"
	"math"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"

	"proceed-mcp/wire/backoff"
	"proceed-mcp/wire/chat"
)

// Each call decodes only the fields that it uses. A library's full types refuse a whole page of history
// for one field of an unexpected type.

// answer is the envelope of every Web API response.
type answer struct {
	OK     bool   `json:"ok"`
	Error  string `json:"error"`
	Needed string `json:"needed"`
}

// callAPI calls a method of the Web API, and reads its answer into a T.
func callAPI[T any](ctx context.Context, c *Client, method string, arguments url.Values) (result T, err error) {
	token := c.botToken
	if method == openSocketMethod {
		token = c.appToken
	}
	header := http.Header{"Authorization": {"Bearer " + token}, "Content-Type": {"application/x-www-form-urlencoded"}}
	response, err := c.post(ctx, c.server+"/"+method, header, []byte(arguments.Encode()))
	if err != nil {
		return result, err
	}
	if !response.OK || chat.UnmarshalLeniently(response.body, &result) != nil {
		return result, notSlacks(http.StatusOK)
	}
	if scopes := response.header.Get("X-OAuth-Scopes"); scopes != "" {
		c.noteScopes(strings.Split(strings.ReplaceAll(scopes, " ", ""), ","))
	}
	return result, nil
}

type response struct {
	answer
	header http.Header
	body   []byte
}

// post returns a response only if it has status 200 and names no error. The answer to a file's bytes is plain text.
func (c *Client) post(ctx context.Context, address string, header http.Header, body []byte) (*response, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, address, bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	request.Header = header
	raw, err := c.http.Do(request) //nolint:bodyclose // ReadAnswer closes it
	if err != nil {
		return nil, err
	}
	r := &response{header: raw.Header}
	r.body, err = chat.ReadAnswer(raw)
	if err != nil {
		return nil, err
	}
	if chat.UnmarshalLeniently(r.body, &r.answer) != nil {
		r.answer = answer{}
	}
	switch {
	case raw.StatusCode == http.StatusTooManyRequests, r.Error == "ratelimited", r.Error == "rate_limited":
		seconds, _ := strconv.ParseInt(raw.Header.Get("Retry-After"), 10, 32)
		pause := time.Duration(max(seconds, 1)) * time.Second
		return nil, &chat.Error{Kind: chat.Throttled, RetryAfter: pause, Detail: "Slack's rate limit"}
	case r.Error != "" && raw.StatusCode < http.StatusInternalServerError:
		return nil, r.refusal()
	case raw.StatusCode != http.StatusOK:
		return nil, notSlacks(raw.StatusCode)
	default:
		return r, nil
	}
}

func notSlacks(status int) error {
	return &chat.Error{
		Kind: chat.Unreachable, Detail: fmt.Sprintf("HTTP %d with an answer that is not Slack's", status),
	}
}

func (a *answer) refusal() *chat.Error {
	e := &chat.Error{Kind: chat.Refused, Detail: a.Error}
	switch a.Error {
	case "invalid_auth", "not_authed", "account_inactive", "token_revoked", "token_expired", "not_allowed_token_type":
		e.Kind = chat.TokenRejected
	case "channel_not_found", "user_not_found", "user_disabled", "user_not_visible", "is_archived",
		"messages_tab_disabled":
		e.Kind = chat.Blocked
	case "internal_error", "fatal_error", "service_unavailable", "request_timeout", "team_added_to_org":
		e.Kind = chat.Unreachable
	case "missing_scope":
		e.Detail = "the Slack app lacks the scope " + a.Needed + "; " + addScope
	case "not_in_channel":
		e.Detail = "the Slack app is not in that channel; invite it there"
	case "plan_upgrade_required":
		e.Detail = "user groups need a paid Slack plan"
	}
	return e
}

// untilDone is a number of tries that only the context limits.
const untilDone = math.MaxInt

// retry repeats a read until it works, Slack refuses it, or ctx ends. It waits out a rate limit however often,
// and any other passing fault for that many tries.
func retry(ctx context.Context, tries int, read func() error) error {
	for failures := 1; ; failures++ {
		err := read()
		failure := chat.Classify(err)
		again := failure.Kind == chat.Throttled || failure.Kind == chat.Unreachable && failures < tries
		if err == nil || !again {
			return err
		}
		if err := backoff.Sleep(ctx, pauseAfter(failure, failures)); err != nil {
			return err
		}
	}
}

// pauseAfter is at least as long as a rate limit asks.
func pauseAfter(failure *chat.Error, failures int) time.Duration {
	const longest = 5 * time.Second
	return max(failure.RetryAfter, backoff.Delay(failures, backoff.First, longest))
}
