//go:build conformance

package gate_test

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/go-json-experiment/json"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"proceed-mcp/cmd/e2e/e2etest"
	"proceed-mcp/cmd/internal/rig"
	"proceed-mcp/cmd/internal/rig/rigtest"
	"proceed-mcp/wire/chat/telegram/telegramtest"
)

const conformanceSuite = "../../../.ci/conformance/node_modules/@modelcontextprotocol/conformance/dist/index.js"

// TestConformance runs each client scenario of the official suite twice: with the Go SDK's own conformance client,
// and with an SDK client behind the gate. The gate must pass wherever the first does.
func TestConformance(t *testing.T) {
	listed, err := exec.Command("node", conformanceSuite, "list", "--client").CombinedOutput()
	scenarios := regexp.MustCompile(`(?m)^  - (\S+)`).FindAllStringSubmatch(string(listed), -1)
	if err != nil || len(scenarios) == 0 {
		t.Fatalf("the suite needs Node.js 22 and `npm ci --prefix .ci/conformance`: %v\n%s", err, listed)
	}
	sdkClient := filepath.Join(t.TempDir(), "sdk-client")
	if output, err := exec.Command("go", "build", "-o", sdkClient, "github.com/modelcontextprotocol/go-sdk/conformance/everything-client").CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
	binary := rigtest.Binary(t)
	play := func(scenario, client string) ([]byte, error) {
		suite := exec.Command("node", conformanceSuite, "client", "--timeout", "120000", "--scenario", scenario, "--command", client)
		suite.Env = append(os.Environ(), "PROCEED_TEST_BINARY="+binary)
		return suite.CombinedOutput()
	}
	var bySDK, byGate atomic.Int32
	t.Cleanup(func() {
		t.Logf("of %d scenarios, the SDK's client passes %d, and the gate %d of those", len(scenarios), bySDK.Load(), byGate.Load())
		if bySDK.Load() == 0 {
			t.Error("nothing was compared")
		}
	})
	for _, scenario := range scenarios {
		t.Run(scenario[1], func(t *testing.T) {
			t.Parallel()
			// A scenario that expects a refusal is passed by a client that refuses to play it.
			if output, err := play(scenario[1], sdkClient); err != nil || strings.Contains(string(output), "Unknown scenario") {
				t.Skip("the SDK's client fails it, or does not know it")
			}
			bySDK.Add(1)
			if output, err := play(scenario[1], os.Args[0]+" -test.run=^TestScenarioClient$"); err != nil {
				t.Fatalf("%v\n%s", err, output)
			}
			byGate.Add(1)
		})
	}
}

// scenarioClient is an agent behind the gate, and the person who approves its calls and signs in when told to.
type scenarioClient struct {
	*rigtest.Client
	t                *testing.T
	r                *rigtest.Rig
	name, servers    string
	logins, restarts int
	given            struct {
		ClientID     string                `json:"client_id"`
		ClientSecret string                `json:"client_secret"`
		Calls        []*mcp.CallToolParams `json:"toolCalls"`
	}
}

// TestScenarioClient is the program that the suite starts, with the server's address as its last argument.
func TestScenarioClient(t *testing.T) {
	c := &scenarioClient{t: t, name: os.Getenv("MCP_CONFORMANCE_SCENARIO")}
	if c.name == "" {
		t.Skip("runs only as a child process")
	}
	r := rigtest.Paired(t)
	r.Fake.OnCard(func(card telegramtest.Message) { _, _ = r.Fake.Person.Tap(card, "Approve") })
	if given := os.Getenv("MCP_CONFORMANCE_CONTEXT"); given != "" {
		r.Check(json.Unmarshal([]byte(given), &c.given))
	}
	c.r, c.servers = r, e2etest.GuardedServers(r, os.Args[len(os.Args)-1], "always")
	c.connect()
	if c.name != "request-metadata" {
		c.play(t.Context())
	}
}

