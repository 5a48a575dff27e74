package api

import (
	"cmp"
	"context"
	"net/http"
	"strconv"
	"time"

	"proceed-mcp/state/approval"
	"proceed-mcp/state/fault"
	"proceed-mcp/wire/link"
	"proceed-mcp/wire/listener"
)

// LinkKey keeps the API's keys apart from those of hosted, which its provider chooses.
func LinkKey(key string) string { return "api/" + key }

func ask(w http.ResponseWriter, request *http.Request, from *caller) {
	key, wait, err := parseAddress(request)
	var question *approval.Question
	decode := func(body []byte) {
		if err == nil {
			question, err = parseBody(key, body)
		}
	}
	if !listener.ReadBody(w, request, approval.MaxDetailsJSONBytes, from.largeBody, decode) {
		return
	}
	if err != nil {
		status := http.StatusBadRequest
		if fault.Is(err, fault.LimitExceeded) {
			status = http.StatusRequestEntityTooLarge
		}
		listener.WriteJSON(w, status, fault.From(err, fault.InvalidArgument).Report())
		return
	}
	view, err := from.client.Poll(request.Context(), LinkKey(key), question, wait)
	answer(w, view, err)
}

// byKey serves a call that takes nothing but the request's key.
func byKey(call func(*link.Client, context.Context, string) (*approval.View, error)) handler {
	return func(w http.ResponseWriter, request *http.Request, from *caller) {
		key, _, err := parseAddress(request)
		var view *approval.View
		if err == nil {
			view, err = call(from.client, request.Context(), LinkKey(key))
		}
		answer(w, view, err)
	}
}

func read(w http.ResponseWriter, request *http.Request, from *caller) {
	key, wait, err := parseAddress(request)
	var view *approval.View
	if err == nil {
		view, err = from.client.Poll(request.Context(), LinkKey(key), nil, wait)
	}
	if wait == 0 && view != nil {
		err = nil // its delivery_error says what keeps it from the person
	}
	answer(w, view, err)
}

func parseAddress(request *http.Request) (key string, wait time.Duration, err error) {
	key = request.PathValue("key")
	seconds, err := strconv.ParseFloat(cmp.Or(request.URL.Query().Get("wait"), "0"), 64)
	if inRange := seconds >= 0 && seconds <= approval.MaxAPILifetime.Seconds(); err != nil || !inRange {
		return key, 0, fault.New(fault.InvalidArgument, "wait must be a number of seconds from 0 to %.0f",
			approval.MaxAPILifetime.Seconds())
	}
	return key, time.Duration(seconds * float64(time.Second)), approval.ValidateKey(key)
}

func answer(w http.ResponseWriter, view *approval.View, err error) {
	switch {
	case err != nil:
		fail(w, err)
	case view.Resolution == approval.Pending:
		listener.WriteJSON(w, http.StatusAccepted, view)
	default:
		listener.WriteJSON(w, http.StatusOK, view)
	}
}

func fail(w http.ResponseWriter, err error) {
	cause, status := fault.From(err, fault.BrokerUnavailable), http.StatusServiceUnavailable
	switch cause.Code {
	case fault.AuthRequired:
		listener.RefuseToken(w)
		return
	case fault.InvalidArgument:
		status = http.StatusBadRequest
	case fault.NotFound:
		status, cause = http.StatusNotFound, fault.New(fault.NotFound,
			"this owner has no request with that key; ask with PUT first")
	case fault.IdempotencyConflict:
		status, cause = http.StatusConflict, ErrKeyInUse
	case fault.DecisionMismatch:
		status = http.StatusConflict
	case fault.LimitExceeded:
		status = http.StatusTooManyRequests
	case fault.StorageFailure:
		status = http.StatusInternalServerError
	}
	if cause.Retryable {
		w.Header().Set("Retry-After", "5")
	}
	listener.WriteJSON(w, status, cause.Report())
}

// ErrKeyInUse is approval.ErrConflict in the words of a caller that has a key.
var ErrKeyInUse = &fault.Error{
	Code:    fault.IdempotencyConflict,
	Message: "another question was asked under this key; repeat the first one exactly, or use another key",
}
