// Package fault is the one error type that callers see, in tool results and as exit codes.
package fault

import (
	"errors"
	"fmt"
)

// Code names a kind of failure. The values are public.
type Code string

// The codes of tool errors. Commands turn them into exit codes.
const (
	InvalidArgument     Code = "INVALID_ARGUMENT"
	NotPaired           Code = "NOT_PAIRED"
	NotDelivered        Code = "NOT_DELIVERED"
	BrokerUnavailable   Code = "BROKER_UNAVAILABLE"
	AuthRequired        Code = "AUTH_REQUIRED"
	NotFound            Code = "NOT_FOUND"
	IdempotencyConflict Code = "IDEMPOTENCY_CONFLICT"
	DecisionMismatch    Code = "DECISION_MISMATCH"
	LimitExceeded       Code = "LIMIT_EXCEEDED"
	StorageFailure      Code = "STORAGE_FAILURE"
)

// Error says what went wrong and what to do next. Its message never holds a secret.
type Error struct {
	Code      Code   `json:"code"`
	Message   string `json:"message"`
	Retryable bool   `json:"retryable"`
}

func (e *Error) Error() string { return e.Message }

// New formats an error. Messages start in lower case and give the cause, then "; " and the next step.
func New(code Code, format string, args ...any) *Error {
	return &Error{
		Code:      code,
		Message:   fmt.Sprintf(format, args...),
		Retryable: code == NotDelivered || code == BrokerUnavailable || code == LimitExceeded,
	}
}

// From keeps the whole text of err, and the code of the Error in its chain or else fallback.
func From(err error, fallback Code) *Error {
	if known, ok := errors.AsType[*Error](err); ok {
		fallback = known.Code
	}
	return New(fallback, "%v", err)
}

// Is reports whether err carries code.
func Is(err error, code Code) bool {
	known, ok := errors.AsType[*Error](err)
	return ok && known.Code == code
}

// Report is the JSON form of a failed call.
type Report struct {
	SchemaVersion int    `json:"schema_version"`
	Error         *Error `json:"error"`
}

// Report wraps the error for output.
func (e *Error) Report() Report { return Report{SchemaVersion: 1, Error: e} }
