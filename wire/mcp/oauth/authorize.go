package oauth

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/oauthex"
	"golang.org/x/oauth2"
)

// authorize runs the authorization code flow, and fills in the login.
// The SDK's own handler will not do, since it finds the metadata anew and accepts no flaw in it.
func (s *SignIn) authorize(ctx context.Context, login *record, found *authority, web *http.Client) error {
	if methods := found.CodeChallengeMethodsSupported; len(methods) > 0 && !slices.Contains(methods, "S256") {
		return errors.New("its authorization server does not support PKCE with S256")
	}
	callback, err := listen(login.Client.Port)
	if err != nil {
		return err
	}
	defer callback.Close()
	if login.Client.ID == "" {
		if err := register(ctx, login, found, callback.address, web); err != nil {
			return err
		}
	}
	config := &oauth2.Config{
		ClientID: login.Client.ID, ClientSecret: login.Client.Secret, RedirectURL: callback.address,
		Scopes: login.Scopes,
		Endpoint: oauth2.Endpoint{
			AuthURL: found.AuthorizationEndpoint, TokenURL: login.TokenURL, AuthStyle: login.authStyle(),
		},
	}
	// Some servers give a refresh token only for this scope, and Google only for access_type=offline and a new consent.
	if slices.Contains(found.ScopesSupported, "offline_access") {
		config.Scopes = union(config.Scopes, []string{"offline_access"})
	}
	verifier, resource := oauth2.GenerateVerifier(), oauth2.SetAuthURLParam("resource", login.Resource)
	options := []oauth2.AuthCodeOption{oauth2.S256ChallengeOption(verifier), resource, oauth2.AccessTypeOffline}
	if strings.HasPrefix(found.AuthorizationEndpoint, "https://accounts.google.com/") {
		options = append(options, oauth2.ApprovalForce)
	}
	answer, err := callback.await(ctx, config.AuthCodeURL(rand.Text(), options...), s.Person)
	if err != nil {
		return err
	}
	if err := found.checkSender(answer.Get("iss")); err != nil {
		return err
	}
	code := answer.Get("code")
	ctx = context.WithValue(ctx, oauth2.HTTPClient, webClient())
	token, err := config.Exchange(ctx, code, oauth2.VerifierOption(verifier), resource)
	if err != nil {
		return errors.New(describe(err, code, verifier, login.Client.Secret))
	}
	login.take(token)
	return nil
}

// checkSender keeps a code from another authorization server from being sent to this one, as RFC 9207 has it.
func (a *authority) checkSender(issuer string) error {
	switch {
	case issuer == "" && a.AuthorizationResponseIssParameterSupported:
		return errors.New("the answer to the sign-in does not name its issuer, " +
			"although the metadata says that it would")
	case issuer != "" && issuer != a.Issuer && (issuer != a.name || sameIssuer(a.name, a.Issuer)):
		return fmt.Errorf("the answer to the sign-in is from %q, and not from %q", issuer, a.Issuer)
	}
	return nil
}

// register makes this program a client of the authorization server.
func register(ctx context.Context, login *record, found *authority, redirect string, web *http.Client) error {
	method := "client_secret_basic"
	switch offered := found.TokenEndpointAuthMethodsSupported; {
	case len(offered) == 0 || slices.Contains(offered, "none"):
		method = "none"
	case slices.Contains(offered, "client_secret_post"):
		method = "client_secret_post"
	}
	client, err := oauthex.RegisterClient(ctx, found.RegistrationEndpoint, &oauthex.ClientRegistrationMetadata{
		ClientName: "proceed-mcp", ApplicationType: "native", TokenEndpointAuthMethod: method,
		GrantTypes: []string{"authorization_code", "refresh_token"}, ResponseTypes: []string{"code"},
		RedirectURIs: []string{redirect},
	}, web)
	if err != nil && found.guessed { // most such servers have no OAuth at all
		return fmt.Errorf("it names no sign-in page; if it takes an API key, send that in a header instead: %w", err)
	}
	if err != nil {
		return fmt.Errorf("it did not register this program: %w", err)
	}
	login.Registered, login.Client.ID, login.Client.Secret = true, client.ClientID, client.ClientSecret
	login.AuthStyle = authStyle(client.TokenEndpointAuthMethod)
	return nil
}
