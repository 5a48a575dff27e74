package upstream

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"strconv"
	"sync"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"proceed-mcp/wire/mcp/jsonrpc"
	"proceed-mcp/wire/mcp/servers"
)

const (
	// ExchangeTimeout bounds an exchange that runs no tool. It allows for a server that is installed as it starts.
	ExchangeTimeout = 2 * time.Minute
	maxPages        = 1000
	// defaultTTL is how long a list without a ttlMs stays fresh. It lets a burst of calls share one list.
	defaultTTL = time.Second
	maxTTL     = 24 * time.Hour
)

// ErrSilent is the cause when ExchangeTimeout runs out.
var ErrSilent = errors.New("it did not answer within 2 minutes")

// catalog caches the server's tools.
type catalog struct {
	mu sync.Mutex
	// Both are nil once there is reason to think that the server has changed its tools.
	latest *listing
	last   *servers.Catalog
}

// listing is one fetch of the whole list. All calls that arrive during it share it.
type listing struct {
	done chan struct{}

	// The rest is set under catalog.mu, before done is closed.
	tools *servers.Catalog
	err   error
	// staleAt is on the wall clock, since the monotonic one stands still while a machine sleeps.
	staleAt time.Time
}

func (l *listing) running() bool { return l.tools == nil && l.err == nil }

func (l *listing) fresh() bool { return l.tools != nil && time.Now().Before(l.staleAt) }

// FreshTools returns the server's tools, or nil if they would have to be listed first.
func (u *Upstream) FreshTools() *servers.Catalog {
	u.catalog.mu.Lock()
	defer u.catalog.mu.Unlock()
	if latest := u.catalog.latest; latest != nil && latest.fresh() {
		return latest.tools
	}
	return nil
}

// LastTools is FreshTools, but may be stale.
func (u *Upstream) LastTools() *servers.Catalog {
	u.catalog.mu.Lock()
	defer u.catalog.mu.Unlock()
	return u.catalog.last
}

// ForgetTools makes the next Tools ask the server again.
func (u *Upstream) ForgetTools() {
	u.catalog.mu.Lock()
	defer u.catalog.mu.Unlock()
	u.catalog.latest, u.catalog.last = nil, nil
}

// Tools lists all of the server's tools. Meta is the _meta of the request on whose behalf it asks.
func (u *Upstream) Tools(ctx context.Context, meta jsontext.Value) (*servers.Catalog, error) {
	shared := u.joinListing(meta)
	select {
	case <-shared.done:
		if shared.err == nil {
			return shared.tools, nil
		}
		return nil, fmt.Errorf("cannot list the tools of server %q: %w", u.label, shared.err)
	case <-ctx.Done():
		return nil, fmt.Errorf("cannot list the tools of server %q: %w", u.label, context.Cause(ctx))
	}
}

// joinListing starts a listing if need be.
// That goes on when its first caller gives up, so a repeated call need not start over.
func (u *Upstream) joinListing(meta jsontext.Value) *listing {
	u.catalog.mu.Lock()
	defer u.catalog.mu.Unlock()
	if latest := u.catalog.latest; latest != nil && (latest.running() || latest.fresh()) {
		return latest
	}
	started, meta := &listing{done: make(chan struct{})}, versionOnly(meta)
	u.catalog.latest = started
	go func() {
		defer close(started.done)
		ctx, cancel := context.WithTimeoutCause(context.Background(), ExchangeTimeout, ErrSilent)
		defer cancel()
		tools, staleAt, err := u.list(ctx, meta)
		u.catalog.mu.Lock()
		defer u.catalog.mu.Unlock()
		started.tools, started.staleAt, started.err = tools, staleAt, err
		if u.catalog.latest == started {
			u.catalog.last = tools
		}
	}()
	return started
}

func (u *Upstream) list(ctx context.Context, meta jsontext.Value) (_ *servers.Catalog, staleAt time.Time, _ error) {
	var tools []servers.Tool
	var cursor, firstPage jsontext.Value
	size, cursors := 0, map[string]bool{}
	for len(cursors) < maxPages && size <= jsonrpc.MaxBytes {
		result, err := u.Call(ctx, jsonrpc.ListTools,
			jsonrpc.Object(jsonrpc.Field{Name: "cursor", Value: cursor}, jsonrpc.Field{Name: "_meta", Value: meta}))
		if err != nil {
			return nil, staleAt, err
		}
		page := jsonrpc.Member(result, "tools")
		if page.Kind() != '[' {
			return nil, staleAt, errors.New("its answer has no list of tools")
		}
		// An empty cursor is valid. But some servers mean it as the end, and answer it with the first page again.
		if string(cursor) == `""` && len(tools) > 0 && bytes.Equal(page, firstPage) {
			return servers.NewCatalog(tools), staleAt, nil
		}
		if pageStaleAt := time.Now().Round(0).Add(ttl(result)); cursor == nil || pageStaleAt.Before(staleAt) {
			staleAt = pageStaleAt
		}
		if cursor == nil {
			firstPage = page
		}
		// It was parsed before.
		_ = jsonrpc.Each(page, func(_ string, entry jsontext.Value) { tools = append(tools, servers.ParseTool(entry)) })
		cursor = jsonrpc.Member(result, "nextCursor")
		switch {
		case cursor == nil || cursor.Kind() == 'n', string(cursor) == `""` && cursors[`""`] && len(tools) == 0:
			return servers.NewCatalog(tools), staleAt, nil
		case cursors[string(cursor)]:
			return nil, staleAt, fmt.Errorf("its list never ends: it repeats the cursor %.40s", cursor)
		}
		size, cursors[string(cursor)] = size+len(result), true
	}
	return nil, staleAt, fmt.Errorf("its list has more than %d pages or 64 MiB", maxPages)
}

// ttl is how long a page stays fresh. A negative or unreadable ttlMs counts as zero.
func ttl(page jsontext.Value) time.Duration {
	given := jsonrpc.Member(page, "ttlMs")
	if given == nil {
		return defaultTTL
	}
	millis, _ := strconv.ParseFloat(string(given), 64)
	return time.Duration(max(0, min(millis, float64(maxTTL.Milliseconds())))) * time.Millisecond
}

// versionOnly keeps the parts of a _meta that replace the handshake.
// It leaves out the rest, such as the caller's progress token.
func versionOnly(meta jsontext.Value) jsontext.Value {
	if jsonrpc.Version(meta) == "" {
		return nil
	}
	return jsonrpc.Object(
		jsonrpc.Field{Name: jsonrpc.MetaVersion, Value: jsonrpc.Member(meta, jsonrpc.MetaVersion)},
		jsonrpc.Field{Name: jsonrpc.MetaCapabilities, Value: jsonrpc.Member(meta, jsonrpc.MetaCapabilities)},
	)
}
