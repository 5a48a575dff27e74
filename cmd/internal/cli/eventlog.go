package cli

import (
	"bytes"
	"context"
	"log/slog"
	"time"
)

// eventLog is serve's log. It never waits for stderr, since actors write to it.
func eventLog(level slog.Level) *slog.Logger { return slog.New(lineHandler{level: level}) }

// lineHandler writes "proceed-mcp: <time> <message> key=value ...", leaving the quoting to slog.
type lineHandler struct {
	// The broker logs without groups or preset attributes.
	slog.Handler
	level slog.Level
}

func (h lineHandler) Enabled(_ context.Context, level slog.Level) bool { return level >= h.level }

func (h lineHandler) Handle(ctx context.Context, record slog.Record) error {
	line := bytes.NewBufferString("proceed-mcp: " + record.Time.Format(time.DateTime) + " " + record.Message)
	if record.NumAttrs() > 0 {
		line.WriteByte(' ')
	}
	err := slog.NewTextHandler(line, &slog.HandlerOptions{ReplaceAttr: withoutBuiltins}).Handle(ctx, record)
	diagnostics.add(line.Bytes())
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
