package oauth

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/auth"
	"github.com/modelcontextprotocol/go-sdk/oauthex"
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
	// Scopes are asked for beside those that the server names and those of an earlier login.
	Scopes []string
	Person Person
}

// Run saves a new login. If it fails, an earlier login stays as it was.
func (s *SignIn) Run(ctx context.Context) error {
	address := s.Target.URL
	if address.Scheme != "https" && !servers.StaysHere(address) && !s.Local {
		return fault.New(fault.InvalidArgument, `the tokens for server %q would cross the network unencrypted; use https, or set "local":true in a servers file on a network that you trust`, s.Target.Label)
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
	} else if err != nil {
		return fmt.Errorf("cannot sign in to server %q: %s", s.Target.Label, describe(err, slices.Concat(s.Target.Secrets, []string{s.Client.Secret, earlier.Client.Secret})...))
	}
	return saved.locked(func() error { return saved.save(*login) })
}

func (s *SignIn) obtain(ctx context.Context, earlier record) (*record, error) {
	web := discoveryClient(ctx, s.Target.URL, s.Local)
	found, err := discover(ctx, s.Target, web)
	if err != nil {
		return nil, err
	}
	login := &record{ID: approval.RandomHex(8), Issuer: found.Issuer, TokenURL: found.TokenEndpoint, Resource: found.resource, Client: s.Client}
	// A client's secret and its scopes mean something only to the authorization server that gave them.
	if earlier.Issuer != found.Issuer {
		earlier = record{}
	}
	if s.Client.ID == "" && earlier.Client.ID != "" && !earlier.Registered {
		login.Client = earlier.Client
		login.Client.Port = cmp.Or(s.Client.Port, earlier.Client.Port)
	}
	login.Scopes = slices.Compact(slices.Sorted(slices.Values(slices.Concat(found.scopes, s.Scopes, earlier.Scopes))))
	switch {
	case login.Client.Machine:
		login.AuthStyle = oauth2.AuthStyleInHeader
		if slices.Contains(found.TokenEndpointAuthMethodsSupported, "client_secret_post") {
			login.AuthStyle = oauth2.AuthStyleInParams
		}
		return login, login.fetchToken()
	case login.Client.ID == "" && found.AuthorizationEndpoint != "" && found.RegistrationEndpoint == "":
		return nil, fault.New(fault.InvalidArgument, "server %q takes only clients that were registered with it; register one whose redirect address is http://localhost:PORT/callback, and give --client-id and --port", s.Target.Label)
	}
	return login, s.authorize(ctx, login, found, web)
}

// authorize has the SDK run the authorization code flow, and fills in the login.
func (s *SignIn) authorize(ctx context.Context, login *record, found *authority, web *http.Client) error {
	callback, err := listen(login.Client.Port)
	if err != nil {
		return err
	}
	defer callback.Close()
	var reachedPage bool
	config := &auth.AuthorizationCodeHandlerConfig{
		RedirectURL: callback.address, Client: web, RequestRefreshToken: true, AcceptUnadvertisedIss: true,
		ScopeFilter: func([]string) []string { return login.Scopes },
		AuthorizationCodeFetcher: func(ctx context.Context, args *auth.AuthorizationArgs) (*auth.AuthorizationResult, error) {
			reachedPage = true
			return callback.await(ctx, args.URL, s.Person)
		},
		NewTokenSource: func(_ context.Context, used *oauth2.Config, token *oauth2.Token) (oauth2.TokenSource, error) {
			login.Client.ID, login.Client.Secret = used.ClientID, used.ClientSecret
			login.TokenURL, login.AuthStyle = used.Endpoint.TokenURL, used.Endpoint.AuthStyle
			login.take(token)
			return oauth2.StaticTokenSource(token), nil
		},
	}
	login.Registered = login.Client.ID == ""
	setRegistration(config, login.Client, found)
	handler, err := auth.NewAuthorizationCodeHandler(config)
	if err != nil {
		return err
	}
	// The handler starts from a refusal. This one leads it to the metadata that discover accepted.
	resource, err := url.Parse(found.resource)
	if err != nil {
		return err
	}
	refused := respond(http.StatusUnauthorized, nil) //nolint:bodyclose // the handler closes it
	refused.Header.Set("WWW-Authenticate", fmt.Sprintf("Bearer resource_metadata=%q", found.metadataURL))
	err = handler.Authorize(ctx, &http.Request{URL: resource}, refused)
	// Without metadata the SDK guesses where to register, and most such servers have no OAuth at all.
	if err != nil && !reachedPage && found.AuthorizationEndpoint == "" {
		return fmt.Errorf("it names no sign-in page; if it takes an API key, send that in a header instead: %w", err)
	}
	return err
}

// setRegistration picks how the client is registered: now, by its metadata's address, or beforehand.
func setRegistration(config *auth.AuthorizationCodeHandlerConfig, client Client, found *authority) {
	switch {
	case client.ID == "":
		method := "none"
		if offered := found.TokenEndpointAuthMethodsSupported; len(offered) > 0 && !slices.Contains(offered, method) {
			if method = "client_secret_post"; !slices.Contains(offered, method) {
				method = "client_secret_basic"
			}
		}
		config.DynamicClientRegistrationConfig = &auth.DynamicClientRegistrationConfig{Metadata: &oauthex.ClientRegistrationMetadata{
			ClientName: "proceed-mcp", RedirectURIs: []string{config.RedirectURL}, TokenEndpointAuthMethod: method,
			GrantTypes: []string{"authorization_code", "refresh_token"}, ResponseTypes: []string{"code"},
		}}
	case client.Secret == "" && strings.HasPrefix(client.ID, "https://") && found.ClientIDMetadataDocumentSupported:
		config.ClientIDMetadataDocumentConfig = &auth.ClientIDMetadataDocumentConfig{URL: client.ID}
	default:
		config.PreregisteredClient = &oauthex.ClientCredentials{ClientID: client.ID, Issuer: found.Issuer}
		if client.Secret != "" {
			config.PreregisteredClient.ClientSecretAuth = &oauthex.ClientSecretAuth{ClientSecret: client.Secret}
		}
	}
}
