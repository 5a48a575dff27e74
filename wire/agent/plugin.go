package agent

import (
	"context"
	"errors"
	"io"
	"strconv"
	"strings"
	"time"

	"github.com/go-json-experiment/json/jsontext"
)

// Plugin is most of a Host for an agent that has no hooks, but loads the plugin that connect writes.
// Such a plugin leaves the hook's input open after the event, to say more on it.
type Plugin struct{}

// Timeout is nominal, since the plugin sets none.
func (Plugin) Timeout() time.Duration { return 10 * time.Minute }

// Reply is the verdict as it is.
func (Plugin) Reply(_ *Event, v Verdict) jsontext.Value {
	if v.Decision == Abstain && v.Message == "" {
		return nil
	}
	return Encode(struct {
		Decision Decision `json:"decision,omitzero"`
		Reason   string   `json:"reason,omitzero"`
		Stop     bool     `json:"stop,omitzero"`
		Message  string   `json:"message,omitzero"`
	}{v.Decision, v.Reason, v.Stop, v.Message})
}

// Turn leaves the desk free, since the plugin gives the agent the reply.
func (Plugin) Turn(e *Event, s Streams) Turn {
	return Turn{Message: e.LongText("last_assistant_message"), Deliver: func(ctx context.Context, text string) error {
		if err := PrintLine(s.Out, Encode(DecisionReply{"continue", text})); err != nil {
			return err
		}
		select {
		case why := <-e.pluginMessage():
			if why != "" {
				return errors.New("the agent refused it: " + why)
			}
			return nil
		case <-ctx.Done():
			return context.Cause(ctx)
		}
	}}
}

// ReadPlugin is ReadCommon, with what plugins add. A plugin's prompt is open at the desk, and it announces the answer.
func (e *Event) ReadPlugin(kinds map[string]EventKind) {
	e.ReadCommon()
	e.Kind = kinds[e.Name]
	process, _ := strconv.Atoi(string(e.Member("pid")))
	e.Process = func() int { return process }
	e.LastWords = func() string { return e.LongText("last_assistant_message") }
	e.Cause = e.LongText("cause")
	e.TakesMessage = e.Member("takes_message").Kind() == 't'
	if e.Kind != AtPrompt {
		return
	}
	e.PromptOpen = true
	e.WatchDesk = func() DeskCheck {
		said := e.pluginMessage()
		return func() bool { return len(said) > 0 && <-said != "" }
	}
}

// pluginMessage yields what the plugin writes after the event, once it has closed the input.
// The plugin writes only to say that a prompt was answered at the desk, or why a reply was refused.
func (e *Event) pluginMessage() <-chan string {
	said := make(chan string, 1)
	go func() {
		text, _ := io.ReadAll(io.LimitReader(e.source, 200)) // An input that breaks has ended too.
		said <- strings.TrimSpace(string(text))
	}()
	return said
}
