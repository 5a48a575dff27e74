package gate

import (
	"context"
	"errors"
	"fmt"

	"github.com/go-json-experiment/json/jsontext"

	"proceed-mcp/wire/guard"
	"proceed-mcp/wire/rpc"
)

// fromClient handles one line. It never waits: not for the server, the person, or a client that has stopped reading.
func (r *relay) fromClient(line []byte) bool {
	if line = rpc.Trim(line); len(line) == 0 {
		return true
	}
	if line[0] == '[' {
		r.refuseBatch(line)
		return true
	}
	message, err := rpc.Parse(append(make([]byte, 0, len(line)+1), line...)) // a copy to keep, with room for its line end
	switch {
	case err != nil:
		r.refuseUnreadable(message, err)
	case message.Method != rpc.CallTool && rpc.Resembles(message.Method, rpc.CallTool):
		r.reply(rpc.NewError(message.ID, rpc.CodeNoMethod, "the method is spelled "+rpc.CallTool).Raw)
	case message.Method == rpc.CallTool && message.ID == nil:
		r.warnOnce.Do(func() { go r.Warn("dropped a %s without an id, since nobody would wait for it", rpc.CallTool) })
	case message.Method == rpc.CallTool:
		r.callTool(message)
	case message.IsRequest():
		r.pass(message)
	case message.Method == rpc.Cancelled && r.calls.cancelled(rpc.Member(message.Params, "requestId")):
	default:
		r.Server.Notify(message)
	}
	return true
}

// pass forwards a request that needs no approval.
func (r *relay) pass(request *rpc.Message) {
	c, err := r.calls.admit(context.Background(), request)
	if err != nil {
		r.refuse(request, err)
		return
	}
	if request.Method == rpc.ListTools {
		r.Server.ForgetTools() // the policy must not judge by an older list than the client has
	}
	if err := r.calls.forward(c, func() error { return r.Server.Send(c.ctx, request) }); err != nil && r.calls.remove(c) {
		r.refuse(request, err)
	}
}

func (r *relay) callTool(request *rpc.Message) {
	toolCall, err := guard.ParseCall(r.Server.Label, request.Params)
	if err != nil {
		r.refuse(request, err)
		return
	}
	if r.Server.Waives(&toolCall) {
		r.pass(request)
		return
	}
	c, err := r.calls.admit(r.asking, request)
	if err != nil {
		r.refuse(request, err)
		return
	}
	r.calls.hold(func() {
		err := r.permit(c, &toolCall)
		if err == nil {
			err = r.calls.forward(c, func() error { return r.Server.SendApproved(c.ctx, request) })
		}
		if err != nil && r.calls.remove(c) {
			r.refuse(request, err)
		}
	})
}

// refuse answers a request that the server has not seen.
func (r *relay) refuse(request *rpc.Message, cause error) {
	switch {
	case request.Method != rpc.CallTool || errors.Is(cause, errIDInUse):
		r.reply(rpc.NewError(request.ID, rpc.CodeInvalidRequest, "the request was not passed on: "+cause.Error()).Raw)
	case rpc.Member(request.Params, "task").Kind() == '{':
		// This caller takes any result for a task's handle, and would lose the reason.
		r.reply(rpc.NewError(request.ID, rpc.CodeInternal, guard.Explain(cause)).Raw)
	default:
		var resultType string
		if rpc.Version(rpc.Member(request.Params, "_meta")) != "" {
			resultType = `,"resultType":"complete"`
		}
		result := fmt.Appendf(nil, `{"content":[{"type":"text","text":%s}],"isError":true%s}`, rpc.Quote(guard.Explain(cause)), resultType)
		r.reply(rpc.NewResult(request.ID, result).Raw)
	}
}

// refuseUnreadable tells whoever waits for the message: the server if it is a response, else the client.
func (r *relay) refuseUnreadable(salvaged *rpc.Message, cause error) {
	code := rpc.CodeInvalidRequest
	if _, malformed := errors.AsType[*jsontext.SyntacticError](cause); malformed {
		code = rpc.CodeParse
	}
	failure := rpc.NewError(salvaged.ID, code, "the message was not passed on: "+cause.Error())
	if salvaged.IsResponse() && salvaged.ID != nil {
		r.Server.Notify(failure)
	} else {
		r.reply(failure.Raw)
	}
}

// refuseBatch answers each request in a batch. MCP dropped batches, and one could not wait for several answers.
func (r *relay) refuseBatch(batch []byte) {
	const reason = "batches are not passed on; send each message on a line of its own"
	var failures [][]byte
	elements := 0
	_ = rpc.Each(batch, func(_ string, element jsontext.Value) { // a broken batch is refused all the same
		if elements++; elements > maxCalls {
			return
		}
		if message, _ := rpc.Parse(element); message.IsRequest() {
			failures = append(failures, rpc.NewError(message.ID, rpc.CodeInvalidRequest, reason).Raw)
		}
	})
	if len(failures) == 0 {
		r.reply(rpc.NewError(nil, rpc.CodeInvalidRequest, reason).Raw)
	} else {
		r.reply(rpc.Array(failures))
	}
}
