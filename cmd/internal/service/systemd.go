package service

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"

	"proceed-mcp/state/fault"
	"proceed-mcp/state/home"
)

// unitTemplate is wanted by default.target, since a user manager never reaches multi-user.target.
// Exit 2 is an error in the settings, which no restart fixes.
const unitTemplate = `# Written by proceed-mcp. To change it, use: systemctl --user edit %s
[Unit]
Description=proceed-mcp broker
StartLimitIntervalSec=0

[Service]
ExecStart=%s serve --state-dir %s
Environment=%s
SyslogIdentifier=%[1]s
Restart=always
RestartSec=2
RestartPreventExitStatus=2

[Install]
WantedBy=default.target
`

// lingerMark exists if register turned lingering on, so that unregister turns off nobody else's choice.
const lingerMark = "enabled-linger"

type systemd struct{ target }

func (s systemd) String() string { return "systemd user unit " + s.name }

func (s systemd) unit() string { return s.name + ".service" }

func (s systemd) file() string {
	return filepath.Join(s.userHome, ".config", "systemd", "user", s.unit())
}

func (s systemd) define(program string) ([]byte, error) {
	if strconv.Quote(program) != `"`+program+`"` || strings.Contains(program, "'") {
		return nil, fault.New(fault.InvalidArgument, "systemd cannot start %q, because of a quote, "+
			"backslash or control character in its path; move the program", program)
	}
	// systemd expands % everywhere, and $ in arguments only.
	quote := func(text string) string { return strings.ReplaceAll(strconv.Quote(text), "%", "%%") }
	return fmt.Appendf(nil, unitTemplate, s.name, quote(program), strings.ReplaceAll(quote(s.stateDir), "$", "$$"),
		quote("HOME="+s.userHome)), nil
}

func systemctl(ctx context.Context, args ...string) error {
	_, err := runManager(ctx, "systemctl", append([]string{"--user"}, args...)...)
	return err
}

func (systemd) available(ctx context.Context) error {
	if _, err := exec.LookPath("systemctl"); err != nil {
		return errors.New("systemd is not installed")
	}
	return systemctl(ctx, "show", "--property=Version")
}

// register names the unit by its path, which works for a manager with another XDG_CONFIG_HOME too.
func (s systemd) register(ctx context.Context) error {
	if err := systemctl(ctx, "enable", s.file()); err != nil {
		return err
	}
	// A system may refuse, and lifetime then says so.
	if !lingers(ctx) && loginctl(ctx, "enable-linger") == nil {
		return s.store.Put(lingerMark, nil)
	}
	return nil
}

func (s systemd) unregister(ctx context.Context) error {
	if err := systemctl(ctx, "disable", s.unit()); err != nil {
		return err
	}
	_ = systemctl(ctx, "reset-failed", s.unit()) // fails unless the unit had failed
	wants := filepath.Join(filepath.Dir(s.file()), "default.target.wants")
	_ = os.Remove(wants) // fails while another unit is enabled, which may need lingering
	_, err := os.Stat(wants)
	othersEnabled := err == nil
	if _, err := os.Stat(s.path(lingerMark)); err == nil && !othersEnabled {
		_ = loginctl(ctx, "disable-linger") // it does no harm if it stays on
	}
	return removeFile(s.path(lingerMark))
}

func (s systemd) state(ctx context.Context) (registered, running bool, err error) {
	output, err := runManager(ctx, "systemctl", "--user", "show", "--property=ActiveState,UnitFileState", s.unit())
	return strings.Contains(output, "UnitFileState=enabled\n"), strings.Contains(output, "ActiveState=active\n"), err
}

func (s systemd) start(ctx context.Context) error { return systemctl(ctx, "start", s.unit()) }

func (s systemd) stop(ctx context.Context) error {
	err := systemctl(ctx, "stop", s.unit())
	// systemd refuses to stop a unit that it has not loaded.
	if _, running, stateErr := s.state(ctx); stateErr == nil && !running {
		return nil
	}
	return err
}

func (systemd) lifetime(ctx context.Context) string {
	if lingers(ctx) {
		return "It starts at boot, stays when you log out, and comes back after a crash."
	}
	return "It starts when you log in and comes back after a crash, but stops when you log out. To keep it running, " +
		"an administrator can run loginctl enable-linger for your account."
}

func loginctl(ctx context.Context, verb string) error {
	_, err := runManager(ctx, "loginctl", "--no-ask-password", verb, strconv.Itoa(os.Getuid()))
	return err
}

func lingers(ctx context.Context) bool {
	output, _ := runManager(ctx, "loginctl", "show-user", "--property=Linger", strconv.Itoa(os.Getuid()))
	return strings.Contains(output, "Linger=yes")
}

// logs leaves out --user, which finds nothing where the journal is not split by account.
func (s systemd) logs(ctx context.Context, output io.Writer, lines int, follow bool) error {
	cmd := exec.CommandContext(ctx, "journalctl", "--user-unit", s.unit(), "--no-pager", "--quiet", "--output=cat",
		"--lines", strconv.Itoa(lines))
	if follow {
		cmd.Args = append(cmd.Args, "--follow")
	}
	cmd.Env, cmd.Stdout, cmd.Stderr = home.ChildEnviron(), output, output
	if err := cmd.Run(); err != nil && ctx.Err() == nil {
		return fault.New(fault.BrokerUnavailable, "journalctl failed: %v", err)
	}
	return nil
}
