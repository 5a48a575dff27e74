package cli

import (
	"context"
	"fmt"
	"slices"

	"proceed-mcp/cmd/internal/doctor"
)

type doctorCmd struct {
	JSON bool `help:"Print the checks as JSON."`
}

func (*doctorCmd) Help() string {
	return "It changes nothing, and works with the broker running or stopped. " +
		"Exit 0: all is well; 3: something is unavailable; 4: the state folder is at fault."
}

type doctorReport struct {
	SchemaVersion int            `json:"schema_version"`
	Checks        []doctor.Check `json:"checks"`
}

func (c *doctorCmd) Run(ctx context.Context, dir stateDir) error {
	checks := doctor.Examine(ctx, string(dir), fullVersion())
	if ctx.Err() != nil {
		return exitUnavailable // the checks that it cut short would mislead
	}
	if c.JSON {
		if err := printJSONLine(doctorReport{SchemaVersion: 1, Checks: checks}); err != nil {
			return err
		}
	} else {
		for _, check := range checks {
			fmt.Printf("%-9s%-14s %s\n", check.State, check.Name, check.Message)
		}
	}
	found := func(state doctor.State) bool {
		return slices.ContainsFunc(checks, func(check doctor.Check) bool { return check.State == state })
	}
	switch {
	case found(doctor.Failed):
		return exitStorage
	case found(doctor.Blocked):
		return exitUnavailable
	default:
		return nil
	}
}
