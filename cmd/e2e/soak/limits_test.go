//go:build soak && linux

package soak_test

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"
	"golang.org/x/sys/unix"

	"proceed-mcp/cmd/internal/brokerlink"
	"proceed-mcp/cmd/internal/rig/rigtest"
	"proceed-mcp/state/approval"
	"proceed-mcp/state/fault"
	"proceed-mcp/state/home"
	"proceed-mcp/wire/chat/telegram/telegramtest"
	"proceed-mcp/wire/link"
)

// TestSoakTheRealLimitsHoldUnderAMemoryCap has one owner go past its half of each limit,
// in a broker that dies if it needs more than the cap.
func TestSoakTheRealLimitsHoldUnderAMemoryCap(t *testing.T) {
	const memoryCap = 768 << 20
	ask := func(details string) func(context.Context, *link.Client) error {
		return func(ctx context.Context, client *link.Client) error {
			wait := &link.Wait{Ticket: approval.NewTicket(), Reserve: true, Prompt: link.Prompt{Question: approval.Question{
				Origin: approval.FromHosted, ClientRequestID: "flood", Action: "Flood", Details: details, LifetimeMillis: time.Hour.Milliseconds(),
			}}}
			// Telegram refuses it, so the call returns, and its request stays pending.
			if err := client.Await(ctx, wait); !fault.Is(err, fault.NotDelivered) {
				return errors.Join(err, errors.New("the question was not left pending"))
			}
			return nil
		}
	}
	prepare := func(ctx context.Context, client *link.Client) error {
		_, err := client.Prepare(ctx, approval.NewTicket(), "")
		return err
	}
	for _, limit := range []struct {
		names         string
		room, clients int
		take          func(context.Context, *link.Client) error
	}{
		{"pending requests", 20_000, 8, ask("")},
		{"too much text", 127, 100, ask(strings.Repeat("x", approval.MaxDetailsBytes))},
		{"prepared handles", 50_000, 8, prepare},
		{"connections", 1_000, 1_001, prepare},
	} {
		t.Run(limit.names, func(t *testing.T) {
			r := rigtest.Paired(t)
			r.Succeed("owner", "add", "flooder")
			r.Check(unix.Prlimit(r.Broker().Cmd.Process.Pid, unix.RLIMIT_DATA, &unix.Rlimit{Cur: memoryCap, Max: memoryCap}, nil))
			r.Fake.FailBy(func(call telegramtest.Call) telegramtest.Fault {
				if call.Method == "sendDocument" || strings.HasPrefix(call.Params["text"], "Flood") {
					return telegramtest.Refuse(400, "Bad Request: refused")
				}
				return telegramtest.Fault{}
			})
			var clients []*link.Client
			for range limit.clients {
				state, err := home.Open(r.StateDir)
				r.Check(err)
				client, err := brokerlink.AsOwner(state, "flooder")
				r.Check(err)
				defer client.Close()
				clients = append(clients, client)
			}
			var filling errgroup.Group
			filling.SetLimit(100)
			for n := range limit.room {
				filling.Go(func() error { return limit.take(t.Context(), clients[n%len(clients)]) })
			}
			r.Check(filling.Wait())
			if err := limit.take(t.Context(), clients[len(clients)-1]); !fault.Is(err, fault.LimitExceeded) || !strings.Contains(fmt.Sprint(err), limit.names) {
				t.Errorf("one more gave %v", err)
			}

			other := r.Start("ask", "Still serving?", "--owner", "default")
			r.Tap(r.Card("Still serving?"), "Approve")
			if result := r.Wait(other); result.Code != 0 {
				t.Errorf("another owner's question: %v", result)
			}
		})
	}
}
