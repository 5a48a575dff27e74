//go:build interop && linux

package interop_test

import (
	"fmt"
	"net"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"golang.org/x/sys/unix"

	"proceed-mcp/cmd/internal/rig"
	"proceed-mcp/cmd/internal/rig/rigtest"
)

const (
	// agentsVariable names a folder in which to keep the agents between runs.
	agentsVariable = "PROCEED_INTEROP_AGENTS"
	jailedVariable = "PROCEED_INTEROP_JAILED"
)

// outsideJail installs a package, then runs the calling test again where the only network is loopback
// and no process outlives it. It returns false in that second run.
func outsideJail(t *testing.T, npmPackage string) bool {
	if os.Getenv(jailedVariable) != "" {
		furnishJail(t)
		return false
	}
	folder := os.Getenv(agentsVariable)
	if folder == "" {
		folder = t.TempDir()
	}
	if exec.Command("npm", "ls", "--prefix", folder, npmPackage).Run() != nil {
		if output, err := exec.Command("npm", "install", "--prefix", folder, "--save-exact", "--no-audit", npmPackage).CombinedOutput(); err != nil {
			t.Fatalf("npm install %s: %v\n%s", npmPackage, err, output)
		}
	}
	again := exec.Command(os.Args[0], "-test.v", "-test.run", "^"+t.Name()+"$")
	again.Env = []string{
		"PATH=" + filepath.Join(folder, "node_modules", ".bin") + ":" + os.Getenv("PATH"),
		rig.BinaryVariable + "=" + rigtest.Binary(t), jailedVariable + "=1",
	}
	again.SysProcAttr = &syscall.SysProcAttr{
		Cloneflags:  syscall.CLONE_NEWUSER | syscall.CLONE_NEWNET | syscall.CLONE_NEWPID | syscall.CLONE_NEWNS,
		UidMappings: []syscall.SysProcIDMap{{HostID: os.Getuid(), Size: 1}},
		GidMappings: []syscall.SysProcIDMap{{HostID: os.Getgid(), Size: 1}},
	}
	output, err := again.CombinedOutput()
	t.Logf("%s:\n%s", npmPackage, output)
	if err != nil || !strings.Contains(string(output), "--- PASS: "+t.Name()+" ") {
		t.Errorf("the jailed run did not pass: %v", err)
	}
	return true
}

func furnishJail(t *testing.T) {
	check := func(err error) {
		if err != nil {
			t.Fatal(err)
		}
	}
	interfaces, err := net.Interfaces()
	if check(err); len(interfaces) != 1 || os.Getpid() != 1 {
		t.Fatalf("this is not a jail: process %d has the interfaces %v", os.Getpid(), interfaces)
	}
	check(unix.Mount("proc", "/proc", "proc", 0, ""))
	socket, err := unix.Socket(unix.AF_INET, unix.SOCK_DGRAM|unix.SOCK_CLOEXEC, 0)
	check(err)
	defer unix.Close(socket)
	loopback, err := unix.NewIfreq("lo")
	check(err)
	loopback.SetUint16(unix.IFF_UP)
	check(unix.IoctlIfreq(socket, unix.SIOCSIFFLAGS, loopback))
}

// desk is a paired broker and a terminal for one agent, whose home is empty.
type desk struct {
	*rigtest.Rig
	t        *testing.T
	model    *scriptedModel
	modelURL string
	project  string
	turns    int
}

func newDesk(t *testing.T, marker string) *desk {
	d := &desk{Rig: rigtest.New(t), t: t, model: &scriptedModel{marker: marker}}
	// A path that every agent's shell has to get right.
	d.StateDir, d.project = filepath.Join(d.Dir, "it's $state"), filepath.Join(d.Home, "shop")
	d.Check(os.MkdirAll(d.project, 0o700))
	// A copy of its own, which a step may take away.
	program, err := os.ReadFile(d.Binary)
	d.Check(err)
	d.Binary = filepath.Join(d.Dir, "proceed-mcp")
	d.Check(os.WriteFile(d.Binary, program, 0o700))
	d.Init()
	d.Serve()
	d.Pair()
	server := httptest.NewServer(d.model)
	t.Cleanup(server.Close)
	t.Cleanup(d.killAgents)
	d.modelURL = server.URL
	return d
}

// killAgents keeps them from writing into a home that is being removed.
func (d *desk) killAgents() {
	panes, _ := d.tmux("list-panes", "-a", "-F", "#{pane_pid}").Output() // fails where no terminal was opened
	for pane := range strings.FieldsSeq(string(panes)) {
		if pid, err := strconv.Atoi(pane); err == nil && pid > 1 {
			_ = syscall.Kill(-pid, syscall.SIGKILL) // it may have ended
		}
	}
}

