package upstream

import (
	"bytes"
	"context"
	"errors"
	"io"
	"net/http"
	"strconv"
	"sync"
	"time"

	"proceed-mcp/wire/backoff"
	"proceed-mcp/wire/mcp/jsonrpc"
)

const (
	firstRetry = time.Second
	// resumeTries bounds the attempts in a row that fail, or end at once with no new event.
	resumeTries = 3
	// steadyTime is how long a stream must stay open to count as working. Proxies cut the ones that are idle.
	steadyTime = time.Second
	// openTimeout bounds the wait for the session's stream, since some servers send no headers before its first event.
	openTimeout = time.Second
)

// events reads a stream of server-sent events, and remembers where to resume it.
type events struct {
	lastID string
	retry  time.Duration
	// oldTransport is set by an "endpoint" event, after which no answer will come.
	oldTransport bool
	// steady means that the last GET stayed open for steadyTime.
	steady bool
	// opened, if set, is called when the server has answered a GET, or cannot be reached.
	opened func()
}

// read calls handle with the data of each message event until it returns false or the stream ends.
// Event libraries rescan an unfinished event at every read, which is quadratic in a large result.
func (e *events) read(body io.Reader, handle func(data []byte) bool) {
	var data []byte
	id, isMessage := e.lastID, true
	_ = jsonrpc.ReadLines(body, func(line []byte) bool { // a broken stream is resumed like an ended one
		line = bytes.TrimRight(bytes.TrimPrefix(line, []byte("\uFEFF")), "\r\n")
		if len(line) == 0 {
			event, wanted := data, isMessage && len(jsonrpc.Trim(data)) > 0
			e.lastID, data, isMessage = id, nil, true
			return !wanted || handle(event)
		}
		name, value, _ := bytes.Cut(line, []byte(":"))
		value = bytes.TrimPrefix(value, []byte(" "))
		switch string(name) {
		case "data":
			if len(data) <= jsonrpc.MaxBytes+1 {
				data = append(append(data, value...), '\n')
			}
		case "event":
			isMessage = len(value) == 0 || string(value) == "message"
			e.oldTransport = string(value) == "endpoint"
		case "id":
			id = string(value)
		case "retry":
			if millis, err := strconv.ParseUint(string(value), 10, 32); err == nil {
				e.retry = time.Duration(millis) * time.Millisecond
			}
		}
		return !e.oldTransport
	})
}

// follow opens a stream with GET, after the last event read. It reports false if the server offers none.
func (r *remote) follow(ctx context.Context, stream *events, in *session, handle func([]byte) bool) (offered bool) {
	header := http.Header{"Accept": {"text/event-stream"}}
	if stream.lastID != "" {
		header.Set("Last-Event-ID", stream.lastID)
	}
	stream.steady = false
	response, err := r.send(ctx, http.MethodGet, nil, header, in)
	if stream.opened != nil {
		stream.opened()
	}
	if err != nil {
		return true
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK || !isEventStream(response) {
		return response.StatusCode >= http.StatusInternalServerError || response.StatusCode == http.StatusConflict ||
			response.StatusCode == http.StatusTooManyRequests
	}
	since := time.Now()
	stream.read(response.Body, handle)
	stream.steady = time.Since(since) >= steadyTime
	return !stream.oldTransport
}

// awaitEvent reads a request's stream up to its response. A stream that breaks is resumed, never posted again.
func (r *remote) awaitEvent(
	ctx context.Context, body io.Reader, request *jsonrpc.Message, in *session,
) (result outcome) {
	handle := func(data []byte) bool {
		if answer := answerIn(data, request); answer != nil {
			result = answered(data, answer)
			return false
		}
		r.deliver(data)
		return true
	}
	stream := &events{retry: firstRetry}
	stream.read(body, handle)
	if stream.oldTransport {
		return outcome{err: errOldTransport}
	}
	for tries := 1; result.answer == nil; tries++ {
		before := stream.lastID
		if before == "" || tries > resumeTries || backoff.Sleep(ctx, stream.retry) != nil ||
			!r.follow(ctx, stream, in, handle) {
			return outcome{err: errCutShort}
		}
		if stream.lastID != before || stream.steady {
			tries = 0
		}
	}
	return result
}

var errOldTransport = errors.New("it speaks only the older HTTP+SSE transport; " +
	"the person must put its Streamable HTTP address, which often ends in /mcp, in server_url")

// listen opens the stream of what the server sends unasked, and waits until it is open.
// A server drops what it has no stream for, so a tool that asks the client something would wait in vain.
func (r *remote) listen(in *session) {
	opened := make(chan struct{})
	go r.keepListening(&events{opened: sync.OnceFunc(func() { close(opened) })}, in)
	closesWithin(openTimeout, opened)
}

// keepListening relays that stream for as long as the session lasts.
func (r *remote) keepListening(stream *events, in *session) {
	delay := firstRetry
	handle := func(data []byte) bool {
		r.deliver(data)
		delay = firstRetry
		return true
	}
	for r.current() == in && r.follow(r.ctx, stream, in, handle) {
		if stream.steady {
			delay = firstRetry
		}
		if backoff.Sleep(r.ctx, max(delay, stream.retry)) != nil {
			return
		}
		delay = min(2*delay, backoff.Slowest)
		r.upstream.ForgetTools() // the notice of a change may have fallen in the gap
	}
}
