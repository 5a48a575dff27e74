package hosted

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"sync"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"proceed-mcp/state/approval"
	"proceed-mcp/state/fault"
	"proceed-mcp/wire/blocking"
	"proceed-mcp/wire/mcp/jsonrpc"
	"proceed-mcp/wire/mcp/permit"
	"proceed-mcp/wire/mcp/servers"
	"proceed-mcp/wire/mcp/upstream"
)

// classicLifetime ends a question before the provider gives up on the run, after ten minutes.
const classicLifetime = 9 * time.Minute

// Answerer answers the requests in a hosted agent's responses.
type Answerer struct {
	Locals *Locals
	Caller *permit.Caller
	Broker permit.KeyedBroker
	// Lifetime is how long a question stays open. Zero is the default for its form.
	Lifetime time.Duration
	// OwnHistory says that the caller sends the whole history with each request.
	OwnHistory bool
	Warn       upstream.Warn

	output io.Writer
}

// reply is one entry of "input" or of "tool_approvals".
type reply struct {
	Type              string         `json:"type,omitzero"`
	ApprovalRequestID string         `json:"approval_request_id,omitzero"`
	ToolCallID        string         `json:"tool_call_id,omitzero"`
	CallID            string         `json:"call_id,omitzero"`
	Approve           *bool          `json:"approve,omitzero"`
	Reason            string         `json:"reason,omitzero"`
	Output            jsontext.Value `json:"output,omitzero"`
}

// Serve writes one line for each value in input, until input or ctx ends.
func (a *Answerer) Serve(ctx context.Context, input io.Reader, output io.Writer) error {
	a.output = output
	_, err := blocking.Call(ctx, func() (none struct{}, _ error) {
		return none, a.answerAll(ctx, newValueReader(input, jsonrpc.MaxBytes))
	})
	return err
}

func (a *Answerer) answerAll(ctx context.Context, input *valueReader) error {
	for {
		value, err := input.next()
		if _, refused := errors.AsType[*fault.Error](err); errors.Is(err, io.EOF) {
			return nil
		} else if err != nil && !refused {
			return fmt.Errorf("cannot read the input: %w", err)
		}
		var answer followUp
		if err != nil {
			err = unusable(err)
		} else {
			answer, err = a.answer(ctx, value)
		}
		var text []byte
		if err != nil {
			text, err = json.Marshal(fault.From(err, fault.InvalidArgument).Report(), jsontext.AllowInvalidUTF8(true))
		} else {
			text, err = json.Marshal(answer, jsontext.AllowInvalidUTF8(true))
		}
		// An interrupted wait is no refusal: its questions stay open for the next process.
		if err := cmp.Or(ctx.Err(), err); err != nil {
			return err
		}
		if err := jsonrpc.WriteLine(a.output, text); err != nil {
			return fmt.Errorf("cannot write the answer: %w", err)
		}
	}
}

func unusable(cause error) error {
	return fmt.Errorf("the input is not a usable response: %w; send each whole response or run as one JSON object",
		cause)
}

func (a *Answerer) answer(ctx context.Context, value jsontext.Value) (followUp, error) {
	t, err := parseTurn(value)
	if err != nil {
		return followUp{}, unusable(err)
	}
	if err := t.checkStatus(); err != nil {
		return followUp{}, err
	}
	ours := slices.DeleteFunc(t.items, func(i item) bool {
		return i.kind == functionCall && a.Locals.byFunction(i.name) == nil
	})
	if t.unstored && !a.OwnHistory && len(ours) > 0 {
		return followUp{}, errUnstored()
	}
	replies := make([]reply, len(ours))
	var asking sync.WaitGroup
	lines := map[*local]*permit.Line{}
	for n := range ours {
		i := &ours[n]
		if i.kind != functionCall {
			asking.Go(func() { replies[n] = a.approvalReply(ctx, t, i) })
			continue
		}
		server := a.Locals.byFunction(i.name)
		lines[server] = cmp.Or(lines[server], &permit.Line{})
		place := lines[server].Join()
		asking.Go(func() {
			replies[n] = reply{Type: "function_call_output", CallID: i.callID, Output: a.run(ctx, t, i, place)}
		})
	}
	asking.Wait()
	return a.followUp(t, replies), nil
}

