package oauth

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"slices"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/oauthex"

	"proceed-mcp/wire/mcp/jsonrpc"
	"proceed-mcp/wire/mcp/servers"
)

// authority is who issues a server's tokens, and for what.
type authority struct {
	oauthex.AuthServerMeta
	// resource is the server's own name for itself.
	resource string
	// demanded are the scopes that the server's refusal names, and supported those of its metadata.
	demanded, supported []string
	// name is the issuer as the server's metadata gives it. Issuer is what that one calls itself.
	name string
	// guessed means that it publishes no metadata, so its addresses are the usual ones.
	guessed bool
}

// discoveryClient keeps the SDK's refusal to follow a server's addresses into a private network,
// unless the server is itself in one.
func discoveryClient(ctx context.Context, address *url.URL, local bool) *http.Client {
	client := &http.Client{Timeout: requestTimeout}
	ips, _ := net.DefaultResolver.LookupNetIP(ctx, "ip", address.Hostname()) // behind a proxy, names may not resolve
	public := func(ip netip.Addr) bool { return !ip.IsPrivate() && !ip.IsLoopback() }
	if local || len(ips) > 0 && !slices.ContainsFunc(ips, public) {
		client.Transport = http.DefaultTransport
	}
	return client
}

func discover(ctx context.Context, target *servers.Target, client *http.Client) (*authority, error) {
	request, err := newProbe(ctx, target, jsonrpc.ListTools)
	if err != nil {
		return nil, err
	}
	response, err := webClient().Do(request)
	if err != nil {
		return nil, err
	}
	response.Body.Close()
	challenge, _ := challengeOf(response)

	// A server of protocol version 2025-03-26 has no metadata, and issues its own tokens.
	origin := target.URL.Scheme + "://" + target.URL.Host
	found := &authority{
		name: origin, resource: origin + target.URL.EscapedPath(), demanded: strings.Fields(challenge["scope"]),
	}
	metadata, err := findMetadata(ctx, target.URL, challenge["resource_metadata"], client)
	switch {
	case err != nil:
		return nil, err
	case metadata == nil:
	case len(metadata.AuthorizationServers) == 0:
		return nil, errors.New("its metadata names no authorization server")
	default:
		found.name, found.resource = metadata.AuthorizationServers[0], metadata.Resource
		found.supported = metadata.ScopesSupported
	}
	switch server, err := findIssuer(ctx, found.name, client); {
	case err != nil:
		return nil, err
	case server != nil:
		found.AuthServerMeta = *server
	case metadata == nil && response.StatusCode != http.StatusUnauthorized:
		return nil, fmt.Errorf("it answered HTTP %d and offers no login; it may need none, or its address may be wrong",
			response.StatusCode)
	default:
		base := strings.TrimSuffix(found.name, "/")
		found.guessed, found.Issuer = true, found.name
		found.AuthorizationEndpoint, found.TokenEndpoint = base+"/authorize", base+"/token"
		found.RegistrationEndpoint = base + "/register"
	}
	return found, nil
}

// findIssuer returns an authorization server's metadata, or nil if it publishes none. Metadata that
// names another issuer is returned only if there is no other.
func findIssuer(ctx context.Context, issuer string, client *http.Client) (*oauthex.AuthServerMeta, error) {
	address, err := url.Parse(issuer)
	if err != nil {
		return nil, err
	}
	const oauth, openID = "/.well-known/oauth-authorization-server", "/.well-known/openid-configuration"
	origin, path := address.Scheme+"://"+address.Host, strings.TrimSuffix(address.EscapedPath(), "/")
	var misnamed *oauthex.AuthServerMeta
	var firstErr error
	places := []string{origin + oauth + path, origin + openID + path, origin + path + openID}
	for _, place := range slices.Compact(places) {
		metadata, err := oauthex.GetAuthServerMeta(ctx, place, issuer, client)
		if metadata != nil {
			return metadata, nil
		}
		if other := issuerNamedIn(err); other != "" && misnamed == nil {
			misnamed, err = oauthex.GetAuthServerMeta(ctx, place, other, client)
		}
		firstErr = cmp.Or(firstErr, err)
	}
	if misnamed != nil {
		return misnamed, nil
	}
	return nil, firstErr
}

// issuerNamedIn returns the issuer that the SDK has refused, which it tells only in words.
func issuerNamedIn(err error) (issuer string) {
	if err != nil {
		_, _ = fmt.Sscanf(err.Error(), "metadata issuer %q", &issuer) // any other error names none
	}
	return issuer
}

// flaw says how the metadata falls short of the standard, or is empty.
func (a *authority) flaw(machine bool) string {
	switch {
	case !sameIssuer(a.Issuer, a.name):
		return fmt.Sprintf("calls itself %.100q and not %.100q, so it could be posing as another", a.Issuer, a.name)
	case !machine && !a.guessed && len(a.CodeChallengeMethodsSupported) == 0:
		return "does not say that it supports PKCE, which protects a sign-in from theft"
	}
	return ""
}

func sameIssuer(a, b string) bool { return strings.TrimSuffix(a, "/") == strings.TrimSuffix(b, "/") }

// findMetadata returns nil if the server publishes none. The SDK accepts only metadata that spells the address as we
// do, but servers leave out the query or differ by a final slash, so each spelling is tried.
func findMetadata(
	ctx context.Context, address *url.URL, named string, client *http.Client,
) (*oauthex.ProtectedResourceMetadata, error) {
	const wellKnown = "/.well-known/oauth-protected-resource"
	origin, path := address.Scheme+"://"+address.Host, strings.TrimSuffix(address.EscapedPath(), "/")
	places := []string{named}
	if named == "" {
		places = slices.Compact([]string{origin + wellKnown + path, origin + wellKnown})
	}
	var firstErr error
	spellings := slices.Compact([]string{address.String(), origin + path, origin + path + "/", origin, origin + "/"})
	for _, place := range places {
		for _, resource := range spellings {
			metadata, err := oauthex.GetProtectedResourceMetadata(ctx, place, resource, client)
			if err == nil {
				return metadata, nil
			}
			if firstErr == nil && named != "" {
				firstErr = fmt.Errorf("its metadata cannot be used: %w", err)
			}
		}
	}
	return nil, firstErr
}
