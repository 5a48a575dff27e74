package link

import (
	"context"
	"errors"
	"net"
	"slices"
	"testing"
	"testing/synctest"
	"time"

	"proceed-mcp/state/approval"
	"proceed-mcp/state/fault"
)

// scripted connects a client to a broker that records a question with this much time left,
// and then says nothing. stop returns the calls that it got.
func scripted(remaining time.Duration) (client *Client, stop func() []Op) {
	near, far := net.Pipe()
	client = NewClient(Endpoint{})
	client.session = startSession(newConn[Reply, Call](near))
	heard := make(chan []Op)
	go func() {
		var ops []Op
		conn := newConn[Call, Reply](far)
		for call, err := conn.Receive(); err == nil; call, err = conn.Receive() {
			if ops = append(ops, call.Op); call.Op == OpAsk {
				conn.Send(&Reply{Seq: call.Seq, View: &approval.View{Resolution: approval.Pending}, Waiting: "note", RemainingMillis: remaining.Milliseconds()})
			}
		}
		heard <- ops
	}()
	return client, func() []Op { client.Close(); return <-heard }
}

func TestAClientKeepsTheDeadlineWhenTheBrokerIsSilent(t *testing.T) {
	t.Parallel()
	for name, test := range map[string]struct {
		origin                    approval.Origin
		lifetime, remaining, want time.Duration
	}{
		"a new request":                       {approval.FromTool, time.Minute, time.Minute, time.Minute},
		"a rejoined one":                      {approval.FromTool, time.Hour, 35 * time.Second, 35 * time.Second},
		"a hosted item with a longer expiry":  {approval.FromHosted, time.Minute, time.Hour, time.Hour},
		"a hook whose question was made late": {approval.FromHook, time.Minute, time.Hour, time.Minute},
	} {
		synctest.Test(t, func(t *testing.T) {
			client, stop := scripted(test.remaining)
			defer stop()
			start := time.Now()
			var reports []time.Duration
			wait := &Wait{Prompt: question(test.lifetime), Ticket: approval.NewTicket()}
			wait.Origin, wait.Progress = test.origin, func(string) { reports = append(reports, time.Since(start)) }
			err := client.Await(t.Context(), wait)
			if waited := time.Since(start); !fault.Is(err, fault.BrokerUnavailable) || waited != test.want+deadlineGrace {
				t.Errorf("%s: %v after %v", name, err, waited)
			}
			if want := []time.Duration{10 * time.Second, 20 * time.Second, 30 * time.Second}; len(reports) < 3 || !slices.Equal(reports[:3], want) {
				t.Errorf("%s: progress at %v", name, reports)
			}
		})
	}
}

func TestOnlyABoundQuestionIsWithdrawnWhenItsCallerLeaves(t *testing.T) {
	t.Parallel()
	for origin, want := range map[approval.Origin][]Op{
		approval.FromGate:   {OpAsk, OpLeave, OpCancel},
		approval.FromHosted: {OpAsk, OpLeave},
	} {
		synctest.Test(t, func(t *testing.T) {
			client, stop := scripted(time.Hour)
			ctx, cancel := context.WithTimeout(t.Context(), time.Second)
			defer cancel()
			prompt := question(time.Hour)
			prompt.Origin = origin
			_, err := client.Ask(ctx, prompt)
			if got := stop(); !errors.Is(err, context.DeadlineExceeded) || !slices.Equal(got, want) {
				t.Errorf("%s: %v, after the calls %v", origin, err, got)
			}
		})
	}
}

func TestACallOnAConnectionThatWasDeadAlreadyFailsLikeAnyOther(t *testing.T) {
	t.Parallel()
	listener, port := listen(t)
	go func() {
		for socket, err := listener.Accept(); err == nil; socket, err = listener.Accept() {
			_ = socket.Close()
		}
	}()
	near, far := net.Pipe()
	client := NewClient(Endpoint{Port: port})
	defer client.Close()
	client.session = startSession(newConn[Reply, Call](near))
	go func() {
		_, _ = far.Read(make([]byte, 1))
		_ = far.Close()
	}()
	ctx, cancel := context.WithTimeout(t.Context(), 30*time.Second)
	defer cancel()
	if _, err := client.Ask(ctx, question(time.Hour)); !fault.Is(err, fault.BrokerUnavailable) {
		t.Errorf("got %v, want BROKER_UNAVAILABLE", err)
	}
}

func TestAPeerThatStopsReadingIsDropped(t *testing.T) {
	t.Parallel()
	synctest.Test(t, func(t *testing.T) {
		near, far := net.Pipe()
		defer near.Close()
		conn, start := newConn[Call, Reply](far), time.Now()
		conn.Send(&Reply{})
		if _, err := conn.Receive(); err == nil || time.Since(start) != stallTimeout {
			t.Errorf("%v after %v", err, time.Since(start))
		}
	})
}
