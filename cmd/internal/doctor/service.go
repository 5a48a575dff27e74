package doctor

import (
	"cmp"
	"context"
	"errors"

	"proceed-mcp/cmd/internal/service"
	"proceed-mcp/state/fault"
	"proceed-mcp/wire/link"
)

// checkService passes without one, since running serve by hand is a choice.
func (e *examination) checkService(ctx context.Context) Check {
	if e.service == nil {
		return passed("none is installed, since this account has no home folder")
	}
	status, err := e.service.Status(ctx)
	if errors.Is(err, service.ErrNotInstalled) {
		return passed("none is installed, so the broker runs only while serve does; proceed-mcp setup installs one")
	}
	e.serviceRuns = status.Running
	if err := cmp.Or(err, status.Fault()); err != nil {
		return blocked(fault.BrokerUnavailable, "%v", err)
	}
	return passed("the %s runs. %s", status.Name, e.service.Lifetime(ctx))
}

func (e *examination) checkVersion(mine string) Check {
	if e.health == nil && !errors.Is(e.healthErr, link.ErrVersion) {
		return skipped("the broker answers")
	}
	if err := service.CheckVersion(e.dir, mine, e.health, e.healthErr); err != nil {
		return blocked(fault.BrokerUnavailable, "%v", err)
	}
	return passed("the broker and this program are both %s", mine)
}

// startAdvice says how to start the broker of this folder.
func (e *examination) startAdvice() string {
	switch {
	case e.serviceRuns:
		return "its service is starting, or waits for you to unlock the keychain; see proceed-mcp service logs"
	case e.service != nil && e.service.Installed():
		return "start it with proceed-mcp service restart"
	default:
		return "start it with proceed-mcp serve, or run proceed-mcp setup to keep it running"
	}
}
