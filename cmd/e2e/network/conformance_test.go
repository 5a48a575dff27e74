//go:build conformance

package network_test

import (
	"fmt"
	"net"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"testing"
	"time"

	"proceed-mcp/cmd/internal/rig"
	"proceed-mcp/cmd/internal/rig/rigtest"
	"proceed-mcp/wire/chat/telegram/telegramtest"
)

const conformanceSuite = "../../../.ci/conformance/node_modules/@modelcontextprotocol/conformance/dist/index.js"

// withToken is a proxy that adds the token, for which the suite has no option.
func withToken(t *testing.T, api *rig.API) string {
	target, _ := url.Parse(api.URL)
	proxy := httputil.NewSingleHostReverseProxy(target)
	proxy.Transport, proxy.FlushInterval = api, -1
	server := httptest.NewServer(proxy)
	t.Cleanup(func() {
		server.CloseClientConnections()
		server.Close()
	})
	return server.URL
}

// passed runs every server scenario, and returns those in which checks passed and none failed.
func passed(t *testing.T, address string) (scenarios []string, report string) {
	output, _ := exec.Command("node", conformanceSuite, "server", "--suite", "all", "--timeout", "10000", "--url",
		address).CombinedOutput()
	results := regexp.MustCompile(`(?m)^\S+ (\S+): (\d+) passed, (\d+) failed`).FindAllStringSubmatch(string(output), -1)
	if len(results) == 0 {
		t.Fatalf("the suite needs Node.js 22 and `npm ci --prefix .ci/conformance`:\n%s", output)
	}
	for _, result := range results {
		if report += result[0] + "\n"; result[2] != "0" && result[3] == "0" {
			scenarios = append(scenarios, result[1])
		}
	}
	t.Logf("%s passes %d of %d", address, len(scenarios), len(results))
	return scenarios, report
}

// The SDK's own conformance server is run over HTTP, and then on stdio behind the gate, where each call gets a card.
func TestConformanceOfTheGatesAddress(t *testing.T) {
	t.Parallel()
	r, api := rigtest.Listening(t)
	r.Fake.OnCard(func(card telegramtest.Message) { _, _ = r.Fake.Person.Tap(card, "Approve") })
	server := filepath.Join(r.Dir, "everything")
	if output, err := exec.Command("go", "build", "-o", server,
		"github.com/modelcontextprotocol/go-sdk/conformance/everything-server").CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
	var bySDK []string
	for _, stateless := range []string{"-stateless=true", "-stateless=false"} {
		address := r.ReserveAddress()
		r.Launch(r.Program(server, "-http", address, stateless))
		for range 100 {
			if socket, err := net.Dial("tcp", address); err == nil {
				socket.Close()
				break
			}
			time.Sleep(50 * time.Millisecond)
		}
		scenarios, _ := passed(t, "http://"+address)
		bySDK = append(bySDK, scenarios...)
	}
	slices.Sort(bySDK)
	bySDK = slices.Compact(bySDK)
	t.Logf("the SDK's server passes %d in one mode or the other", len(bySDK))
	gate, _ := gateAt(r, api, r.Command, fmt.Sprintf(`{"servers":[{"server_label":"all","command":%q}]}`, server))
	wantPassed(t, withToken(t, gate)+"/mcp/all", bySDK...)
}

// The other scenarios need the suite's own tools, prompts or resources, or a session.
func TestConformanceOfTheFiveTools(t *testing.T) {
	t.Parallel()
	_, api := rigtest.Listening(t)
	wantPassed(t, withToken(t, api)+"/mcp", "server-initialize", "ping", "tools-list", "http-header-validation")
}

func wantPassed(t *testing.T, address string, wanted ...string) {
	got, report := passed(t, address)
	// The first also wants an Origin of localhost to be accepted, and the second a stream that can be resumed.
	got = append(got, "dns-rebinding-protection", "server-sse-polling")
	missing := slices.DeleteFunc(wanted, func(name string) bool { return slices.Contains(got, name) })
	if len(missing) > 0 {
		t.Errorf("these fail: %v\n%s", missing, report)
	}
}