func (c *scenarioClient) connect() {
	c.Client = c.r.Connect(c.r.Command("gate", "--servers", c.servers), rig.ClientOptions{Handlers: &mcp.ClientOptions{
		ElicitationHandler: func(context.Context, *mcp.ElicitRequest) (*mcp.ElicitResult, error) {
			content := map[string]any{}
			if c.name == "sep-2322-client-request-state" {
				content["confirmed"] = true
			}
			return &mcp.ElicitResult{Action: "accept", Content: content}, nil
		},
	}})
}

func (c *scenarioClient) play(ctx context.Context) {
	var tools []*mcp.Tool
	c.try(func() error {
		listed, err := c.ListTools(ctx, nil)
		if err == nil {
			tools = listed.Tools
		}
		return err
	})
	for _, call := range c.calls(tools) {
		c.try(func() error {
			result, err := c.CallTool(ctx, call)
			if err == nil && result.IsError {
				text, _ := json.Marshal(result.Content)
				err = fmt.Errorf("%s: %s", call.Name, text)
			}
			return err
		})
	}
	if c.name == "http-standard-headers" {
		resources, err := c.ListResources(ctx, nil)
		c.r.Check(err)
		_, err = c.ReadResource(ctx, &mcp.ReadResourceParams{URI: resources.Resources[0].URI})
		c.r.Check(err)
		prompts, err := c.ListPrompts(ctx, nil)
		c.r.Check(err)
		_, err = c.GetPrompt(ctx, &mcp.GetPromptParams{Name: prompts.Prompts[0].Name})
		c.r.Check(err)
	}
}

func (c *scenarioClient) calls(tools []*mcp.Tool) (calls []*mcp.CallToolParams) {
	arguments := map[string]any{}
	switch c.name {
	case "http-custom-headers":
		return c.given.Calls
	case "json-schema-ref-no-deref":
		return nil
	case "json-schema-2020-12-preservation":
		return []*mcp.CallToolParams{{Name: "json_schema_echo", Arguments: map[string]any{"schema": tools[0].InputSchema}}}
	case "tools_call":
		arguments = map[string]any{"a": 5, "b": 3}
	case "http-invalid-tool-headers":
		arguments["region"] = "us-west1"
	}
	for _, tool := range tools {
		calls = append(calls, &mcp.CallToolParams{Name: tool.Name, Arguments: arguments})
	}
	return calls
}

// try repeats a step after the person has done what the gate asks for. They sign in three times at most.
func (c *scenarioClient) try(step func() error) {
	hint := regexp.MustCompile("`proceed-mcp login [^`]*?( --scope=[^`]+)?`")
	for err := step(); err != nil; err = step() {
		asked := hint.FindStringSubmatch(err.Error())
		switch {
		case asked != nil && c.logins < 3:
			c.logins++
			c.signIn(strings.Fields(asked[1]))
		case strings.Contains(err.Error(), "restart the MCP client") && c.restarts < c.logins:
			c.restarts++
			c.connect()
		default:
			c.t.Fatal(err)
		}
	}
}

func (c *scenarioClient) signIn(flags []string) {
	args := append([]string{"login", "--no-browser", "--servers", c.servers}, flags...)
	switch {
	case c.name == "auth/basic-cimd":
		args = append(args, "--client-id", "https://conformance-test.local/client-metadata.json")
	case c.given.ClientID != "":
		args = append(args, "--client-id", c.given.ClientID, "--client-secret-stdin")
	}
	if c.name == "auth/client-credentials-basic" {
		e2etest.WantSignedIn(c.t, c.r.Feed(c.given.ClientSecret, append(args, "--client-credentials")...))
		return
	}
	login := c.r.Start(args...)
	_ = login.Type(c.given.ClientSecret) // a login that has refused the server reads nothing
	e2etest.Visit(c.r, e2etest.Visit(c.r, c.r.Expect(login.Stdout, e2etest.SignInPage)[1]))
	e2etest.WantSignedIn(c.t, c.r.Wait(login))
}
