package doctor

import (
	"context"
	"errors"
	"net"
	"slices"
	"time"

	"proceed-mcp/cmd/internal/brokerlink"
	"proceed-mcp/state/approval"
	"proceed-mcp/state/fault"
	"proceed-mcp/state/home"
	"proceed-mcp/wire/link"
)

// A broker that has just started gets this long to learn how its chats are.
const (
	connectTimeout = 3 * time.Second
	connectRecheck = 50 * time.Millisecond
)

func (e *examination) askBroker(ctx context.Context) {
	if !e.locked {
		return
	}
	client, err := brokerlink.AsControl(e.home)
	if err != nil {
		e.healthErr = err
		return
	}
	defer client.Close()
	for deadline := time.Now().Add(connectTimeout); ; time.Sleep(connectRecheck) {
		e.health, e.healthErr = client.Health(ctx)
		if e.healthErr != nil || !slices.ContainsFunc(e.health.Channels, connecting) || time.Now().After(deadline) {
			return
		}
	}
}

func connecting(chat link.ChannelHealth) bool { return chat.State == link.ChannelConnecting }

func (e *examination) checkPort(ctx context.Context) Check {
	if e.home == nil {
		return skipped(folderOpens)
	}
	address := link.Address(e.home.Port)
	if e.health != nil {
		return passed("the broker listens on %s", address)
	}
	listener, err := (&net.ListenConfig{}).Listen(ctx, "tcp", address)
	switch {
	case err == nil:
		_ = listener.Close()
		return passed("%s is free", address)
	case e.locked:
		return skipped("the broker answers")
	default:
		return blocked(fault.BrokerUnavailable, "%s is busy or not allowed, and this folder's broker is not running; "+
			"stop the program that holds it, or change broker.port in config.json", address)
	}
}

func (e *examination) checkBroker() Check {
	switch {
	case e.home == nil:
		return skipped(folderOpens)
	case e.health != nil:
		return passed("running (version %s, pending: %d)", e.health.Version, e.health.Pending)
	case !e.locked:
		return blocked(fault.BrokerUnavailable, "not running; %s", e.startAdvice())
	case errors.Is(e.healthErr, link.ErrVersion):
		return skipped("the versions match")
	case fault.Is(e.healthErr, fault.StorageFailure):
		return skipped("the control credential can be read")
	default:
		return blocked(fault.From(e.healthErr, fault.BrokerUnavailable).Code,
			"%s holds the lock but does not answer as this folder's broker on %s; if it is starting or pruning, wait, "+
				"and otherwise run proceed-mcp service restart, or restart proceed-mcp serve",
			home.NamePID(e.pid), link.Address(e.home.Port))
	}
}

// checkRemoteBroker asks for a request that cannot exist, since an owner may not ask for the broker's health.
func (e *examination) checkRemoteBroker(ctx context.Context) Check {
	client, err := brokerlink.AsOwner(e.home, "")
	if err != nil {
		return skipped("the owner's credential can be read")
	}
	defer client.Close()
	address := link.Address(e.home.Port)
	switch _, err := client.Look(ctx, approval.NewTicket()); {
	case fault.Is(err, fault.NotFound):
		return passed("answers on %s, and accepts owner %s", address, client.Owner())
	case fault.Is(err, fault.AuthRequired):
		return blocked(fault.AuthRequired,
			"the broker on %s does not accept owner %s; export that owner again", address,
			client.Owner())
	case errors.Is(err, link.ErrVersion):
		return blocked(fault.BrokerUnavailable, "the broker on %s is another version; "+
			"install the same one on both sides, and run proceed-mcp service restart there", address)
	default:
		return blocked(fault.BrokerUnavailable, "no broker answers on %s; check that proceed-mcp serve runs, "+
			"and that its port is forwarded here", address)
	}
}
