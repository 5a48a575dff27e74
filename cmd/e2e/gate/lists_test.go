package gate_test

import (
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"

	"proceed-mcp/cmd/e2e/e2etest"
	"proceed-mcp/cmd/internal/rig/rigtest"
	"proceed-mcp/wire/mcp/jsonrpc"
)

func TestAToolThatStopsBeingReadOnlyAsksOnceTheListIsStale(t *testing.T) {
	t.Parallel()
	r := rigtest.Paired(t)
	var changed atomic.Bool
	script := listingServer(func(string) string {
		if changed.Load() {
			return `{"tools":[` + changingTool + `],"ttlMs":0}`
		}
		return `{"tools":[` + readOnlyTool + `],"ttlMs":0}`
	})
	gate := scriptedGate(t, r, script, "--pass-read-only")
	hosted := e2etest.StartHosted(r, "--servers", e2etest.WriteServers(r, `{"servers":[{"server_label":"notes",NOTES,"require_approval":{"never":{"read_only":true}}}]}`, "scripted", script.listen(t)))
	e2etest.WantText(t, gate.call("read", "{}")(), "ran")
	e2etest.WantText(t, hosted.Answer(e2etest.HostedResponse("resp_1", e2etest.FunctionItem("a", "notes__read", "x"))), `"output":"ran"`)

	changed.Store(true)
	answer := gate.call("read", `{"text":"by the gate"}`)
	hosted.Feed(e2etest.HostedResponse("resp_2", e2etest.FunctionItem("a", "notes__read", "by a hosted agent")))
	r.Tap(r.Card("by the gate"), "Reject")
	r.Tap(r.Card("by a hosted agent"), "Reject")
	e2etest.WantText(t, answer(), "rejected")
	e2etest.WantText(t, hosted.NextLine(), "rejected")
}

func TestGateBlamesTheServerForAListThatNeverComes(t *testing.T) {
	t.Parallel()
	r := rigtest.Paired(t)
	before := len(r.Fake.Messages())
	silent := serverScript(func(*jsonrpc.Message) string { return "" })
	answer := scriptedGate(t, r, silent, "--pass-read-only", "--max-wait", "50ms").call("read", "{}")()
	e2etest.WantText(t, answer, `tools of server \"notes\"`, "nobody was asked", `"isError":true`)
	if strings.Contains(answer, "Still waiting") || len(r.Fake.Messages()) != before {
		t.Error(answer, r.Fake.Messages())
	}
}

func TestGateFollowsCursorsToTheirEnd(t *testing.T) {
	t.Parallel()
	r := rigtest.New(t)
	const other, last = `{"tools":[{"name":"other"}],"nextCursor":`, `{"tools":[` + readOnlyTool + `]`
	for name, c := range map[string]struct {
		pages map[string]string
		want  string
	}{
		"an empty cursor":            {map[string]string{``: other + `""}`, `""`: last + `,"nextCursor":null}`}, "ran"},
		"an empty one meant as none": {map[string]string{``: last + `,"nextCursor":""}`, `""`: last + `,"nextCursor":""}`}, "ran"},
		"the same for ever":          {map[string]string{``: other + `"a"}`, `"a"`: other + `"a"}`}, "repeats the cursor"},
		"a circle":                   {map[string]string{``: other + `"a"}`, `"a"`: other + `"b"}`, `"b"`: other + `"a"}`}, "repeats the cursor"},
	} {
		var pages atomic.Int32
		script := listingServer(func(cursor string) string {
			pages.Add(1)
			return c.pages[cursor]
		})
		answer := scriptedGate(t, r, script, "--pass-read-only").call("read", "{}")()
		if !strings.Contains(answer, c.want) || int(pages.Load()) != len(c.pages) {
			t.Errorf("%s: after %d pages: %s", name, pages.Load(), answer)
		}
	}
}

func TestGateLeavesOutAToolWithAnInvalidHeader(t *testing.T) {
	t.Parallel()
	const invalid = `{"name":"broken","inputSchema":{"properties":{"a":{"type":"string","x-mcp-header":"two words"}}}}`
	web := httptest.NewServer(listingServer(func(string) string { return `{"tools":[` + invalid + `,` + readOnlyTool + `]}` }))
	defer web.Close()
	r := rigtest.New(t)
	gate := &lineClient{r: r, Process: r.Start("gate", "--servers", e2etest.WriteServers(r, `{"servers":[{"server_label":"far","server_url":"`+web.URL+`"}]}`))}
	e2etest.WantText(t, gate.begin("tools/list", "{"+newestMeta+"}")(), `{"tools":[`+readOnlyTool+`]}`)
	r.Expect(gate.Stderr, `"broken" is left out.*two words`)
	// Earlier versions of the protocol give the keyword no meaning.
	gate.shakeHands("older")
	e2etest.WantText(t, gate.begin("tools/list", "{}")(), invalid)
}
