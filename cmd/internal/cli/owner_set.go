package cli

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"proceed-mcp/cmd/internal/doctor"
	"proceed-mcp/state/approval"
	"proceed-mcp/state/fault"
	"proceed-mcp/state/home"
)

// ownerSettings are the flags of owner add and owner set. An empty value, as from an unset variable, is an error.
type ownerSettings struct {
	Person    *string       `help:"Who it acts for. They get its questions and turns, and cannot be one of several approvers." placeholder:"NAME"`
	Approvers approverNames `help:"Send its questions to these people. The default is its person, or else the first." placeholder:"A,B"`
	Label     *string       `help:"Shown on cards when the caller gives no label. The default is the id." placeholder:"L"`
}

func (s *ownerSettings) check() (err error) {
	switch {
	case s.Label != nil && *s.Label == "":
		return fault.New(fault.InvalidArgument, "--label is empty; give it text, or leave it out")
	case s.Person != nil && *s.Person == "":
		return fault.New(fault.InvalidArgument, "--person is empty; name somebody, or leave it out")
	}
	s.Approvers, err = s.Approvers.distinct()
	return err
}

func (s *ownerSettings) apply(label *string, ties *approval.Ties) {
	if s.Label != nil {
		*label = *s.Label
	}
	if s.Person != nil {
		ties.Person = *s.Person
	}
	if s.Approvers != nil {
		ties.Approvers = s.Approvers
	}
}

type ownerAddCmd struct {
	ID string `arg:"" help:"1 to 64 of a-z, 0-9, _ and -."`
	ownerSettings
}

func (c *ownerAddCmd) Run(ctx context.Context, dir stateDir) error {
	if err := c.check(); err != nil {
		return err
	}
	state, err := home.Open(string(dir))
	if err != nil {
		return err
	}
	var label string
	var ties approval.Ties
	c.apply(&label, &ties)
	if err := state.AddTiedOwner(c.ID, label, ties); err != nil {
		return err
	}
	fmt.Printf("Added owner %s. Ask as it with --owner %[1]s.\n", c.ID)
	// The owner works without this, and the broker's history then has it a few seconds later.
	_, _ = announceOwners(ctx, dir)
	explainTies(ctx, dir, c.ID, ties)
	return nil
}

type ownerSetCmd struct {
	ID string `arg:"" help:"The owner to change."`
	ownerSettings
	NoPerson    bool `help:"Make it a shared owner again."`
	NoApprovers bool `help:"Drop its list of approvers."`
}

func (c *ownerSetCmd) Run(ctx context.Context, dir stateDir) error {
	switch {
	case c.NoPerson && c.Person != nil, c.NoApprovers && c.Approvers != nil:
		return fault.New(fault.InvalidArgument, "a flag and its --no- form contradict each other; give one of them")
	case c.Person == nil && c.Approvers == nil && c.Label == nil && !c.NoPerson && !c.NoApprovers:
		return fault.New(fault.InvalidArgument, "there is nothing to change; give --person, --approvers or --label")
	}
	if err := c.check(); err != nil {
		return err
	}
	state, err := home.Open(string(dir))
	if err != nil {
		return err
	}
	var changed approval.Ties
	err = state.ChangeOwner(c.ID, func(label *string, ties *approval.Ties) {
		if c.NoPerson {
			ties.Person = ""
		}
		if c.NoApprovers {
			ties.Approvers = nil
		}
		c.apply(label, ties)
		changed = *ties
	})
	if err != nil {
		return err
	}
	if _, err := announceOwners(ctx, dir); err != nil {
		return fault.New(fault.BrokerUnavailable, "owner %s is changed, but the broker was not told (%v); restart it",
			c.ID, err)
	}
	fmt.Printf("Changed owner %s, from its next question on.\n", c.ID)
	explainTies(ctx, dir, c.ID, changed)
	return nil
}

// explainTies only warns of unpaired names, because an owner may be added before its people pair.
func explainTies(ctx context.Context, dir stateDir, id string, ties approval.Ties) {
	people, err := readPeople(ctx, dir)
	switch unpaired := slices.DeleteFunc(ties.Names(), people.Has); {
	case err != nil && len(ties.Names()) > 0:
		warn("could not check that its people are paired: %v", err)
	case len(unpaired) > 0:
		warn("not paired, and so not asked: %s; run proceed-mcp pair --name for each, "+
			"or proceed-mcp owner set %s with other names",
			strings.Join(unpaired, ", "), id)
	}
	if note := doctor.DescribeSharedOwner(id, ties, people); note != "" {
		fmt.Printf("Owner %s.\n", note)
	}
}
