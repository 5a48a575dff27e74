package e2etest

import (
	"bytes"
	"crypto/sha256"
	"encoding/base64"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// GuardedNotes is the notes server at /mcp behind OAuth, and its authorization server. Refresh tokens rotate,
// and one that is used twice ends the login, as strict servers have it.
type GuardedNotes struct {
	URL   string
	Notes chan string

	mu sync.Mutex
	GuardSettings
	serial          int
	Access, refresh string
	scopes          []string
	codes           map[string]url.Values
	counts          GuardCounts
}

type GuardSettings struct {
	// openUntilCalled lets anybody in but a caller of the tool "write".
	OpenUntilCalled bool
	// writeScope is the scope that the tool "write" needs.
	WriteScope string
	// clientSecret belongs to the client "mine", and switches registration off.
	ClientSecret string
	Versions     []string
	ExpiresIn    int
	TokensDown   bool
	// likeGitHub refuses a dead refresh token with HTTP 200 and a code of its own.
	LikeGitHub bool
	// beforeToken runs before a token is handed out.
	BeforeToken func()
	// instead answers calls that have a good token.
	Instead http.HandlerFunc
	// Front stands before every route, to play a server's quirks.
	Front func(w http.ResponseWriter, request *http.Request, routes http.Handler)
}

type GuardCounts struct{ Refreshes, reuses, Strays int }

const MadeUp = "made-up-"

func StartGuardedNotes(t *testing.T, settings GuardSettings, options mcp.StreamableHTTPOptions) *GuardedNotes {
	g := &GuardedNotes{GuardSettings: settings, Notes: make(chan string, 1000), codes: map[string]url.Values{}}
	server := notesServer(&mcp.ServerOptions{SupportedProtocolVersions: settings.Versions}, func(text string) { g.Notes <- text })
	routes := http.NewServeMux()
	routes.Handle("/mcp", g.guard(mcp.NewStreamableHTTPHandler(func(*http.Request) *mcp.Server { return server }, &options)))
	routes.HandleFunc("/.well-known/oauth-protected-resource/mcp", func(w http.ResponseWriter, _ *http.Request) {
		ReplyJSON(w, http.StatusOK, `{"resource":%q,"authorization_servers":[%q],"scopes_supported":["read"]}`, g.URL, g.Origin())
	})
	routes.HandleFunc("/.well-known/oauth-authorization-server", func(w http.ResponseWriter, _ *http.Request) {
		registration := g.Origin() + "/register"
		if settings.ClientSecret != "" {
			registration = ""
		}
		ReplyJSON(w, http.StatusOK, `{"issuer":"%[1]s","authorization_endpoint":"%[1]s/authorize","token_endpoint":"%[1]s/token","registration_endpoint":%q,
			"code_challenge_methods_supported":["S256"],"token_endpoint_auth_methods_supported":["none","client_secret_post"]}`, g.Origin(), registration)
	})
	routes.HandleFunc("/register", func(w http.ResponseWriter, _ *http.Request) {
		ReplyJSON(w, http.StatusCreated, `{"client_id":"registered","token_endpoint_auth_method":"none"}`)
	})
	routes.HandleFunc("/authorize", g.authorize)
	routes.HandleFunc("/token", g.token)
	routes.HandleFunc("/other", func(w http.ResponseWriter, request *http.Request) {
		if request.Header.Get("Authorization") != "" {
			g.Change(func() { g.counts.Strays++ })
		}
		w.WriteHeader(http.StatusUnauthorized)
	})
	web := httptest.NewUnstartedServer(routes)
	if settings.Front != nil {
		web.Config.Handler = http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) { settings.Front(w, request, routes) })
	}
	g.URL = "http://" + web.Listener.Addr().String() + "/mcp"
	web.Start()
	t.Cleanup(func() {
		web.CloseClientConnections()
		web.Close()
	})
	return g
}

func (g *GuardedNotes) Origin() string { return strings.TrimSuffix(g.URL, "/mcp") }

func ReplyJSON(w http.ResponseWriter, status int, format string, args ...any) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	fmt.Fprintf(w, format, args...)
}

