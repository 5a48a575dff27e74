package main

import (
	"bytes"
	"context"
	"io"
	"log/slog"
	"time"
)

const (
	logBacklog      = 8192
	logDrainTimeout = 200 * time.Millisecond
)

// eventLog writes serve's log from its own goroutine, and drops lines that find the backlog full:
// a reader that has stopped must not stop the broker.
type eventLog struct {
	lines   chan []byte
	drained chan struct{}
}

func newEventLog(output io.Writer) *eventLog {
	log := &eventLog{lines: make(chan []byte, logBacklog), drained: make(chan struct{})}
	go func() {
		defer close(log.drained)
		for line := <-log.lines; line != nil; line = <-log.lines {
			_, _ = output.Write(line) // there is nowhere left to report to
		}
	}()
	return log
}

func (l *eventLog) logger(level slog.Level) *slog.Logger {
	return slog.New(lineHandler{log: l, level: level})
}

func (l *eventLog) add(line []byte) {
	select {
	case l.lines <- line:
	default:
	}
}

func (l *eventLog) close() {
	l.add(nil)
	select {
	case <-l.drained:
	case <-time.After(logDrainTimeout):
	}
}

// lineHandler writes "proceed-mcp: <time> <message> key=value ...", leaving the quoting to slog.
type lineHandler struct {
	// The broker logs without groups or preset attributes.
	slog.Handler
	log   *eventLog
	level slog.Level
}

func (h lineHandler) Enabled(_ context.Context, level slog.Level) bool { return level >= h.level }

func (h lineHandler) Handle(ctx context.Context, record slog.Record) error {
	line := bytes.NewBufferString("proceed-mcp: " + record.Time.Format(time.DateTime) + " " + record.Message)
	if record.NumAttrs() > 0 {
		line.WriteByte(' ')
	}
	err := slog.NewTextHandler(line, &slog.HandlerOptions{ReplaceAttr: withoutBuiltins}).Handle(ctx, record)
	h.log.add(line.Bytes())
	return err
}

func withoutBuiltins(_ []string, attribute slog.Attr) slog.Attr {
	switch attribute.Key {
	case slog.TimeKey, slog.LevelKey, slog.MessageKey:
		return slog.Attr{}
	default:
		return attribute
	}
}
