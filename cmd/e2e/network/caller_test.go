package network_test

import (
	"context"
	"fmt"
	"net/http"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"testing"

	"github.com/go-json-experiment/json"
	"github.com/google/jsonschema-go/jsonschema"

	"proceed-mcp/cmd/internal/rig"
	"proceed-mcp/cmd/internal/rig/rigtest"
	"proceed-mcp/state/approval"
	"proceed-mcp/state/fault"
	"proceed-mcp/wire/chat/telegram/telegramtest"
)

// caller calls the API, and holds each response against the broker's own /openapi.json.
type caller struct {
	*rig.API
	t           *testing.T
	description func() description
}

func listening(t *testing.T) (*rigtest.Rig, *caller) {
	r, api := rigtest.Listening(t)
	return r, newCaller(t, api)
}

func newCaller(t *testing.T, api *rig.API) *caller {
	return &caller{api, t, sync.OnceValue(func() (d description) {
		served, err := api.Do(t.Context(), http.MethodGet, "/openapi.json", "")
		if err == nil {
			err = json.Unmarshal([]byte(strings.ReplaceAll(served.Text, "#/components/schemas/", "#/$defs/")), &d)
		}
		if err != nil {
			t.Error(err)
		}
		return d
	})}
}

// description is the part of an OpenAPI document that says what may be answered.
type description struct {
	Paths map[string]struct {
		Get    operation `json:"get"`
		Put    operation `json:"put"`
		Post   operation `json:"post"`
		Delete operation `json:"delete"`
	} `json:"paths"`
	Components struct {
		Responses map[string]response           `json:"responses"`
		Schemas   map[string]*jsonschema.Schema `json:"schemas"`
	} `json:"components"`
}

type operation struct {
	Responses map[string]response `json:"responses"`
}

type response struct {
	Ref     string `json:"$ref"`
	Content map[string]struct {
		Schema *jsonschema.Schema `json:"schema"`
	} `json:"content"`
}

func (d description) check(method, path string, got rig.Response) error {
	path, _, _ = strings.Cut(path, "?")
	item := d.Paths[regexp.MustCompile(`^/v1/requests/[^/]+`).ReplaceAllString(path, "/v1/requests/{key}")]
	responses := map[string]operation{"GET": item.Get, "PUT": item.Put, "POST": item.Post,
		"DELETE": item.Delete}[method].Responses
	described, listed := responses[strconv.Itoa(got.Status)]
	if !listed {
		described = responses["default"]
	}
	if name, isRef := strings.CutPrefix(described.Ref, "#/components/responses/"); isRef {
		described = d.Components.Responses[name]
	}
	kind, _, _ := strings.Cut(got.Header.Get("Content-Type"), ";")
	schema := described.Content[kind].Schema
	if schema == nil {
		return fmt.Errorf("no response of type %q is described", kind)
	}
	if kind != "application/json" {
		return nil
	}
	return d.validate(schema, got.Text)
}

// validate also fails for a key of a request that the description leaves out.
func (d description) validate(schema *jsonschema.Schema, text string) error {
	whole := (&jsonschema.Schema{AllOf: []*jsonschema.Schema{schema}, Defs: d.Components.Schemas}).CloneSchemas()
	whole.Defs["Request"].AdditionalProperties = &jsonschema.Schema{Not: &jsonschema.Schema{}}
	resolved, err := whole.Resolve(nil)
	if err != nil {
		return err
	}
	var value any
	if err := json.Unmarshal([]byte(text), &value); err != nil {
		return err
	}
	return resolved.Validate(value)
}

// begin makes a request, and returns the function that waits for its response and wants a status.
func (c *caller) begin(method, path, body string, headers ...string) func(status int) rig.Response {
	described, done := c.description(), make(chan struct{})
	var got rig.Response
	var err error
	go func() {
		defer close(done)
		ctx, cancel := context.WithTimeout(c.t.Context(), telegramtest.WaitLimit)
		defer cancel()
		got, err = c.Do(ctx, method, path, body, headers...)
	}()
	return func(status int) rig.Response {
		c.t.Helper()
		if <-done; err == nil {
			err = described.check(method, path, got)
		}
		if err == nil && method == http.MethodPut && got.Status < http.StatusBadRequest {
			err = described.validate(&jsonschema.Schema{Ref: "#/$defs/Question"}, body)
		}
		if err != nil || got.Status != status {
			c.t.Fatalf("%s %s %.200s\ngave %d %.1000s\nwant %d (%v)", method, path, body, got.Status, got.Text, status, err)
		}
		return got
	}
}

func (c *caller) put(key, body string, status int) rig.Response {
	c.t.Helper()
	return c.begin(http.MethodPut, "/v1/requests/"+key, body)(status)
}

func (c *caller) get(key string, status int) rig.Response {
	c.t.Helper()
	return c.begin(http.MethodGet, "/v1/requests/"+key, "")(status)
}

func (c *caller) claim(key string, status int) rig.Response {
	c.t.Helper()
	return c.begin(http.MethodPost, "/v1/requests/"+key+"/claim", "")(status)
}

// awaits waits for a request's outcome.
func (c *caller) awaits(key string, want approval.Resolution) rig.Response {
	c.t.Helper()
	got := c.get(key+"?wait=60", http.StatusOK)
	if got.Resolution != want {
		c.t.Fatalf("want %s, got %s", want, got.Text)
	}
	return got
}

func (c *caller) wantError(got rig.Response, code fault.Code, words string) {
	c.t.Helper()
	if got.Error == nil || got.Error.Code != code || !strings.Contains(got.Error.Message, words) {
		c.t.Errorf("want %s about %q, got %s", code, words, got.Text)
	}
}

// elsewhere prepares a command that has only the two variables, and no state folder.
func elsewhere(r *rigtest.Rig, api *rig.API, args ...string) *exec.Cmd {
	cmd := r.Command(args...)
	cmd.Env = append(append(cmd.Env, api.Variables()...), "PROCEED_STATE_DIR="+filepath.Join(r.Dir, "elsewhere"))
	return cmd
}

func wantOneCard(t *testing.T, r *rigtest.Rig, text string) {
	t.Helper()
	got := 0
	for _, message := range r.Fake.Messages() {
		if strings.Contains(message.Text, text) {
			got++
		}
	}
	if got != 1 {
		t.Errorf("%d cards show %q", got, text)
	}
}

// delivered waits until the broker has noted the card of a request, so that a kill does not have it sent again.
func (c *caller) delivered(key string) {
	c.t.Helper()
	for c.get(key+"?wait=0.01", http.StatusAccepted).TelegramState != approval.TelegramSent {
		continue
	}
}

// addsNoRecord returns the check that the journal has gained none. An idle broker may still seal its last write.
func addsNoRecord(t *testing.T, r *rigtest.Rig) func() {
	objects := func() int { return strings.Count(r.Files()[filepath.Join(r.StateDir, "journal.log")], `{"`) }
	before := objects()
	return func() {
		if after := objects(); before == 0 || after != before {
			t.Errorf("the journal had %d objects, and has %d", before, after)
		}
	}
}
