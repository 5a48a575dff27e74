package gate

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"slices"
	"strings"
	"sync"
	"testing/synctest"
	"time"

	"proceed-mcp/state/approval"
	"proceed-mcp/state/policy/rules"
	"proceed-mcp/wire/link"
	"proceed-mcp/wire/mcp/jsonrpc"
	"proceed-mcp/wire/mcp/permit"
	"proceed-mcp/wire/mcp/servers"
	"proceed-mcp/wire/mcp/upstream"
)

// reporter is what testing.T and rapid.T share.
type reporter interface {
	Helper()
	Fatalf(format string, args ...any)
	Cleanup(func())
}

// harness is a gate between pipes, on a fake clock. The test plays the client, the server and the person,
// and each of its moves returns when the gate has nothing left to do.
type harness struct {
	reporter
	client, server *side
	served         chan error

	mu    sync.Mutex
	cards []*card
}

// side is one end of the gate.
type side struct {
	toGate       *io.PipeWriter
	deaf         chan struct{} // while it is open, this side reads nothing
	answersLists bool

	mu    sync.Mutex
	heard bytes.Buffer
}

type card struct {
	link.Prompt
	asker  context.Context
	answer chan approval.Resolution
}

type setup struct {
	approval, allowed string
	maxWait           time.Duration
}

func newHarness(t reporter, config setup) *harness {
	flag := func(value string) *string {
		if value == "" {
			return nil
		}
		return &value
	}
	policy, err := servers.PolicyFromFlags(flag(config.approval), flag(config.allowed))
	if err != nil {
		t.Fatalf("%v", err)
	}
	fromClient, clientWriter := io.Pipe()
	fromServer, serverWriter := io.Pipe()
	s := &harness{reporter: t, client: &side{toGate: clientWriter}, server: &side{toGate: serverWriter}, served: make(chan error, 1)}
	quiet := func(string, ...any) {}
	server := &permit.Server{Upstream: upstream.Attach("files", s.server, fromServer, quiet), Label: "files", Policy: policy}
	// With a policy that needs no list, the gate lists only for a grant's sake, and the harness answers that itself.
	s.server.answersLists = !policy.NeedsCatalog()
	caller := permit.NewCaller(approval.FromGate, "", "no-such-state", noRules, nil, quiet)
	gate := Gate{Server: server, Caller: caller, Broker: s, Lifetime: time.Hour, MaxWait: config.maxWait, Warn: quiet}
	go func() {
		s.served <- gate.Serve(context.Background(), fromClient, s.client)
		close(s.served)
	}()
	t.Cleanup(func() {
		s.client.Close()
		<-s.served
	})
	return s
}

func (s *side) Write(text []byte) (int, error) {
	if s.deaf != nil {
		<-s.deaf
	}
	if own, _ := jsonrpc.Parse(text); s.answersLists && own.Method == jsonrpc.ListTools && bytes.HasPrefix(own.ID, []byte(`"proceed-`)) {
		_, err := io.WriteString(s.toGate, resultLine(string(own.ID), `{"tools":[]}`)+"\n")
		return len(text), err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.heard.Write(text)
}

func (s *side) Close() error { return s.toGate.Close() }

func (s *side) say(line string) {
	_, _ = io.WriteString(s.toGate, line+"\n") // fails only after the gate has ended
	synctest.Wait()
}

// take returns the lines that arrived since it was last called.
func (s *side) take() []string {
	synctest.Wait()
	s.mu.Lock()
	defer s.mu.Unlock()
	defer s.heard.Reset()
	return strings.FieldsFunc(s.heard.String(), func(r rune) bool { return r == '\n' })
}

// hears wants exactly these lines. A line that starts with ~ need only be contained.
func (s *harness) hears(who *side, want ...string) []string {
	s.Helper()
	got := who.take()
	if !slices.EqualFunc(got, want, func(got, want string) bool {
		return got == want || want[0] == '~' && strings.Contains(got, want[1:])
	}) {
		s.Fatalf("heard %.400q\n want %.400q", got, want)
	}
	return got
}

func (s *harness) Ask(ctx context.Context, prompt link.Prompt) (approval.View, error) {
	prompt.Recorded(nil)
	prompt.ClientRequestID = "scripted"
	if err := prompt.Validate(); err != nil {
		return approval.View{}, err
	}
	asked := &card{Prompt: prompt, asker: ctx, answer: make(chan approval.Resolution)}
	s.mu.Lock()
	s.cards = append(s.cards, asked)
	s.mu.Unlock()
	for {
		select {
		case resolution := <-asked.answer:
			return approval.View{Resolution: resolution}, nil
		case <-time.After(link.ProgressInterval):
			prompt.Progress("Waiting.")
		case <-ctx.Done():
			return approval.View{}, ctx.Err()
		}
	}
}

// open lists the cards that can be answered.
func (s *harness) open() []*card {
	synctest.Wait()
	s.mu.Lock()
	defer s.mu.Unlock()
	s.cards = slices.DeleteFunc(s.cards, func(c *card) bool { return c.asker.Err() != nil })
	return slices.Clone(s.cards)
}

// shows wants this many open cards.
func (s *harness) shows(count int) []*card {
	s.Helper()
	open := s.open()
	if len(open) != count {
		s.Fatalf("%d cards are open, want %d; the client heard %.400q", len(open), count, s.client.take())
	}
	return open
}

func (c *card) resolve(resolution approval.Resolution) {
	c.answer <- resolution
	synctest.Wait()
}

func callLine(id any, tool, arguments string) string {
	return fmt.Sprintf(`{"jsonrpc":"2.0","id":%v,"method":"tools/call","params":{"name":%q,"arguments":%s}}`, id, tool, arguments)
}

func cancelLine(id any) string {
	return fmt.Sprintf(`{"jsonrpc":"2.0","method":"notifications/cancelled","params":{"requestId":%v}}`, id)
}

func resultLine(id any, result string) string {
	return fmt.Sprintf(`{"jsonrpc":"2.0","id":%v,"result":%s}`, id, result)
}

func noRules() (*rules.Set, error) { return nil, nil }
