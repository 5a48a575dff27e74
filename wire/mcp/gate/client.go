package gate

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/go-json-experiment/json/jsontext"

	"proceed-mcp/wire/mcp/jsonrpc"
	"proceed-mcp/wire/mcp/maxwait"
	"proceed-mcp/wire/mcp/permit"
)

// fromClient handles one line. It never waits: not for the server, the person, or a client that has stopped reading.
func (r *relay) fromClient(line []byte) bool {
	line = jsonrpc.Trim(line)
	if len(line) == 0 {
		return true
	}
	if line[0] == '[' {
		r.refuseBatch(line)
		return true
	}
	// A copy to keep, with room for its line end.
	message, err := jsonrpc.Parse(append(make([]byte, 0, len(line)+1), line...))
	switch {
	case err != nil:
		r.refuseUnreadable(message, err)
	case message.Method != jsonrpc.CallTool && jsonrpc.Resembles(message.Method, jsonrpc.CallTool):
		r.queueReply(jsonrpc.NewError(message.ID, jsonrpc.CodeNoMethod, "the method is spelled "+jsonrpc.CallTool).Raw)
	case message.Method == jsonrpc.CallTool && message.ID == nil:
		r.warnOnce.Do(func() {
			go r.Warn("dropped a %s without an id, since nobody would wait for it", jsonrpc.CallTool)
		})
	case message.Method == jsonrpc.CallTool:
		r.callTool(message)
	case message.IsRequest():
		r.pass(message)
	case message.Method == jsonrpc.Cancelled && r.calls.end(jsonrpc.Member(message.Params, "requestId"), errCancelled):
		// The server never saw the call, so it is not told.
	default:
		r.Server.Notify(message)
	}
	return true
}

// pass forwards a request that needs no approval.
func (r *relay) pass(request *jsonrpc.Message) {
	c, err := r.calls.admit(context.Background(), request)
	if err != nil {
		r.refuse(request, err)
		return
	}
	switch request.Method {
	case jsonrpc.Initialize:
		r.clientName = jsonrpc.MemberText(jsonrpc.Member(request.Params, "clientInfo"), "name")
	case jsonrpc.ListTools:
		r.Server.ForgetTools() // the policy must not use an older list than the client gets
	}
	err = r.calls.forward(c, func() error { return r.Server.Send(c.ctx, request) })
	if err != nil && r.calls.remove(c) {
		r.refuse(request, err)
	}
}

func (r *relay) callTool(request *jsonrpc.Message) {
	toolCall, err := permit.ParseCall(r.Server.Label, request.Params)
	if err != nil {
		r.refuse(request, err)
		return
	}
	if r.line.Empty() && r.Server.PassesAtOnce(r.Caller, &toolCall) {
		r.pass(request)
		return
	}
	c, err := r.calls.admit(r.ctx, request)
	if err != nil {
		r.refuse(request, err)
		return
	}
	clientName := jsonrpc.MemberText(jsonrpc.Member(toolCall.Meta, jsonrpc.MetaClient), "name")
	maxWait := maxwait.For(cmp.Or(clientName, r.clientName), r.MaxWait)
	place := r.line.Join()
	r.calls.hold(func() {
		defer place.Leave()
		err := r.awaitApproval(c, &toolCall, place, maxWait)
		if err == nil {
			err = place.AwaitTurn(c.ctx)
		}
		if err == nil && r.callerIsValid != nil && !r.callerIsValid(c.id) {
			err = errors.New("its caller's token has ended")
		}
		if err == nil {
			err = r.calls.forward(c, func() error { return r.Server.SendApproved(c.ctx, request) })
		}
		if err != nil && r.calls.remove(c) {
			r.refuse(request, err)
		}
	})
}

// refuse answers a request that the server has not seen.
func (r *relay) refuse(request *jsonrpc.Message, cause error) {
	switch {
	case request.Method != jsonrpc.CallTool || errors.Is(cause, errIDInUse):
		r.queueReply(jsonrpc.NewError(request.ID, jsonrpc.CodeInvalidRequest,
			"the request was not passed on: "+cause.Error()).Raw)
	case jsonrpc.Member(request.Params, "task").Kind() == '{':
		// This caller takes any result for a task's handle, and would lose the reason.
		r.queueReply(jsonrpc.NewError(request.ID, jsonrpc.CodeInternal, permit.Explain(cause)).Raw)
	default:
		var resultType string
		if jsonrpc.Version(jsonrpc.Member(request.Params, "_meta")) != "" {
			resultType = `,"resultType":"complete"`
		}
		result := fmt.Appendf(nil, `{"content":[{"type":"text","text":%s}],"isError":true%s}`,
			jsonrpc.Quote(permit.Explain(cause)), resultType)
		r.queueReply(jsonrpc.NewResult(request.ID, result).Raw)
	}
}

// refuseUnreadable tells whoever waits for the message: the server if it is a response, else the client.
func (r *relay) refuseUnreadable(salvaged *jsonrpc.Message, cause error) {
	failure := jsonrpc.NewError(salvaged.ID, codeOfUnreadable(cause), "the message was not passed on: "+cause.Error())
	if salvaged.IsResponse() && salvaged.ID != nil {
		r.Server.Notify(failure)
	} else {
		r.queueReply(failure.Raw)
	}
}

// refuseBatch answers each request in a batch. MCP dropped batches, and one could not wait for several answers.
func (r *relay) refuseBatch(batch []byte) {
	const reason = "batches are not passed on; send each message on a line of its own"
	var failures [][]byte
	elements := 0
	_ = jsonrpc.Each(batch, func(_ string, element jsontext.Value) { // a broken batch is refused all the same
		elements++
		if elements > maxCalls {
			return
		}
		if message, _ := jsonrpc.Parse(element); message.IsRequest() {
			failures = append(failures, jsonrpc.NewError(message.ID, jsonrpc.CodeInvalidRequest, reason).Raw)
		}
	})
	if len(failures) == 0 {
		r.queueReply(jsonrpc.NewError(nil, jsonrpc.CodeInvalidRequest, reason).Raw)
	} else {
		r.queueReply(jsonrpc.Array(failures))
	}
}
