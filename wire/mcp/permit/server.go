package permit

import (
	"context"
	"fmt"
	"io"
	"time"

	"proceed-mcp/state/policy"
	"proceed-mcp/wire/mcp/servers"
	"proceed-mcp/wire/mcp/upstream"
)

// Server is a running server and its policy.
type Server struct {
	*upstream.Upstream
	Label    string
	Policy   servers.Policy
	login    servers.Login
	identity string
}

// Open starts or dials a server.
func Open(target *servers.Target, warn upstream.Warn, stderr io.Writer) (*Server, error) {
	connection, err := upstream.Open(target, warn, stderr)
	if err != nil {
		return nil, err
	}
	return &Server{
		Upstream: connection, Label: target.Label, Policy: target.Policy, login: target.Login,
		identity: target.Identity(),
	}, nil
}

// Screen reports whether a call must go to the broker, by the server's policy or by the person's rules.
// An error means that it must not run at all.
func (s *Server) Screen(ctx context.Context, caller *Caller, call *Call) (asks bool, err error) {
	if call.Catalog == nil && s.Policy.NeedsCatalog() {
		if call.Catalog, err = s.Tools(ctx, call.Meta); err != nil {
			return true, err
		}
	}
	if s.Policy.Check(call.Catalog) != nil {
		s.ForgetTools() // the server may gain the missing tool without saying so
	}
	if asks, err = s.judge(call, call.Catalog); err != nil || !asks && !caller.stops(call) {
		return asks, err
	}
	if s.login != nil {
		err = s.login.Check(ctx, call.Tool) // nobody is asked about a call that cannot run
	}
	return true, err
}

// PassesAtOnce is a Screen that never waits. It is true only if the call surely runs unasked.
func (s *Server) PassesAtOnce(caller *Caller, call *Call) bool {
	// Assessing a call looks on the disk for each value in its arguments, which is too slow for large ones.
	const mostBytesToAssess = 4 << 10
	catalog := s.FreshTools()
	if catalog == nil && s.Policy.NeedsCatalog() {
		return false
	}
	if asks, err := s.judge(call, catalog); err != nil || asks {
		return false
	}
	if len(call.Arguments) > mostBytesToAssess {
		return !mayStop(caller.rules())
	}
	return !caller.stops(call)
}

func (s *Server) judge(call *Call, catalog *servers.Catalog) (asks bool, err error) {
	if err := s.Policy.Check(catalog); err != nil {
		return true, err
	}
	if tool, _ := catalog.Find(call.Tool); !s.Policy.Allows(tool) {
		return true, fmt.Errorf("the tool %.128q is not among the allowed tools of server %q", call.Tool, s.Label)
	}
	return s.Policy.Asks(call.Tool, catalog), nil
}

// Definition is a digest of this server and of how it defines the tool, or empty if that cannot be learned in time.
func (s *Server) Definition(ctx context.Context, call *Call, timeout time.Duration) string {
	catalog := call.Catalog
	if catalog == nil {
		ctx, cancel := context.WithTimeout(ctx, timeout)
		defer cancel()
		// A server that runs one call at a time lists nothing while it is busy.
		catalog, _ = s.Tools(ctx, call.Meta)
		if catalog == nil && ctx.Err() != nil {
			catalog = s.LastTools()
		}
	}
	tool, listed := catalog.Find(call.Tool)
	if !listed {
		return ""
	}
	return policy.Digest(s.identity, policy.Canonical(tool.Definition))
}
