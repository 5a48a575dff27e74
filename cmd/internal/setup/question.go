package setup

import (
	"context"
	"fmt"
	"slices"
	"time"

	"proceed-mcp/cmd/internal/brokerlink"
	"proceed-mcp/state/approval"
	"proceed-mcp/state/fault"
	"proceed-mcp/state/home"
	"proceed-mcp/wire/link"
)

const testLifetime = 5 * time.Minute

// askTestQuestion takes any answer of the person's as proof that questions and answers arrive.
func (s *Setup) askTestQuestion(ctx context.Context) error {
	owners, err := s.state.OwnerIDs()
	if err != nil {
		return err
	}
	var owner string
	if len(owners) > 0 && !slices.Contains(owners, home.DefaultOwner) {
		owner = owners[0]
	}
	client, err := brokerlink.AsOwner(s.state, owner)
	if err != nil {
		return err
	}
	defer client.Close()
	fmt.Println("\nSending a test question. Tap Approve in the chat.")
	var told string
	view, err := client.Ask(ctx, link.Prompt{
		Question: approval.Question{
			Origin: approval.FromAsk, LifetimeMillis: testLifetime.Milliseconds(),
			Action: "Test question from proceed-mcp setup", Context: "Nothing runs, whatever you answer.",
		},
		Progress: func(note string) {
			if note != told {
				told = note
				fmt.Println(note)
			}
		},
	})
	switch {
	case err != nil:
		return err
	case view.Resolution == approval.Expired || view.Resolution == approval.Cancelled:
		return fault.New(fault.NotDelivered, "the test question got no answer; if it did not arrive, "+
			"proceed-mcp doctor says why")
	case view.DecidedBy != nil && *view.DecidedBy == approval.ByRule:
		return fault.New(fault.NotDelivered,
			"one of your rules answered the test question, so the chat was not tried; "+
				"see proceed-mcp rules check")
	}
	fmt.Printf("Your answer arrived: %s.\n", view.Resolution)
	return nil
}