func (d *desk) put(name, format string, args ...any) {
	path := filepath.Join(d.Home, name)
	d.Check(os.MkdirAll(filepath.Dir(path), 0o700))
	d.Check(os.WriteFile(path, fmt.Appendf(nil, format, args...), 0o600))
}

func (d *desk) tmux(args ...string) *exec.Cmd {
	cmd := d.Program("tmux", append([]string{"-u", "-f", os.DevNull, "-S", filepath.Join(d.Dir, "tmux")}, args...)...)
	// Only what connect wrote may lead an agent to the broker.
	cmd.Env = slices.DeleteFunc(cmd.Env, func(pair string) bool { return strings.HasPrefix(pair, "PROCEED_") })
	return cmd
}

func (d *desk) control(args ...string) string {
	d.t.Helper()
	output, err := d.tmux(args...).CombinedOutput()
	if err != nil {
		d.t.Fatalf("tmux %v: %v: %s", args, err, output)
	}
	return string(output)
}

// open runs a command in a new terminal, which later keys and looks go to.
func (d *desk) open(command string) {
	d.control("new-session", "-d", "-x", "130", "-y", "50", "-c", d.project, "LANG=C.UTF-8 "+command+"; echo EXITED; cat")
}

// reopen closes the terminals that are open, and runs a command in a new one.
func (d *desk) reopen(command string) {
	d.open(command)
	d.control("kill-session", "-a")
}

func (d *desk) screen() string { return d.control("capture-pane", "-p") }

func (d *desk) press(key string) { d.control("send-keys", key) }

// until polls, since a screen and a folder give no notice of change.
func (d *desk) until(what string, holds func() bool) {
	d.t.Helper()
	for deadline := time.Now().Add(50 * time.Second); !holds(); time.Sleep(100 * time.Millisecond) {
		if time.Now().After(deadline) {
			d.t.Fatalf("waited in vain for %s", what)
		}
	}
}

func (d *desk) see(text string) {
	d.t.Helper()
	d.until(text+" on the screen", func() bool { return strings.Contains(d.screen(), text) })
}

// pressFor repeats a key until text is gone. Dialogs ignore keys for a moment after they open.
func (d *desk) pressFor(key, text string) {
	d.t.Helper()
	d.see(text)
	d.until(text+" to go", func() bool {
		time.Sleep(700 * time.Millisecond)
		if !strings.Contains(d.screen(), text) {
			return true
		}
		d.press(key)
		return false
	})
}

// prompt starts a turn in which the model makes these calls.
func (d *desk) prompt(calls ...toolCall) {
	d.t.Helper()
	d.turns++
	words := fmt.Sprintf("task-%d-please", d.turns)
	d.model.plan(words, calls...)
	d.press(words)
	d.see(words)
	d.until("the model to be prompted", func() bool {
		time.Sleep(500 * time.Millisecond) // Enter right after other keys counts as pasted text.
		if d.model.hasHeard(words) {
			return true
		}
		d.press("Enter")
		return false
	})
}

// leave is prompt, for a person who then walks away before the model answers.
func (d *desk) leave(calls ...toolCall) {
	d.t.Helper()
	d.model.answering.Lock()
	defer d.model.answering.Unlock()
	d.prompt(calls...)
	d.until("the broker to hear of the prompt", func() bool { return strings.Contains(d.Succeed("status", "--json"), `"state":"working"`) })
	d.Say("/away")
}

func (d *desk) finishTurn() {
	d.t.Helper()
	d.see(turnEnd(fmt.Sprintf("task-%d-please", d.turns)))
}

func (d *desk) wantFile(name string, want bool) {
	d.t.Helper()
	if _, err := os.Stat(filepath.Join(d.project, name)); (err == nil) != want {
		d.t.Errorf("%s exists: %t, want %t", name, err == nil, want)
	}
}

func (d *desk) wantHeard(text string) {
	d.t.Helper()
	if !d.model.hasHeard(text) {
		d.t.Errorf("the model was never told %q", text)
	}
}

// step runs one part of a conversation, unless an earlier part has left it in an unknown state.
func (d *desk) step(name string, run func()) {
	t, r := d.t, d.Rig
	if t.Failed() {
		return
	}
	t.Run(name, func(t *testing.T) {
		d.t, d.Rig = t, r.For(t)
		defer func() {
			if t.Failed() {
				t.Log(d.screen())
				for _, card := range d.Fake.Messages() {
					t.Logf("in the chat: %q", card.Text)
				}
			}
		}()
		run()
	})
	d.t, d.Rig = t, r
}
