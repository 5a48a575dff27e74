package cli

import (
	"fmt"
	"runtime/debug"
	"slices"
	"strings"

	"github.com/alecthomas/kong"

	"proceed-mcp/cmd/internal/brokerlink"
	"proceed-mcp/cmd/internal/program"
	"proceed-mcp/state/fault"
	"proceed-mcp/state/home"
	"proceed-mcp/wire/agent/agents"
	"proceed-mcp/wire/agent/connect"
)

type connectCmd struct {
	Client string   `arg:"" enum:"${clients}" help:"One of ${enum}."`
	Names  []string `arg:"" optional:"" name:"name" help:"After --gate: only these servers, as a,b."`

	Hook         bool     `help:"Also send its permission prompts to you (for ${hosts})."`
	NoGuard      bool     `help:"With --hook: leave out the guard, which asks about risky acts in every mode."`
	Follow       bool     `help:"With --hook: send you the agent's last message when it stops, and pass on your reply."`
	NoFollow     bool     `help:"With --hook: stop doing that. Otherwise an earlier --follow stays."`
	Gate         gateFlag `help:"Also put its other MCP servers behind the gate: all, or those named next."`
	PassReadOnly bool     `help:"With --gate: do not ask about the tools that a server calls read-only."`
	Remove       bool     `help:"Undo all that connect did to this client."`
	Write        bool     `help:"Change the client's files, with a backup, instead of printing the change."`
	V1           bool     `name:"v1" help:"Use the shape of OpenCode V1, whatever the file has."`
	ownerFlag
}

// gateFlag is a switch that may have a value: --gate=a,b.
type gateFlag struct {
	on    bool
	names []string
}

var _ kong.BoolMapperValue = (*gateFlag)(nil)

func (*gateFlag) IsBool() bool { return true }

func (g *gateFlag) Decode(ctx *kong.DecodeContext) error {
	g.on = true
	if ctx.Scan.Peek().Type == kong.FlagValueToken {
		g.names = append(g.names, ctx.Scan.Pop().String())
	}
	return nil
}

func (c *connectCmd) Run(dir stateDir) error {
	// A client's file of many megabytes is read several times. Each copy should go before the next one comes.
	debug.SetGCPercent(25)
	plan, err := c.plan(dir)
	if err != nil {
		return err
	}
	if c.Write {
		return writePlan(plan, c.Remove)
	}
	if !c.Remove {
		if err := printSnippets(plan); err != nil {
			return err
		}
	}
	if c.Remove || c.Gate.on {
		if err := printChanges(plan, c.Remove); err != nil {
			return err
		}
	}
	fmt.Println("Nothing was changed. Add --write to have this done.")
	printNotes(plan)
	return nil
}

func (c *connectCmd) checkFlags() error {
	var problem string
	hookOptions := c.NoGuard || c.Follow || c.NoFollow
	switch {
	case c.Remove && (c.Hook || hookOptions || c.Gate.on || c.PassReadOnly || c.V1 || len(c.Names) > 0):
		problem = "--remove undoes all that connect did, so it goes only with --write; " +
			"connect again afterwards for the parts that you want"
	case !c.Hook && hookOptions:
		problem = "--no-guard, --follow and --no-follow go with --hook; add it"
	case c.Follow && c.NoFollow:
		problem = "--follow and --no-follow contradict each other; leave one out"
	case !c.Gate.on && c.PassReadOnly:
		problem = "--pass-read-only goes with --gate; add it"
	case !c.Gate.on && len(c.Names) > 0:
		problem = fmt.Sprintf("connect takes one client, and the names of servers only after --gate; leave out %q",
			c.Names[0])
	default:
		return nil
	}
	return fault.New(fault.InvalidArgument, "%s", problem)
}

func (c *connectCmd) plan(dir stateDir) (plan connect.Plan, err error) {
	if err := c.checkFlags(); err != nil {
		return plan, err
	}
	setup := connect.Setup{
		StateDir: string(dir), Owner: c.Owner, V1: c.V1,
		Hook: c.Hook, Guard: !c.NoGuard, Follow: c.Follow, NoFollow: c.NoFollow,
		Gate: c.Gate.on, PassReadOnly: c.PassReadOnly,
	}
	for _, list := range slices.Concat(c.Gate.names, c.Names) {
		for name := range strings.SplitSeq(strings.Trim(list, ", "), ",") {
			setup.GateNames = append(setup.GateNames, strings.TrimSpace(name))
		}
	}
	if setup.Program, err = program.Path(); err != nil {
		return plan, fault.New(fault.InvalidArgument, "cannot tell where this program is: %v; run it by its full path",
			err)
	}
	client, err := connect.Locate(agents.Named(c.Client))
	if err != nil {
		return plan, err
	}
	if c.Remove {
		return setup.Removal(client), nil
	}
	if brokerlink.OnNetwork() {
		plan, err = setup.Plan(client)
		plan.Notes = append(plan.Notes, "Start the agent with PROCEED_URL and PROCEED_TOKEN set. "+
			"If it withholds variables from its MCP servers, as Codex does, pass both on in each entry that "+
			"runs proceed-mcp.")
		return plan, err
	}
	vacant := home.Vacant(string(dir))
	if !vacant {
		if setup.Owner, err = c.pinnedOwner(dir); err != nil {
			return plan, err
		}
	}
	plan, err = setup.Plan(client)
	if vacant {
		plan.Notes = append(plan.Notes, "There is no broker yet. Start one with: proceed-mcp setup")
	}
	return plan, err
}

// pinnedOwner names the owner, so that the client keeps working when another is added.
func (c *connectCmd) pinnedOwner(dir stateDir) (string, error) {
	state, err := home.Open(string(dir))
	if err != nil {
		return "", err
	}
	if owners, err := state.OwnerIDs(); err != nil || len(owners) == 0 {
		return c.Owner, err
	}
	owner, err := state.Owner(c.Owner)
	if c.Owner == "" && owner.ID == home.DefaultOwner {
		return "", err
	}
	return owner.ID, err
}
