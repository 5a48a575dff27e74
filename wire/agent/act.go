package agent

import (
	"github.com/go-json-experiment/json/jsontext"
)

// Act is what a tool call would do: one of the types below, or an Edit, a Patch, a Reading or an MCPCall.
// A Host returns nil for a tool or an input that it does not know.
type Act interface{ isAct() }

func (Opaque) isAct()  {}
func (Command) isAct() {}
func (Edit) isAct()    {}
func (Patch) isAct()   {}
func (Reading) isAct() {}
func (Fetch) isAct()   {}
func (Plan) isAct()    {}

// Opaque is a tool of which nothing is known.
type Opaque struct {
	Tool  string
	Input jsontext.Value
}

// Fetch gets one URL.
type Fetch struct {
	URL string
	Options
}

// ReadFetch reads a tool that gets its "url". The inert members change nothing about that.
func ReadFetch(input Fields, inert ...string) Act {
	url, ok := input.TakeText("url")
	if !ok {
		return nil
	}
	return Fetch{url, input.Options(inert...)}
}

// Plan is a plan that the agent wants to start on.
type Plan struct {
	Text string
	Options
}

// Fetches gets several URLs. No grant for a host covers it, but a rule about any of them stops it.
type Fetches struct {
	Opaque
	URLs []string
}

// Choices are questions that the agent puts to the person, each with its options.
type Choices struct{ Opaque }

// Opaque is the event's call, as a tool of which nothing is known.
func (e *Event) Opaque() Opaque { return Opaque{e.Tool, e.Input} }
