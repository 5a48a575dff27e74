package setup

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"

	"proceed-mcp/wire/agent/connect"
)

// connectAgents offers each agent that needs it.
// One that cannot be connected holds up no other, and is named in failed.
func (s *Setup) connectAgents(ctx context.Context) (failed string, err error) {
	fmt.Println()
	agents := s.Agents()
	if len(agents) == 0 {
		fmt.Println("Found no coding agent here. To add one later, see: proceed-mcp connect --help")
	}
	// It is offered once, for all the agents that get hooks.
	offerFollow := sync.OnceValues(func() (bool, error) {
		return s.console.confirm(ctx, "When an agent finishes while you are away, "+
			"get its last message and reply from the chat?")
	})
	var titles []string
	for _, agent := range agents {
		if !s.needsConnecting(agent) {
			continue
		}
		offer := "Found " + agent.Title + ". Connect it? Its settings are backed up first."
		if agent.Connected {
			offer = agent.Title + " is connected, but its settings need repair. Repair them?"
		}
		accepted, err := s.console.confirm(ctx, offer)
		if err != nil {
			return "", err
		}
		if !accepted {
			fmt.Printf("Left %s as it is. To connect it, run setup with --yes, or see: proceed-mcp connect %s\n",
				agent.Title, agent.Name)
			continue
		}
		follow := false
		if agent.Hookable && !agent.Connected {
			if follow, err = offerFollow(); err != nil {
				return "", err
			}
		}
		if err := s.Connect(agent, follow); err != nil {
			fmt.Printf("Could not connect %s: %v\n", agent.Title, err)
			titles = append(titles, agent.Title)
		}
	}
	return strings.Join(titles, ", "), nil
}

// needsConnecting reports whether to offer an agent, and otherwise prints how it is connected.
// One that asks another broker is never offered, so even --yes does not move it.
func (s *Setup) needsConnecting(agent connect.Status) bool {
	switch {
	case !agent.Sound():
		return true
	case len(agent.StateDirs) > 0 && !slices.Contains(agent.StateDirs, s.StateDir):
		fmt.Printf("%s asks the broker of %s. To move it to this one, see: proceed-mcp connect %s\n", agent.Title,
			agent.StateDirs[0], agent.Name)
	default:
		fmt.Printf("%s is connected.\n", agent.Title)
	}
	for _, obstacle := range agent.Obstacles {
		fmt.Println("  " + obstacle.Text)
	}
	return false
}
