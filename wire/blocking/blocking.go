// Package blocking waits for calls that nothing can interrupt, such as a read of standard input.
package blocking

import "context"

// Call returns what call returns, or ctx's error if ctx ends first. The call is then left to finish unobserved.
func Call[T any](ctx context.Context, call func() (T, error)) (T, error) {
	var value T
	done := make(chan error, 1)
	go func() {
		var err error
		value, err = call()
		done <- err
	}()
	select {
	case err := <-done:
		return value, err
	case <-ctx.Done():
		var none T
		return none, ctx.Err()
	}
}