func (g *GuardedNotes) Change(do func()) {
	g.mu.Lock()
	defer g.mu.Unlock()
	do()
}

func (g *GuardedNotes) ExpireAccess() { g.Change(func() { g.Access = "" }) }

func (g *GuardedNotes) Revoke() { g.Change(func() { g.Access, g.refresh = "", "" }) }

func (g *GuardedNotes) Counted() (counts GuardCounts) {
	g.Change(func() { counts = g.counts })
	return counts
}

func (g *GuardedNotes) guard(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		body, _ := io.ReadAll(request.Body)
		request.Body = io.NopCloser(bytes.NewReader(body))
		writes := bytes.Contains(body, []byte(`"name":"write"`))
		g.mu.Lock()
		known := g.Access != "" && request.Header.Get("Authorization") == "Bearer "+g.Access
		settings, scopes := g.GuardSettings, g.scopes
		g.mu.Unlock()
		switch {
		case !known && (writes || !settings.OpenUntilCalled):
			w.Header().Set("WWW-Authenticate", fmt.Sprintf(`Bearer resource_metadata="%s/.well-known/oauth-protected-resource/mcp"`, g.Origin()))
			w.WriteHeader(http.StatusUnauthorized)
		case writes && settings.WriteScope != "" && !slices.Contains(scopes, settings.WriteScope):
			w.Header().Set("WWW-Authenticate", fmt.Sprintf(`Bearer error="insufficient_scope", scope="%s $(reboot)"`, settings.WriteScope))
			w.WriteHeader(http.StatusForbidden)
		case writes && settings.Instead != nil:
			settings.Instead(w, request)
		default:
			next.ServeHTTP(w, request)
		}
	})
}

func (g *GuardedNotes) authorize(w http.ResponseWriter, request *http.Request) {
	g.mu.Lock()
	defer g.mu.Unlock()
	asked := request.URL.Query()
	g.serial++
	code := fmt.Sprint("code-", g.serial)
	g.codes[code] = asked
	http.Redirect(w, request, asked.Get("redirect_uri")+"?"+url.Values{"code": {code}, "state": asked["state"]}.Encode(), http.StatusFound)
}

func (g *GuardedNotes) token(w http.ResponseWriter, request *http.Request) {
	g.mu.Lock()
	defer g.mu.Unlock()
	form := request.PostFormValue
	refuse := func(status int, code string) {
		ReplyJSON(w, status, `{"error":%q,"error_description":%q}`, code, request.PostForm.Encode())
	}
	asked, verifier := g.codes[form("code")], sha256.Sum256([]byte(form("code_verifier")))
	delete(g.codes, form("code"))
	switch grant := form("grant_type"); {
	case g.TokensDown:
		refuse(http.StatusServiceUnavailable, "temporarily_unavailable")
		return
	case form("resource") != g.URL:
		refuse(http.StatusBadRequest, "invalid_target")
		return
	case form("client_secret") != g.ClientSecret || form("client_id") == "":
		refuse(http.StatusUnauthorized, "invalid_client")
		return
	case grant == "authorization_code" && asked.Get("code_challenge") == base64.RawURLEncoding.EncodeToString(verifier[:]):
		g.scopes = strings.Fields(asked.Get("scope"))
	case grant == "client_credentials" && g.ClientSecret != "":
	case grant == "refresh_token" && g.refresh != "" && form("refresh_token") == g.refresh:
		g.counts.Refreshes++
	case g.LikeGitHub:
		refuse(http.StatusOK, "bad_refresh_token")
		return
	default:
		g.counts.reuses++
		g.Access, g.refresh = "", ""
		refuse(http.StatusBadRequest, "invalid_grant")
		return
	}
	g.serial++
	g.Access, g.refresh = fmt.Sprint(MadeUp, "access-", g.serial), fmt.Sprint(MadeUp, "refresh-", g.serial)
	if g.BeforeToken != nil {
		g.BeforeToken()
	}
	ReplyJSON(w, http.StatusOK, `{"token_type":"Bearer","access_token":%q,"refresh_token":%q,"expires_in":%d}`, g.Access, g.refresh, g.ExpiresIn)
}
