// Package doctor examines an installation and names the fix for each fault.
// It changes nothing, and takes no chat's updates.
package doctor

import (
	"context"
	"fmt"
	"slices"

	"proceed-mcp/cmd/internal/brokerlink"
	"proceed-mcp/cmd/internal/service"
	"proceed-mcp/state/fault"
	"proceed-mcp/state/home"
	"proceed-mcp/state/ledger"
	"proceed-mcp/wire/link"
)

// State is how a check ended.
type State string

// Blocked means that something needed is unavailable, and Failed that the state folder is at fault.
const (
	OK      State = "ok"
	Blocked State = "blocked"
	Failed  State = "failed"
)

// The codes that only checks have. The others are those of tool errors.
const (
	CodeOK         fault.Code = "OK"
	CodeNotChecked fault.Code = "NOT_CHECKED"
)

// Check is one finding.
type Check struct {
	Name    string     `json:"name"`
	State   State      `json:"state"`
	Code    fault.Code `json:"code"`
	Message string     `json:"message"`
}

// examination holds what earlier checks have learnt. A field is nil if its check failed.
type examination struct {
	dir     string
	home    *home.Home
	journal *ledger.Report
	// pid is the holder of the lock, when locked.
	pid    int
	locked bool
	health *link.Health
	// healthErr is why there is no health.
	healthErr error
	// service is nil for an account with no home folder.
	service     *service.Service
	serviceRuns bool
	// tokensErr is why a stored token could not be read.
	tokensErr error
}

// Examine runs every check that applies to the folder. An exported one has no journal and no bot.
func Examine(ctx context.Context, dir, version string) []Check {
	e := &examination{dir: dir}
	if brokerlink.OnNetwork() && home.Vacant(dir) {
		return append([]Check{checkAddress(ctx).named("broker")}, e.checkClients()...)
	}
	e.service, _ = service.For(dir)
	config, permissions, credentials := e.checkFolder()
	checks := []Check{config.named("config"), permissions.named("permissions"), credentials.named("credentials")}
	if e.home != nil && e.home.Exported() {
		checks = append(checks, e.checkRemoteBroker(ctx).named("broker"))
	} else {
		checks = append(checks, e.checkOwnBroker(ctx, version)...)
	}
	if brokerlink.OnNetwork() {
		checks = append(checks, checkAddress(ctx).named("address"))
	}
	checks = append(checks, e.checkRules(ctx).named("rules"), e.checkSnapshots(ctx).named("snapshots"))
	return append(checks, e.checkClients()...)
}

func (e *examination) checkOwnBroker(ctx context.Context, version string) []Check {
	lock := e.checkLock()
	checks := []Check{e.checkJournal().named("journal"), lock.named("lock")}
	e.askBroker(ctx)
	checks = append(checks, e.checkPort(ctx).named("port"), e.checkService(ctx).named("service"),
		e.checkBroker().named("broker"), e.checkVersion(version).named("version"))
	return slices.Concat(checks, e.checkChats(ctx), e.checkOwners())
}

// checkAddress tries the address and the token, with which the commands ask in place of any folder.
func checkAddress(ctx context.Context) Check {
	client, err := brokerlink.WithToken("")
	if err == nil {
		defer client.Close()
		_, err = client.Rules(ctx, "")
	}
	if err != nil {
		cause := fault.From(err, fault.BrokerUnavailable)
		return blocked(cause.Code, "%s", cause.Message)
	}
	return passed("answers at %s, and accepts the token of owner %s", home.URLEnv, client.Owner())
}

func (c Check) named(name string) Check {
	c.Name = name
	return c
}

func passed(format string, args ...any) Check {
	return Check{State: OK, Code: CodeOK, Message: fmt.Sprintf(format, args...)}
}

func blocked(code fault.Code, format string, args ...any) Check {
	return Check{State: Blocked, Code: code, Message: fmt.Sprintf(format, args...)}
}

func skipped(until string) Check { return blocked(CodeNotChecked, "not checked until %s", until) }

// stateFault reports an error about the state folder.
func stateFault(err error) Check {
	known := fault.From(err, fault.StorageFailure)
	if known.Code == fault.BrokerUnavailable {
		return blocked(known.Code, "%s", known.Message)
	}
	return Check{State: Failed, Code: known.Code, Message: known.Message}
}
