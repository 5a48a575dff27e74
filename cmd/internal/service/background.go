package service

import (
	"context"
	"fmt"
	"os"
	"os/exec"

	"proceed-mcp/state/home"
)

// background is a detached process, for a session with no service manager. Its definition is the program's path.
type background struct{ target }

func (background) String() string { return "background broker" }

func (b background) file() string { return b.path("background") }

func (background) define(program string) ([]byte, error) { return []byte(program), nil }

func (background) available(context.Context) error { return nil }

func (background) register(context.Context) error { return nil }

func (background) unregister(context.Context) error { return nil }

func (b background) state(context.Context) (registered, running bool, err error) {
	return true, len(b.processes()) > 0, nil
}

func (b background) start(ctx context.Context) error {
	program, err := os.ReadFile(b.file())
	if err != nil {
		return err
	}
	cmd := exec.Command(string(program), "service", "run", "--state-dir", b.stateDir)
	cmd.Dir, cmd.Env, cmd.SysProcAttr = b.userHome, home.ChildEnviron(), detached()
	if err := cmd.Start(); err != nil {
		return fmt.Errorf("cannot start the broker (%w); run proceed-mcp setup", err)
	}
	alive, ended := context.WithCancel(ctx)
	defer ended()
	go func() {
		_ = cmd.Wait() // the log says why
		ended()
	}()
	_ = poll(alive, startTimeout, func() bool { return len(b.processes()) > 0 }) // the caller learns how the start went
	return nil
}

func (b background) stop(ctx context.Context) error { return b.stopProcesses(ctx) }

func (background) lifetime(context.Context) string {
	return "It outlives this terminal, but not a reboot or a crash, and on some systems not a logout. After one, " +
		"proceed-mcp service restart starts it again."
}
