package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"

	"proceed-mcp/cmd/internal/brokerlink"
	"proceed-mcp/cmd/internal/program"
	"proceed-mcp/cmd/internal/service"
	"proceed-mcp/state/fault"
	"proceed-mcp/state/home"
)

type serviceCmd struct {
	Install   serviceInstallCmd   `cmd:"" help:"Start the broker now and at each login, with the stored tokens."`
	Uninstall serviceUninstallCmd `cmd:"" help:"Stop the broker and remove the service."`
	Restart   serviceRestartCmd   `cmd:"" help:"Start the broker anew, as after an upgrade. Waiting questions stay."`
	Stop      serviceStopCmd      `cmd:"" help:"Stop the broker, as prune needs. restart starts it."`
	Status    serviceStatusCmd    `cmd:"" help:"Say whether it runs; exit 3 if it does not, or is another version."`
	Logs      serviceLogsCmd      `cmd:"" help:"Print the broker's log."`
	Serve     serviceRunCmd       `cmd:"" name:"run" hidden:"" help:"What the service starts: serve, with its output in the log file."`
}

// ProvideService hands every subcommand the state folder's service.
func (*serviceCmd) ProvideService(dir stateDir) (*service.Service, error) {
	return service.For(string(dir))
}

type serviceInstallCmd struct{}

func (*serviceInstallCmd) Run(ctx context.Context, dir stateDir, s *service.Service) error {
	places, err := s.Store().Places()
	if err != nil {
		return err
	}
	if len(places) == 0 {
		return fault.New(fault.InvalidArgument, "no chat token is stored for %s, "+
			"and a service does not get this shell's variables; run proceed-mcp setup", dir)
	}
	path, err := program.Path()
	if err != nil {
		return err
	}
	backup, err := s.Install(ctx, path)
	printBackup(backup)
	if err != nil {
		return err
	}
	if err := restartService(ctx, dir, s); err != nil {
		return err
	}
	fmt.Println(s.Lifetime(ctx))
	return nil
}

func printBackup(path string) {
	if path != "" {
		fmt.Printf("Your own definition is now %s.\n", path)
	}
}

type serviceUninstallCmd struct {
	Forget bool `help:"Also remove the stored tokens."`
}

func (c *serviceUninstallCmd) Run(ctx context.Context, s *service.Service) error {
	outcome := "No service is installed for this state folder."
	if s.Installed() {
		outcome = "Removed the service."
	}
	backup, err := s.Uninstall(ctx)
	printBackup(backup)
	if err != nil {
		return err
	}
	fmt.Println(outcome)
	if places, err := s.Store().Places(); err != nil || len(places) == 0 {
		return err
	}
	if !c.Forget {
		fmt.Println("Your tokens are still stored. To remove them too, run: proceed-mcp service uninstall --forget")
		return nil
	}
	if err := s.Store().Forget(ctx); err != nil {
		return err
	}
	fmt.Println("Removed the stored tokens.")
	return nil
}

type serviceRestartCmd struct{}

func (*serviceRestartCmd) Run(ctx context.Context, dir stateDir, s *service.Service) error {
	return restartService(ctx, dir, s)
}

func restartService(ctx context.Context, dir stateDir, s *service.Service) error {
	if !s.Installed() {
		return service.ErrNotInstalled
	}
	state, err := home.Open(string(dir))
	if err != nil {
		return err
	}
	control, err := brokerlink.AsControl(state)
	if err != nil {
		return err
	}
	defer control.Close()
	health, err := s.Restart(ctx, state, control)
	if err := cmp.Or(service.CheckVersion(string(dir), fullVersion(), health, err), err); err != nil {
		return err
	}
	fmt.Printf("The broker runs (version %s, pending: %d).\n", health.Version, health.Pending)
	return nil
}

type serviceStopCmd struct{}

func (*serviceStopCmd) Run(ctx context.Context, s *service.Service) error {
	if err := s.Stop(ctx); err != nil {
		return err
	}
	fmt.Println("Stopped. To start it again, run: proceed-mcp service restart")
	return nil
}

type serviceStatusCmd struct{}

func (*serviceStatusCmd) Run(ctx context.Context, dir stateDir, s *service.Service) error {
	status, err := s.Status(ctx)
	if errors.Is(err, service.ErrNotInstalled) {
		return err
	}
	fmt.Printf("Service:  %s\nFile:     %s\n", status.Name, status.File)
	if err := cmp.Or(err, status.Fault()); err != nil {
		return err
	}
	fmt.Printf("State:    running. %s\n", s.Lifetime(ctx))
	control, err := controlClient(dir)
	if err != nil {
		return err
	}
	defer control.Close()
	health, err := control.Health(ctx)
	if err := service.CheckVersion(string(dir), fullVersion(), health, err); err != nil {
		return err
	}
	if err != nil {
		return fault.New(fault.BrokerUnavailable, "the service runs, but its broker does not answer; "+
			"it may be waiting for the keychain, which proceed-mcp service logs shows")
	}
	fmt.Printf("Broker:   version %s, pid %d\n", health.Version, health.PID)
	return nil
}

type serviceLogsCmd struct {
	Lines  uint16 `short:"n" default:"100" placeholder:"N" help:"Print the last N lines (default ${default})."`
	Follow bool   `short:"f" help:"Go on printing new lines."`
}

func (c *serviceLogsCmd) Run(ctx context.Context, s *service.Service) error {
	return s.Logs(ctx, os.Stdout, int(c.Lines), c.Follow)
}

type serviceRunCmd struct{}

func (*serviceRunCmd) Run(ctx context.Context, dir stateDir, s *service.Service) error {
	leave, err := s.AdoptProcess()
	if err != nil {
		return err
	}
	defer leave()
	// The error is logged before the lock goes, since whoever waits for that reads the log next.
	return exitCode(report((&serveCmd{}).Run(ctx, dir)))
}
