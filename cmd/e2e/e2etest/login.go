package e2etest

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"proceed-mcp/cmd/internal/rig"
	"proceed-mcp/cmd/internal/rig/rigtest"
)

const SignInPage = `(?m)^(http\S+/authorize\S+)\r?\n`

func GuardedServers(r *rigtest.Rig, url, policy string) string {
	return WriteServers(r, fmt.Sprintf(`{"servers":[{"server_label":"tracker","server_url":%q,"require_approval":%q}]}`, url, policy))
}

// Visit plays a browser on another machine, and returns the address that it is sent to.
func Visit(r *rigtest.Rig, page string) string {
	browser := http.Client{CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}
	response, err := browser.Get(page)
	r.Check(err)
	defer response.Body.Close()
	return response.Header.Get("Location")
}

// SignIn runs login, and plays a browser on the same machine.
func SignIn(t *testing.T, r *rigtest.Rig, args ...string) {
	t.Helper()
	login := r.Start(append([]string{"login", "--no-browser"}, args...)...)
	r.Check(login.Stdin.Close())
	Visit(r, Visit(r, r.Expect(login.Stdout, SignInPage)[1]))
	WantSignedIn(t, r.Wait(login))
}

func WantSignedIn(t *testing.T, result rig.Result) {
	t.Helper()
	if WantText(t, result.String(), "Signed in"); result.Code != 0 || strings.Contains(result.String(), MadeUp) {
		t.Fatal(result)
	}
}
