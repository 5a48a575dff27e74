// Package rig drives the built binary as real processes, on a throwaway state folder and fakes of both chats.
// Tests use it through package rigtest; the soak test and the benchmark use it directly.
package rig

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"sync"

	"proceed-mcp/wire/chat/slack/slacktest"
	"proceed-mcp/wire/chat/telegram/telegramtest"
)

// The broker's settings.
const (
	TokenVariable  = "PROCEED_TELEGRAM_BOT_TOKEN"
	APIURLVariable = "PROCEED_TELEGRAM_API_URL"

	SlackBotTokenVariable = "PROCEED_SLACK_BOT_TOKEN"
	SlackAppTokenVariable = "PROCEED_SLACK_APP_TOKEN"
	SlackAPIURLVariable   = "PROCEED_SLACK_API_URL"
)

// Rig is one installation. Fake, Token and Env may be changed between starts; processes get them as they then are.
type Rig struct {
	Binary   string
	Dir      string // scratch space, removed by Close
	WorkDir  string // where every process starts; Dir if empty
	Home     string // the HOME of every process
	StateDir string
	Port     int
	Fake     *telegramtest.Server
	Token    string   // given to the broker alone; empty for none
	Env      []string // NAME=value pairs for every process

	Slack    *slacktest.Server
	UseSlack bool // gives the broker Slack's tokens

	reservation io.Closer

	mu        sync.Mutex
	broker    *Process
	processes []*Process
	addresses []io.Closer
}

// New prepares a rig with a running fake, a reserved port and no state folder yet.
func New(binary string, bot telegramtest.Config) (*Rig, error) {
	port, reservation, err := reservePort()
	if err != nil {
		return nil, err
	}
	dir, err := os.MkdirTemp("", "proceed-rig-")
	if err != nil {
		return nil, errors.Join(err, reservation.Close())
	}
	fake := telegramtest.Start(bot)
	r := &Rig{
		Binary: binary, Dir: dir, Home: filepath.Join(dir, "home"), StateDir: filepath.Join(dir, "state"),
		Port: port, Fake: fake, Token: fake.Token, Slack: slacktest.Start(slacktest.Config{}), reservation: reservation,
	}
	if err := os.Mkdir(r.Home, 0o700); err != nil {
		return nil, errors.Join(err, r.Close())
	}
	return r, nil
}

// Paired is New, Init, Serve and Pair: a broker with the owner "default", ready to be asked.
func Paired(ctx context.Context, binary string) (*Rig, error) {
	r, err := New(binary, telegramtest.Config{})
	if err != nil {
		return nil, err
	}
	if err = r.Init(ctx); err == nil {
		_, err = r.Serve(ctx)
	}
	if err == nil {
		err = r.Pair(ctx)
	}
	if err != nil {
		return nil, errors.Join(err, r.Close())
	}
	return r, nil
}

// Close kills every process that the rig started, stops the fake and removes the files.
func (r *Rig) Close() error {
	for _, process := range r.Processes() {
		process.Kill()
	}
	r.Fake.Close()
	r.Slack.Close()
	err := r.reservation.Close()
	for _, reservation := range r.addresses {
		err = errors.Join(err, reservation.Close())
	}
	return errors.Join(err, os.RemoveAll(r.Dir))
}

// Processes lists all that the rig has started, running or not.
func (r *Rig) Processes() []*Process {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.processes[:len(r.processes):len(r.processes)]
}

// Command prepares proceed-mcp with args. Adjust it, then Launch or Run it.
func (r *Rig) Command(args ...string) *exec.Cmd { return r.Program(r.Binary, args...) }

// Program prepares any program. It inherits PATH and nothing else, so it finds no real token, proxy or settings,
// and whatever it starts in turn is pointed at the fake.
func (r *Rig) Program(path string, args ...string) *exec.Cmd {
	cmd := exec.Command(path, args...)
	cmd.Dir = cmp.Or(r.WorkDir, r.Dir)
	cmd.Env = append([]string{
		"PATH=" + os.Getenv("PATH"),
		"HOME=" + r.Home, "USERPROFILE=" + r.Home, "APPDATA=" + filepath.Join(r.Home, "AppData", "Roaming"),
		"TMPDIR=" + r.Dir, "TMP=" + r.Dir,
		"GORACE=halt_on_error=1 atexit_sleep_ms=0",
		"PROCEED_STATE_DIR=" + r.StateDir,
		APIURLVariable + "=" + r.Fake.URL,
		SlackAPIURLVariable + "=" + r.Slack.URL,
	}, r.Env...)
	return cmd
}

// Run runs a prepared command to its end. Without a Stdin it reads nothing. A non-zero exit code is not an error.
func (r *Rig) Run(ctx context.Context, cmd *exec.Cmd) (Result, error) {
	if cmd.Stdin == nil {
		cmd.Stdin = strings.NewReader("")
	}
	process, err := r.Launch(cmd)
	if err != nil {
		return Result{}, err
	}
	defer process.Kill()
	return process.Wait(ctx)
}

// Succeed runs proceed-mcp with args and returns its stdout. A non-zero exit code is an error.
func (r *Rig) Succeed(ctx context.Context, args ...string) (string, error) {
	result, err := r.Run(ctx, r.Command(args...))
	if err == nil && result.Code != 0 {
		err = fmt.Errorf("proceed-mcp %s: %v", strings.Join(args, " "), result)
	}
	return result.Stdout, err
}

// Init makes the state folder, on the rig's port.
func (r *Rig) Init(ctx context.Context) error {
	_, err := r.Succeed(ctx, "init", "--port", strconv.Itoa(r.Port))
	return err
}
