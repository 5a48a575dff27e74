package hook

import (
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"proceed-mcp/state/approval"
	"proceed-mcp/state/policy"
	"proceed-mcp/wire/mcp/jsonrpc"
)

// act is what a tool call would do. A dialect returns nil for a tool or an input that it does not know.
type act interface {
	// calls describes the act to the policy. An ambiguous act has several, the likeliest first, and a rule may match any.
	calls(at place) []*policy.Call
	// draft words the act for the person. headline is the part of a command line that matters most.
	draft(at place, headline string) draft
}

// opaque is a tool of which nothing is known.
type opaque struct {
	tool  string
	input jsontext.Value
}

func (o opaque) calls(at place) []*policy.Call { return []*policy.Call{at.Opaque(o.tool, o.input)} }

func (o opaque) draft(at place, _ string) draft {
	shown := o.input.Clone()
	_ = shown.Format() // Valid JSON always formats.
	d := draft{notes: at.folderNote(), details: string(jsonrpc.Indented(shown, approval.MaxDetailsBytes)), format: approval.JSON}
	d.setAction("Use", o.tool)
	return d
}

// fetch gets one URL.
type fetch struct {
	url string
	options
}

func readFetch(input fields, inert ...string) act {
	url, ok := input.takeText("url")
	if !ok {
		return nil
	}
	return fetch{url, input.options(inert...)}
}

func (f fetch) calls(at place) []*policy.Call { return []*policy.Call{f.distinguish(at.Fetch(f.url))} }

func (f fetch) draft(place, string) draft {
	d := draft{notes: f.lines()}
	d.setAction("Fetch", f.url)
	return d
}

// plan is a plan that the agent wants to start on.
type plan struct {
	text string
	options
}

func (p plan) calls(at place) []*policy.Call { return []*policy.Call{at.Plan()} }

func (p plan) draft(place, string) draft {
	title, _, _ := strings.Cut(strings.TrimLeft(p.text, "# \r\n"), "\n")
	return draft{action: "Start on this plan: " + heading(strings.TrimSpace(title), maxHeading), notes: p.lines(), details: p.text}
}
