package oauth

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"golang.org/x/oauth2"

	"proceed-mcp/state/approval"
	"proceed-mcp/state/fault"
	"proceed-mcp/wire/mcp/servers"
)

// SignIn is one run of the login command.
type SignIn struct {
	StateDir string
	Target   *servers.Target
	// Local means that the person trusts the server's network.
	Local bool
	// Client has no ID unless the person registered one. Then an earlier login's is used, or a new one is registered.
	Client Client
	// Scopes, when given, are the only ones asked for.
	Scopes []string
	// AcceptMetadata goes on although the authorization server's metadata falls short of the standard.
	AcceptMetadata bool
	Person         Person
}

// Run saves a new login. If it fails, an earlier login stays as it was.
func (s *SignIn) Run(ctx context.Context) error {
	address := s.Target.URL
	if address.Scheme != "https" && !servers.StaysHere(address) && !s.Local {
		return fault.New(fault.InvalidArgument,
			`the tokens for server %q would cross the network unencrypted; `+
				`use https, or set "local":true in a servers file on a network that you trust`, s.Target.Label)
	}
	saved := storeFor(s.StateDir, address)
	var earlier record
	// Taking the lock shows a folder that cannot be written before the person has signed in for nothing.
	err := saved.locked(func() (err error) {
		earlier, err = saved.load()
		return err
	})
	if err != nil {
		return err
	}
	login, err := s.obtain(ctx, earlier)
	if _, worded := errors.AsType[*fault.Error](err); worded {
		return err
	}
	if err != nil {
		secrets := append([]string{s.Client.Secret, earlier.Client.Secret}, s.Target.Secrets...)
		return fmt.Errorf("cannot sign in to server %q: %s", s.Target.Label, describe(err, secrets...))
	}
	return saved.locked(func() error { return saved.save(*login) })
}

func (s *SignIn) obtain(ctx context.Context, earlier record) (*record, error) {
	web := discoveryClient(ctx, s.Target.URL, s.Local)
	found, err := discover(ctx, s.Target, web)
	if err != nil {
		return nil, err
	}
	// A client's secret and its scopes mean something only to the authorization server that gave them.
	if !sameIssuer(earlier.Issuer, found.name) {
		earlier = record{}
	}
	login := &record{
		ID: approval.RandomHex(8), Issuer: found.name, TokenURL: found.TokenEndpoint, Resource: found.resource,
		Client: s.Client, Scopes: s.scopes(found, earlier),
		AcceptsMetadata: s.AcceptMetadata || earlier.AcceptsMetadata,
	}
	if s.Client.ID == "" && earlier.Client.ID != "" && !earlier.Registered {
		login.Client = earlier.Client
		login.Client.Port = cmp.Or(s.Client.Port, earlier.Client.Port)
	}
	if flaw := found.flaw(login.Client.Machine); flaw != "" && !login.AcceptsMetadata {
		return nil, fmt.Errorf("its authorization server %s; if you trust it, run this again with --accept-metadata",
			flaw)
	}
	login.AuthStyle = authStyle(found.TokenEndpointAuthMethodsSupported...)
	switch {
	case login.Client.Machine:
		return login, login.fetchToken()
	case login.Client.ID == "" && found.RegistrationEndpoint == "":
		return nil, fault.New(fault.InvalidArgument, "server %q takes only clients that were registered with it; "+
			"register one whose redirect address is http://localhost:PORT/callback, and give --client-id and --port",
			s.Target.Label)
	}
	return login, s.authorize(ctx, login, found, web)
}

// scopes are those that the person names. Otherwise a login keeps its scopes, and gains those that the server demands.
func (s *SignIn) scopes(found *authority, earlier record) []string {
	if len(s.Scopes) > 0 {
		return union(s.Scopes)
	}
	if needed := union(earlier.Scopes, found.demanded); len(needed) > 0 {
		return needed
	}
	return union(found.supported)
}

func union(lists ...[]string) []string {
	return slices.Compact(slices.Sorted(slices.Values(slices.Concat(lists...))))
}

// authStyle picks how a client's secret is sent, given the methods that the server takes.
func authStyle(methods ...string) oauth2.AuthStyle {
	switch {
	case slices.Contains(methods, "client_secret_post"):
		return oauth2.AuthStyleInParams
	case slices.Contains(methods, "client_secret_basic"):
		return oauth2.AuthStyleInHeader
	}
	return oauth2.AuthStyleAutoDetect
}
