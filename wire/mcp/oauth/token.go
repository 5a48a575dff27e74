package oauth

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"golang.org/x/oauth2"
	"golang.org/x/oauth2/clientcredentials"

	"proceed-mcp/state/approval"
)

// renewalMargin is how long before its end a token is renewed, if it lives at least twice as long.
const renewalMargin = time.Minute

// take stores a new token. It keeps the old refresh token unless the server rotated it.
func (r *record) take(token *oauth2.Token) {
	r.AccessToken, r.RenewAt = token.AccessToken, 0
	if token.RefreshToken != "" {
		r.RefreshToken = token.RefreshToken
	}
	if !token.Expiry.IsZero() {
		r.RenewAt = approval.At(token.Expiry.Add(-min(renewalMargin, time.Until(token.Expiry)/2)))
	}
}

func (r *record) renewable() bool {
	return r.AccessToken != "" && (r.RefreshToken != "" || r.Client.Machine)
}

func (r *record) due() bool {
	return r.renewable() && r.RenewAt != 0 && approval.At(time.Now()) >= r.RenewAt
}

func (r *record) authStyle() oauth2.AuthStyle {
	if r.Client.Secret == "" {
		return oauth2.AuthStyleInParams
	}
	return r.AuthStyle
}

// fetchToken gets a new access token. It takes no context: giving up halfway would lose a rotated refresh token.
func (r *record) fetchToken() error {
	form := url.Values{"resource": {r.Resource}}
	if r.Client.Machine {
		r.addScopes(form)
	} else {
		form.Set("grant_type", "refresh_token")
		form.Set("refresh_token", r.RefreshToken)
	}
	err := r.post(form)
	if r.adjust(form, err) && r.post(form) == nil {
		return nil
	}
	return err
}

// adjust changes a form for a server that refuses its resource, or needs its scopes again, as Entra does.
// It reports whether another try may help.
func (r *record) adjust(form url.Values, err error) bool {
	refusal, ok := errors.AsType[*oauth2.RetrieveError](err)
	if !ok || refusal.Response.StatusCode != http.StatusBadRequest {
		return false
	}
	words := strings.ToLower(refusal.ErrorCode + " " + refusal.ErrorDescription)
	aboutScope := strings.Contains(words, "scope")
	aboutResource := strings.Contains(words, "resource") || strings.Contains(words, "target")
	if aboutResource || !aboutScope {
		form.Del("resource")
	}
	if aboutScope || !aboutResource {
		r.addScopes(form)
	}
	return aboutScope || aboutResource || !endsLogin(err)
}

func (r *record) addScopes(form url.Values) {
	if len(r.Scopes) > 0 {
		form.Set("scope", strings.Join(r.Scopes, " "))
	}
}

func (r *record) post(form url.Values) error {
	// oauth2.Config cannot name the resource in a refresh, as MCP requires. This one takes any grant.
	config := clientcredentials.Config{
		ClientID: r.Client.ID, ClientSecret: r.Client.Secret, TokenURL: r.TokenURL, AuthStyle: r.authStyle(),
		EndpointParams: form,
	}
	token, err := config.Token(context.WithValue(context.Background(), oauth2.HTTPClient, webClient()))
	if err == nil {
		r.take(token)
	}
	return err
}

// endsLogin reports whether the authorization server refused for good, and was not merely in trouble.
// The last code is GitHub's own for invalid_grant.
func endsLogin(err error) bool {
	refusal, ok := errors.AsType[*oauth2.RetrieveError](err)
	return ok && refusal.Response.StatusCode < http.StatusInternalServerError &&
		slices.Contains([]string{"invalid_grant", "invalid_client", "unauthorized_client", "bad_refresh_token"},
			refusal.ErrorCode)
}

// describe words an error in one line without secrets. A refusal may echo them as the form had them.
func describe(err error, secrets ...string) string {
	text := err.Error()
	if refusal, ok := errors.AsType[*oauth2.RetrieveError](err); ok {
		text = strings.TrimSpace(fmt.Sprintf("the authorization server answered HTTP %d %s",
			refusal.Response.StatusCode, refusal.ErrorCode))
		if refusal.ErrorDescription != "" {
			text += ": " + refusal.ErrorDescription
		}
	} else if failure, ok := errors.AsType[*url.Error](err); ok {
		text = "no answer came: " + failure.Err.Error()
	}
	for _, secret := range secrets {
		secrets = append(secrets, url.QueryEscape(secret))
	}
	return printable(text, secrets...)
}
