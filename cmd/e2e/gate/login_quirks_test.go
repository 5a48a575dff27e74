package gate_test

import (
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"proceed-mcp/cmd/e2e/e2etest"
	"proceed-mcp/cmd/internal/rig/rigtest"
)

const issuerMetadata = "/.well-known/oauth-authorization-server"

type front = func(http.ResponseWriter, *http.Request, http.Handler)

// rewriting changes a text in the authorization server's metadata.
func rewriting(old, replacement string) front {
	return func(w http.ResponseWriter, request *http.Request, routes http.Handler) {
		if request.URL.Path != issuerMetadata {
			routes.ServeHTTP(w, request)
			return
		}
		original := httptest.NewRecorder()
		routes.ServeHTTP(original, request)
		maps.Copy(w.Header(), original.Header())
		_, _ = io.WriteString(w, strings.Replace(original.Body.String(), old, replacement, 1))
	}
}

func TestFlawedMetadataNeedsTheFlagThatTheErrorNames(t *testing.T) {
	t.Parallel()
	for cause, quirk := range map[string]front{
		"PKCE":         rewriting(`"code_challenge_methods_supported":["S256"],`, ""),
		"calls itself": rewriting(`","authorization_endpoint"`, `/tenant","authorization_endpoint"`),
	} {
		t.Run(cause, func(t *testing.T) {
			t.Parallel()
			r := rigtest.New(t)
			remote := e2etest.StartGuardedNotes(t, e2etest.GuardSettings{Front: quirk}, mcp.StreamableHTTPOptions{})
			e2etest.WantOneDiagnostic(t, r.Run("login", "--no-browser", "--url", remote.URL), 3, cause, "--accept-metadata")
			e2etest.SignIn(t, r, "--url", remote.URL, "--accept-metadata")
			e2etest.SignIn(t, r, "--url", remote.URL)
		})
	}
}

func TestALoginAsksForARefreshTokenAndOnlyTheScopesGiven(t *testing.T) {
	t.Parallel()
	r := rigtest.New(t)
	webPageFirst := func(w http.ResponseWriter, request *http.Request, routes http.Handler) {
		switch request.URL.Path {
		case issuerMetadata:
			_, _ = io.WriteString(w, "<!doctype html><title>App</title>")
			return
		case "/.well-known/openid-configuration":
			request.URL.Path = issuerMetadata
		}
		routes.ServeHTTP(w, request)
	}
	remote := e2etest.StartGuardedNotes(t, e2etest.GuardSettings{Front: webPageFirst}, mcp.StreamableHTTPOptions{})
	for _, flags := range [][]string{{"--scope", "mail,files"}, nil} {
		login := r.Start(append([]string{"login", "--no-browser", "--url", remote.URL}, flags...)...)
		page := r.Expect(login.Stdout, e2etest.SignInPage)[1]
		address, err := url.Parse(page)
		r.Check(err)
		if asked := address.Query(); asked.Get("scope") != "files mail" || asked.Get("access_type") != "offline" {
			t.Fatalf("login %v asks for %v", flags, asked)
		}
		e2etest.Visit(r, e2etest.Visit(r, page))
		e2etest.WantSignedIn(t, r.Wait(login))
	}
}

func TestARefreshIsTriedAgainInTheFormThatTheServerWants(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		refuses       func(url.Values) bool
		refusal, want string
	}{
		"no resource": {func(form url.Values) bool { return form.Has("resource") }, `{"error":"invalid_target"}`, "a note"},
		"scope and resource": {
			func(form url.Values) bool { return form.Get("scope") != "read" || !form.Has("resource") },
			`{"error":"invalid_request","error_description":"The scope is missing."}`, "a note",
		},
		"no reason": {func(form url.Values) bool { return !form.Has("scope") }, `{"error":"invalid_request"}`, "a note"},
		"never": {
			func(url.Values) bool { return true },
			`{"error":"invalid_request","error_description":"Ask your administrator."}`, "Ask your administrator.",
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			r := rigtest.New(t)
			picky := func(w http.ResponseWriter, request *http.Request, routes http.Handler) {
				if request.PostFormValue("grant_type") == "refresh_token" {
					if c.refuses(request.PostForm) {
						e2etest.ReplyJSON(w, http.StatusBadRequest, "%s", c.refusal)
						return
					}
					request.PostForm.Set("resource", "http://"+request.Host+"/mcp")
				}
				routes.ServeHTTP(w, request)
			}
			remote := e2etest.StartGuardedNotes(t, e2etest.GuardSettings{Front: picky}, mcp.StreamableHTTPOptions{})
			file := e2etest.GuardedServers(r, remote.URL, "never")
			e2etest.SignIn(t, r, "--servers", file)
			client := r.Connect(r.Command("gate", "--servers", file), handshake)
			remote.ExpireAccess()
			e2etest.WantText(t, callText(t, client, "echo"), c.want)
		})
	}
}
