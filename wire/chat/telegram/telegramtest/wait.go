package telegramtest

import (
	"context"
	"fmt"
	"net/http"
	"strings"
	"time"
)

// WaitLimit is how long a wait lasts when its context has no deadline.
const WaitLimit = 30 * time.Second

// WaitMessage returns the first message from the bot that matches as it now stands, whether it is already in the
// chat or comes later. It looks at a message again after each edit.
func (s *Server) WaitMessage(ctx context.Context, match func(Message) bool) (Message, error) {
	return s.waitMessage(ctx, "a matching message", match)
}

// WaitCard waits for a message that has buttons and contains text.
func (s *Server) WaitCard(ctx context.Context, text string) (Message, error) {
	return s.waitMessage(ctx, fmt.Sprintf("a card with %q", text), func(m Message) bool {
		return m.IsCard() && !m.Deleted && strings.Contains(m.Text, text)
	})
}

// WaitNext waits for the first message from the bot with an id above after, such as an Update's MessageID.
func (s *Server) WaitNext(ctx context.Context, after int) (Message, error) {
	return s.waitMessage(ctx, fmt.Sprintf("a message after number %d", after), func(m Message) bool { return m.ID > after })
}

// WaitPrompt waits for a force_reply message newer than card.
func (s *Server) WaitPrompt(ctx context.Context, card Message) (Message, error) {
	return s.waitMessage(ctx, "a force_reply prompt", func(m Message) bool { return m.ForceReply && m.ID > card.ID })
}

// WaitDocument waits for a file that contains text.
func (s *Server) WaitDocument(ctx context.Context, text string) (Message, error) {
	return s.waitMessage(ctx, fmt.Sprintf("a file with %q", text), func(m Message) bool {
		return m.Document != nil && strings.Contains(string(m.Document.Content), text)
	})
}

// WaitEdit waits for a message to be edited beyond this snapshot of it.
func (s *Server) WaitEdit(ctx context.Context, before Message) (Message, error) {
	return s.waitMessage(ctx, fmt.Sprintf("an edit of message %d", before.ID), func(m Message) bool {
		return m.ID == before.ID && m.Edits > before.Edits
	})
}

// WaitClosed waits for a card to lose its buttons.
func (s *Server) WaitClosed(ctx context.Context, card Message) (Message, error) {
	return s.waitMessage(ctx, fmt.Sprintf("card %d to lose its buttons", card.ID), func(m Message) bool {
		return m.ID == card.ID && !m.IsCard()
	})
}

// WaitToast waits for the bot's answer to a tap.
func (s *Server) WaitToast(ctx context.Context, tap Update) (Toast, error) {
	var toast Toast
	err := s.until(ctx, "the answer to a tap", func() bool {
		asked := s.queries[tap.QueryID]
		if asked == nil || asked.toast == nil {
			return false
		}
		toast = *asked.toast
		return true
	})
	return toast, err
}

// WaitConfirmed waits until the bot's offset has passed an update, which is how a bot says that it has handled it.
func (s *Server) WaitConfirmed(ctx context.Context, update Update) error {
	return s.until(ctx, fmt.Sprintf("update %d to be confirmed", update.ID), func() bool { return update.entry.confirmed })
}

// WaitPoll waits until a getUpdates call is parked.
func (s *Server) WaitPoll(ctx context.Context) error {
	return s.until(ctx, "a long poll", func() bool { return s.updates.parked != nil })
}

// WaitCount waits until a method has been called at least n times.
func (s *Server) WaitCount(ctx context.Context, method string, n int) error {
	return s.until(ctx, fmt.Sprintf("call %d of %s", n, method), func() bool { return s.counts[method] >= n })
}

// WaitCall returns the first call, past or future, that matches. It sees each once, perhaps before it has a Status.
func (s *Server) WaitCall(ctx context.Context, match func(Call) bool) (Call, error) {
	return scan(ctx, s, "a matching call", match, func(i int) (Call, bool) {
		if i == len(s.calls) {
			return Call{}, false
		}
		return s.calls[i], true
	})
}

func (s *Server) waitMessage(ctx context.Context, what string, match func(Message) bool) (Message, error) {
	fromBot := func(m Message) bool { return m.FromBot && match(m) }
	return scan(ctx, s, what, fromBot, func(i int) (Message, bool) {
		if i == len(s.revisions) {
			return Message{}, false
		}
		return s.messages[s.revisions[i]-1], true
	})
}

// scan follows a growing log. match runs outside the lock, so it may call the Server.
func scan[T any](ctx context.Context, s *Server, what string, match func(T) bool, at func(int) (T, bool)) (T, error) {
	ctx, cancel := Bounded(ctx)
	defer cancel()
	for i := 0; ; i++ {
		var item T
		err := s.until(ctx, what, func() (there bool) {
			item, there = at(i)
			return there
		})
		if err != nil || match(item) {
			return item, err
		}
	}
}

// until waits for done, which runs under the lock.
func (s *Server) until(ctx context.Context, what string, done func() bool) error {
	ctx, cancel := Bounded(ctx)
	defer cancel()
	s.mu.Lock()
	defer s.mu.Unlock()
	for !done() {
		if s.changed == nil {
			s.changed = make(chan struct{})
		}
		changed := s.changed
		s.mu.Unlock()
		var err error
		select {
		case <-changed:
		case <-ctx.Done():
			err = context.Cause(ctx)
		case <-s.closed:
			err = http.ErrServerClosed
		}
		s.mu.Lock()
		if err != nil {
			return fmt.Errorf("waiting for %s: %w; the bot's last calls:%s", what, err, s.lastCalls())
		}
	}
	return nil
}

// Bounded gives a wait WaitLimit, unless the caller set a deadline.
func Bounded(ctx context.Context) (context.Context, context.CancelFunc) {
	if _, ok := ctx.Deadline(); ok {
		return ctx, func() {}
	}
	return context.WithTimeout(ctx, WaitLimit)
}

func (s *Server) notify() {
	if s.changed != nil {
		close(s.changed)
		s.changed = nil
	}
}

func (s *Server) lastCalls() string {
	var lines strings.Builder
	for _, call := range s.calls[max(len(s.calls)-10, 0):] {
		fmt.Fprintf(&lines, "\n  %s %d %s %.200q", call.Method, call.Status, call.Description, call.Params["text"])
	}
	return lines.String()
}
