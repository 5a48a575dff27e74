package telegram

import (
	"bytes"
	"context"
	stdjson "encoding/json"
	"fmt"
	"net/http"
	"time"

	"proceed-mcp/wire/chat"
)

// The Bot API library gives the types, but not the calls. It would post multipart forms, which cost a fifth of the
// broker's throughput, and put a whole error page, with any token that it echoes, into an untyped error.

// answer is the envelope of every Bot API response.
type answer struct {
	OK bool `json:"ok"`
	// Result points at the caller's value.
	Result      any    `json:"result"`
	Code        int    `json:"error_code"`
	Description string `json:"description"`
	Parameters  struct {
		RetryAfter int32 `json:"retry_after"`
	} `json:"parameters"`
}

// call posts a method's parameters as JSON, and reads its result into result.
func (c *Client) call(ctx context.Context, timeout time.Duration, method string, params, result any) error {
	body, err := stdjson.Marshal(params) // the library's tags are written for this encoder
	if err != nil {
		return chat.Failure(err, c.Scrub)
	}
	return c.post(ctx, timeout, method, "application/json", body, result)
}

// post is the boundary that every exchange with Telegram crosses: it sets the deadline and scrubs the error.
func (c *Client) post(
	ctx context.Context, timeout time.Duration, method, contentType string, body []byte, result any,
) error {
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, c.methods+method, bytes.NewReader(body))
	if err == nil {
		request.Header.Set("Content-Type", contentType)
		err = c.exchange(request, result)
	}
	if err != nil {
		return chat.Failure(err, c.Scrub)
	}
	return nil
}

func (c *Client) exchange(request *http.Request, result any) error {
	response, err := c.http.Do(request) //nolint:bodyclose // ReadAnswer closes it
	if err != nil {
		return err
	}
	body, err := chat.ReadAnswer(response)
	if err != nil {
		return err
	}
	a := answer{Result: result}
	switch err := chat.UnmarshalLeniently(body, &a); {
	case err == nil && a.OK && response.StatusCode == http.StatusOK:
		return nil
	case err == nil && !a.OK && a.Code != 0:
		return a.refusal()
	default:
		return &chat.Error{
			Kind:   chat.Unreachable,
			Detail: fmt.Sprintf("HTTP %d with an answer that is not the Bot API's", response.StatusCode),
		}
	}
}
