// Package hosted serves agents that run at a model provider: it describes their tools, answers their
// approval requests, and runs the servers that they cannot reach.
package hosted

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"

	"proceed-mcp/wire/loopback"
	"proceed-mcp/wire/mcp/servers"
)

// Locals is the servers that a hosted agent cannot reach. Each starts when first needed, and again if it ends.
type Locals struct{ all []*local }

type local struct {
	target *servers.Target
	client Client

	mu         sync.Mutex
	connection *connection
}

// NewLocals checks the local servers of a file, which may be nil.
func NewLocals(file *servers.File, client Client) (*Locals, error) {
	locals := &Locals{}
	if file == nil {
		return locals, nil
	}
	for i := range file.Servers {
		server := &file.Servers[i]
		if isLocal, err := isLocal(server); err != nil {
			return nil, servers.Mistake(server.Label, err)
		} else if !isLocal {
			continue
		}
		if err := locals.checkLabel(server.Label); err != nil {
			return nil, servers.Mistake(server.Label, err)
		}
		target, err := file.Resolve(server)
		if err != nil {
			return nil, err
		}
		locals.all = append(locals.all, &local{target: target, client: client})
	}
	return locals, nil
}

// Targets returns the local servers. They may be changed until the first one starts.
func (ls *Locals) Targets() (targets []*servers.Target) {
	for _, server := range ls.all {
		targets = append(targets, server.target)
	}
	return targets
}

func isLocal(server *servers.Server) (bool, error) {
	if server.URL == "" || server.Local {
		return true, nil
	}
	address, err := server.Address()
	return err == nil && loopback.MayBeHost(address.Hostname()), err
}

func (ls *Locals) checkLabel(label string) error {
	if len(label) > maxLocalLabel || nameSafe(label) != label {
		return fmt.Errorf("its server_label starts the names of functions, "+
			"so it must be at most %d of the characters A-Z, a-z, 0-9, _ and -", maxLocalLabel)
	}
	for _, other := range ls.all {
		mine, theirs := label+separator, other.target.Label+separator
		if strings.HasPrefix(mine, theirs) || strings.HasPrefix(theirs, mine) {
			return fmt.Errorf("its functions could not be told from those of %q; change one server_label",
				other.target.Label)
		}
	}
	return nil
}

// byLabel returns the server with this label, or nil.
func (ls *Locals) byLabel(label string) *local {
	if i := slices.IndexFunc(ls.all, func(server *local) bool { return server.target.Label == label }); i >= 0 {
		return ls.all[i]
	}
	return nil
}

// byFunction returns the server whose label starts this function's name, or nil.
func (ls *Locals) byFunction(function string) *local {
	for _, server := range ls.all {
		if strings.HasPrefix(function, server.target.Label+separator) {
			return server
		}
	}
	return nil
}

// Close ends every server.
func (ls *Locals) Close() {
	var closing sync.WaitGroup
	for _, server := range ls.all {
		closing.Go(func() {
			server.mu.Lock()
			defer server.mu.Unlock()
			if server.connection != nil {
				server.connection.Close()
			}
		})
	}
	closing.Wait()
}

// tools returns the server, started if need be, and its tools.
func (l *local) tools(ctx context.Context) (*connection, *servers.Catalog, error) {
	server, err := l.start(ctx)
	if err != nil {
		return nil, nil, err
	}
	catalog, err := server.Tools(ctx, server.meta)
	return server, catalog, err
}

func (l *local) start(ctx context.Context) (*connection, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if ctx.Err() != nil {
		return nil, ctx.Err()
	}
	if l.connection != nil {
		select {
		case <-l.connection.Ended():
			l.connection.Close()
		default:
			return l.connection, nil
		}
	}
	server, err := l.client.connect(ctx, l.target)
	if err == nil {
		l.connection = server
	}
	return server, err
}
