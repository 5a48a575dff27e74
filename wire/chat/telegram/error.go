package telegram

import (
	"net/http"
	"strings"
	"time"

	"proceed-mcp/wire/chat"
)

func (a *answer) refusal() *chat.Error {
	e := &chat.Error{Detail: a.Description}
	switch description := strings.ToLower(a.Description); {
	case a.Code == http.StatusTooManyRequests:
		e.Kind, e.RetryAfter = chat.Throttled, time.Duration(max(a.Parameters.RetryAfter, 1))*time.Second
	case a.Code == http.StatusConflict && strings.Contains(description, "webhook"):
		e.Kind = chat.WebhookSet
	case a.Code == http.StatusConflict:
		e.Kind = chat.Conflict
	case a.Code == http.StatusUnauthorized:
		e.Kind = chat.TokenRejected
	case a.Code == http.StatusForbidden,
		a.Code == http.StatusBadRequest && strings.Contains(description, "chat not found"):
		e.Kind = chat.Blocked
	case a.Code >= http.StatusBadRequest && a.Code < http.StatusInternalServerError:
		e.Kind = chat.Refused
	}
	return e
}
