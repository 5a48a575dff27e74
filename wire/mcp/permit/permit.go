// Package permit is the one way from a tool call to permission to run it, for gate and hosted alike:
// screen it by the policy and the rules, show it, ask, and spend the approval.
package permit

import (
	"context"
	"errors"
	"fmt"
	"time"

	"proceed-mcp/state/approval"
	"proceed-mcp/state/fault"
	"proceed-mcp/wire/link"
)

// Broker is the part of link.Client that this package uses.
type Broker interface {
	Ask(ctx context.Context, prompt link.Prompt) (approval.View, error)
}

// KeyedBroker also keeps the record of calls that outlive their process.
type KeyedBroker interface {
	Broker
	Knows(ctx context.Context, key string) bool
	Start(ctx context.Context, key string) (first bool, err error)
}

// Refusal is an outcome other than approval, in words for a model.
type Refusal string

func (r Refusal) Error() string { return string(r) }

const (
	// recordTimeout bounds the recording of a call that a rule has denied.
	recordTimeout = 2 * time.Second
	// verdictTimeout is how long a broker that says nothing holds up later calls, which may not need it.
	verdictTimeout = 10 * time.Second
)

// Obtain asks, and returns nil only if the call is approved.
func Obtain(ctx context.Context, broker Broker, request Request) error {
	if place := request.Place; place != nil {
		recorded := request.Recorded
		request.Recorded = func(view *approval.View) {
			if recorded != nil {
				recorded(view)
			}
			place.Leave()
		}
		defer time.AfterFunc(verdictTimeout, place.Leave).Stop()
	}
	if request.denial != nil {
		ctx, cancel := context.WithTimeout(ctx, recordTimeout)
		defer cancel()
		_, _ = broker.Ask(ctx, request.Prompt) // only for the history
		return request.denial
	}
	view, err := broker.Ask(ctx, request.Prompt)
	switch {
	case fault.Is(err, fault.IdempotencyConflict):
		return Refusal("This call is refused: the person was already asked about another call with the same id.")
	case err != nil:
		return err
	case view.Resolution != approval.Approved:
		return Refusal(view.Reason())
	case request.Key != "" && approval.At(time.Now()) >= view.ExpiresAt:
		return Refusal("The approval of this call has lapsed, so it is not run now. It may have run already.")
	}
	return nil
}

// Spend is Obtain for a keyed call that we run ourselves. It returns nil only once for a key, across all processes.
// If checkCaller fails, the approval is left for another process.
func Spend(ctx context.Context, broker KeyedBroker, request Request, checkCaller func() error) error {
	if err := Obtain(ctx, broker, request); err != nil {
		return err
	}
	if err := checkCaller(); err != nil {
		return err
	}
	first, err := broker.Start(ctx, request.Key)
	if err == nil && !first {
		return Refusal("This call was already started once, and is not run again. Its result is not kept; " +
			"check its effect before you ask for it anew.")
	}
	return err
}

// Explain tells a model why a call was not run.
func Explain(err error) string {
	if refusal, ok := errors.AsType[Refusal](err); ok {
		return string(refusal)
	}
	return fmt.Sprintf("This call was not run: %v", err)
}
