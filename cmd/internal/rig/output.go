package rig

import (
	"context"
	"fmt"
	"regexp"
	"strings"
	"sync"

	"proceed-mcp/wire/chat/telegram/telegramtest"
)

// Output collects one stream of a process.
type Output struct {
	mu      sync.Mutex
	text    strings.Builder
	ended   bool
	changed chan struct{} // nil while nobody waits
}

func (o *Output) Write(p []byte) (int, error) {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.notify()
	return o.text.Write(p)
}

// String is everything written so far.
func (o *Output) String() string {
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.text.String()
}

// Wait returns the first match of a regular expression, and its groups, as soon as there is one.
// It fails at once if the process ends without writing it.
func (o *Output) Wait(ctx context.Context, pattern string) ([]string, error) {
	expression, err := regexp.Compile(pattern)
	if err != nil {
		return nil, err
	}
	ctx, cancel := telegramtest.Bounded(ctx)
	defer cancel()
	for {
		text, ended, changed := o.watch()
		if match := expression.FindStringSubmatch(text); match != nil {
			return match, nil
		}
		if ended {
			return nil, fmt.Errorf("the process ended without writing %#q; it wrote: %s", pattern, text)
		}
		select {
		case <-changed:
		case <-ctx.Done():
			return nil, fmt.Errorf("waiting for %#q: %w; so far: %s", pattern, ctx.Err(), text)
		}
	}
}

func (o *Output) watch() (text string, ended bool, changed <-chan struct{}) {
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.changed == nil {
		o.changed = make(chan struct{})
	}
	return o.text.String(), o.ended, o.changed
}

func (o *Output) end() {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.ended = true
	o.notify()
}

func (o *Output) notify() {
	if o.changed != nil {
		close(o.changed)
		o.changed = nil
	}
}
