package cli

import (
	"cmp"

	"proceed-mcp/state/fault"
	"proceed-mcp/state/home"
	"proceed-mcp/wire/listener"
)

// listenFlags open a port to a network.
type listenFlags struct {
	Listen      string `help:"Listen here for callers that have a token, as in 0.0.0.0:8443." placeholder:"ADDR"`
	TLSCert     string `name:"tls-cert" help:"The certificate for --listen, with its chain. A renewed one is picked up." type:"path" placeholder:"FILE"`
	TLSKey      string `name:"tls-key" help:"That certificate's key." type:"path" placeholder:"FILE"`
	BehindProxy bool   `help:"Take plain HTTP beyond this machine, because a proxy ends TLS."`
}

// open returns nil if there is nothing to listen on. The flags go before the saved settings.
func (f listenFlags) open(saved home.Network) (*listener.Listener, error) {
	options := listener.Options{
		Address: cmp.Or(f.Listen, saved.Listen), BehindProxy: f.BehindProxy || saved.BehindProxy,
		Cert: cmp.Or(f.TLSCert, saved.TLSCert), Key: cmp.Or(f.TLSKey, saved.TLSKey),
	}
	switch {
	case options.Address != "":
		return options.Open()
	case f != listenFlags{}:
		return nil, fault.New(fault.InvalidArgument,
			"--tls-cert, --tls-key and --behind-proxy need an address; give --listen too")
	}
	return nil, nil
}
