package rigtest

import (
	"testing"

	"proceed-mcp/cmd/internal/rig"
)

// Listening is Paired, for a broker with a second listener. The caller has a token of the owner "default".
func Listening(tb testing.TB) (*Rig, *rig.API) {
	tb.Helper()
	r := New(tb)
	address := r.ReserveAddress()
	r.Init()
	r.Serve("--listen", address)
	r.Pair()
	return r, r.NewAPI("http://"+address, "default")
}

// ReserveAddress is a loopback address for --listen.
func (r *Rig) ReserveAddress() string {
	r.tb.Helper()
	return must(r.Rig.ReserveAddress())(r.tb)
}

// NewAPI makes a token for an owner.
func (r *Rig) NewAPI(url, owner string) *rig.API {
	r.tb.Helper()
	return must(r.Rig.NewAPI(r.tb.Context(), url, owner))(r.tb)
}

// ConnectTo opens an MCP session at a path.
func (r *Rig) ConnectTo(api *rig.API, path string, options rig.ClientOptions) *Client {
	r.tb.Helper()
	client := must(api.Connect(r.tb.Context(), path, options))(r.tb)
	r.tb.Cleanup(func() { _ = client.Close() })
	return &Client{Client: client, tb: r.tb}
}
