package upstream

import (
	"context"
	"errors"
	"fmt"
	"io"
	"mime"
	"net/http"
	"time"

	"proceed-mcp/wire/mcp/jsonrpc"
)

// outcome is how a request ended: with the server's answer, or with an error.
type outcome struct {
	answer []byte
	err    error
	// status is zero if no response came.
	status int
	// failure is the JSON-RPC error, or else the body of a refusal.
	failure []byte
	// fromHandler means that the body names the request, so the server has at least read it.
	fromHandler bool
}

// exchange posts a request and waits for its response. What the server sends before that is delivered.
func (r *remote) exchange(ctx context.Context, request *jsonrpc.Message, header http.Header, in *session) outcome {
	if ctx.Err() != nil {
		return outcome{err: context.Cause(ctx)}
	}
	// The stream outlives ctx once it has answered, because cutting it costs the connection.
	streamCtx, cut := context.WithCancelCause(r.ctx)
	defer context.AfterFunc(ctx, func() { cut(context.Cause(ctx)) })()
	response, err := r.send(streamCtx, http.MethodPost, request.Raw, header, in)
	if errors.Is(err, errNoAnswer) && request.Method == jsonrpc.CallTool {
		err = fmt.Errorf("%w; %s", err, mayHaveRun)
	}
	if err != nil {
		cut(nil)
		return outcome{err: err}
	}
	defer func() { go release(response.Body, cut) }()
	if request.Method == jsonrpc.Initialize {
		in.id = response.Header.Get(SessionHeader)
	}
	if response.StatusCode == http.StatusOK && isEventStream(response) {
		return r.awaitEvent(streamCtx, response.Body, request, in)
	}
	body, err := io.ReadAll(io.LimitReader(response.Body, jsonrpc.MaxBytes+1))
	switch answer := answerIn(body, request); {
	case response.StatusCode != http.StatusOK:
		return refusal(response, body, request, answer != nil)
	case err != nil:
		return outcome{err: errCutShort}
	case len(body) > jsonrpc.MaxBytes:
		return outcome{err: fmt.Errorf("its answer cannot be passed on: %w", jsonrpc.ErrTooLarge())}
	case answer == nil:
		return outcome{err: errors.New("its answer is not an MCP response; " + checkAddress)}
	default:
		return answered(body, answer)
	}
}

func answered(text []byte, answer *jsonrpc.Message) outcome {
	return outcome{answer: text, status: http.StatusOK, failure: answer.Error, fromHandler: true}
}

var errCutShort = errors.New("the connection ended before the answer; " + mayHaveRun)

// release reads the end of a response, so that its connection can carry the next request.
func release(body io.ReadCloser, cut context.CancelCauseFunc) {
	defer cut(nil)
	defer body.Close()
	defer time.AfterFunc(time.Second, func() { cut(nil) }).Stop()
	_, _ = io.Copy(io.Discard, body) // an error only means a new connection
}

// refusal passes on the server's own error where there is one, since clients negotiate versions by it.
func refusal(response *http.Response, body []byte, request *jsonrpc.Message, namesRequest bool) outcome {
	result := outcome{status: response.StatusCode, failure: body, fromHandler: namesRequest}
	failure := jsonrpc.Member(body, "error")
	if failure != nil {
		result.failure = failure
	}
	if jsonrpc.Member(failure, "code").Kind() != '0' || deniesAccess(response) {
		result.err = statusError(response, request)
		return result
	}
	result.answer = jsonrpc.Object(
		jsonrpc.Field{Name: "jsonrpc", Value: jsonrpc.Quote("2.0")},
		jsonrpc.Field{Name: "id", Value: request.ID},
		jsonrpc.Field{Name: "error", Value: failure},
	)
	return result
}

// answerIn returns the response to a request, even an unreadable one, or nil if text holds none.
func answerIn(text []byte, request *jsonrpc.Message) (answer *jsonrpc.Message) {
	eachMessage(text, func(_ []byte, message *jsonrpc.Message, _ error) {
		if message.IsResponse() && jsonrpc.Key(message.ID) == jsonrpc.Key(request.ID) {
			answer = message
		}
	})
	return answer
}

func isEventStream(response *http.Response) bool {
	mediaType, _, _ := mime.ParseMediaType(response.Header.Get("Content-Type")) // empty if malformed
	return mediaType == "text/event-stream"
}