func (a *Answerer) approvalReply(ctx context.Context, t *turn, i *item) reply {
	err := a.approve(ctx, t, i)
	if t.classic {
		if err != nil && ctx.Err() == nil {
			a.Warn("tool call %.128q: %q", i.id, permit.Explain(err)) // this form has no field for a reason
		}
		return reply{ToolCallID: i.id, Approve: new(err == nil)}
	}
	answer := reply{Type: "mcp_approval_response", ApprovalRequestID: i.id, Approve: new(err == nil)}
	if err != nil {
		answer.Reason = permit.Explain(err)
	}
	return answer
}

// approve asks about a call that the provider will make.
func (a *Answerer) approve(ctx context.Context, t *turn, i *item) error {
	call, err := i.call(i.server, i.name, nil)
	if err := cmp.Or(i.problem, err); err != nil {
		return err
	}
	request, err := a.request(t, i, &call, "A hosted agent asks. Its provider makes the call.")
	if err != nil {
		return err
	}
	return permit.Obtain(ctx, a.Broker, request)
}

// run makes a call to a local server, and returns what the model is to read.
func (a *Answerer) run(ctx context.Context, t *turn, i *item, place *permit.Place) jsontext.Value {
	defer place.Leave()
	server, call, err := a.permitLocal(ctx, t, i, place)
	if err == nil {
		err = place.AwaitTurn(ctx)
	}
	if err != nil {
		return jsonrpc.Quote(permit.Explain(err))
	}
	result, err := server.CallThen(ctx, jsonrpc.CallTool, call.Params, place.Leave)
	if err != nil {
		return jsonrpc.Quote(fmt.Sprintf("The call was sent to its server and gave no result: %v", err))
	}
	return toolOutput(result)
}

func (a *Answerer) permitLocal(
	ctx context.Context, t *turn, i *item, place *permit.Place,
) (server *connection, call permit.Call, err error) {
	local := a.Locals.byFunction(i.name)
	server, catalog, err := local.tools(ctx)
	if err := cmp.Or(i.problem, err); err != nil {
		return nil, call, err
	}
	n := slices.IndexFunc(catalog.Tools, func(tool servers.Tool) bool {
		return functionName(server.Label, tool.Name) == i.name
	})
	if n < 0 {
		return nil, call, fmt.Errorf("server %q has no tool for the function %.128q", server.Label, i.name)
	}
	if call, err = i.call(server.Label, catalog.Tools[n].Name, server.meta); err != nil {
		return nil, call, err
	}
	call.Catalog = catalog
	// An item that was asked about keeps its answer, whatever its content or the policy has become.
	if asks, err := server.Screen(ctx, a.Caller, &call); err != nil || !asks && !a.Broker.Knows(ctx, t.key(i)) {
		return server, call, err
	}
	request, err := a.request(t, i, &call, "A hosted agent asks. The call runs on your machine.")
	if err == nil {
		request.Place = place
		err = permit.Spend(ctx, a.Broker, request, a.checkReader)
	}
	if err == nil {
		server, err = local.start(ctx) // it may have ended while the person thought
	}
	return server, call, err
}

// checkReader fails once nobody reads the output. This process outlives a loop that crashes, and must not take
// the result from the loop's next run. Only a write shows that on every system, and JSON may start with a space.
func (a *Answerer) checkReader() error {
	_, err := io.WriteString(a.output, " ")
	return err
}

func (a *Answerer) request(t *turn, i *item, call *permit.Call, where string) (permit.Request, error) {
	lifetime := approval.DefaultLifetime
	if t.classic {
		lifetime = classicLifetime
	}
	question, err := call.Question()
	if err != nil {
		return permit.Request{}, err
	}
	question.Context, question.LifetimeMillis = where, cmp.Or(a.Lifetime, lifetime).Milliseconds()
	request := a.Caller.Request(call, question, "")
	request.Key = t.key(i)
	return request, nil
}
