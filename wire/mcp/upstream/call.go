package upstream

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"proceed-mcp/wire/mcp/jsonrpc"
)

// Call makes a request of our own and returns its result. Params must be compact.
func (u *Upstream) Call(ctx context.Context, method string, params jsontext.Value) (jsontext.Value, error) {
	return u.CallThen(ctx, method, params, func() {})
}

// CallThen is Call, and runs sent once no later message can overtake the request.
func (u *Upstream) CallThen(
	ctx context.Context, method string, params jsontext.Value, sent func(),
) (jsontext.Value, error) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	answer := make(chan *jsonrpc.Message, 1)
	id := u.newID()
	u.mu.Lock()
	u.awaited[id] = answer
	u.mu.Unlock()
	defer u.take(id)

	if err := u.SendApproved(ctx, jsonrpc.NewRequest(jsonrpc.Quote(id), method, params)); err != nil {
		return nil, err
	}
	sent()
	select {
	case response := <-answer:
		return resultOf(response)
	case <-u.ended:
		if len(answer) > 0 {
			return resultOf(<-answer)
		}
		return nil, u.endedBy
	case <-ctx.Done():
		return nil, context.Cause(ctx)
	}
}

func (u *Upstream) newID() string { return u.idPrefix + strconv.FormatInt(u.lastID.Add(1), 10) }

// ErrAnswered marks an error that came as a JSON-RPC response: the server's own, or ours for a fault of HTTP.
var ErrAnswered = errors.New("the request failed")

func resultOf(response *jsonrpc.Message) (jsontext.Value, error) {
	if response.Error.Kind() != '{' {
		return response.Result, nil
	}
	return nil, fmt.Errorf("%w: %s", ErrAnswered, jsonrpc.MemberText(response.Error, "message"))
}

// claim reports whether a response is to a Call, and hands it over.
// A late one is dropped, since the client never asked for it.
func (u *Upstream) claim(response *jsonrpc.Message) bool {
	id, _ := jsonrpc.Text(response.ID)
	if !strings.HasPrefix(id, u.idPrefix) {
		return false
	}
	if answer := u.take(id); answer != nil {
		answer <- &jsonrpc.Message{Result: response.Result.Clone(), Error: response.Error.Clone()}
	}
	return true
}

func (u *Upstream) take(id string) chan *jsonrpc.Message {
	u.mu.Lock()
	defer u.mu.Unlock()
	answer := u.awaited[id]
	delete(u.awaited, id)
	return answer
}
