package cli

import (
	"errors"
	"fmt"

	"proceed-mcp/state/fault"
)

// exitCode ends a command that has already printed all it has to say.
type exitCode int

const (
	exitNotApproved exitCode = 1
	exitUsage       exitCode = 2
	exitUnavailable exitCode = 3
	exitStorage     exitCode = 4
)

func (c exitCode) Error() string { return fmt.Sprintf("exit %d", int(c)) }

// report prints a command's error and returns its exit code.
func report(err error) int {
	if err == nil {
		return 0
	}
	if code, ok := errors.AsType[exitCode](err); ok {
		return int(code)
	}
	warn("%v", err)
	if errors.Is(err, errLongDetails) {
		return int(exitUsage)
	}
	switch fault.From(err, fault.BrokerUnavailable).Code {
	case fault.StorageFailure:
		return int(exitStorage)
	case fault.BrokerUnavailable, fault.NotPaired, fault.NotDelivered, fault.LimitExceeded:
		return int(exitUnavailable)
	default:
		return int(exitUsage)
	}
}
