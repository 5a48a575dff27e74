package setup_test

import (
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"golang.org/x/sys/unix"

	"proceed-mcp/cmd/internal/rig"
	"proceed-mcp/cmd/internal/rig/rigtest"
	"proceed-mcp/wire/chat/telegram/telegramtest"
)

const testQuestion = "Test question from proceed-mcp setup"

// newcomer is an account that runs setup. Its copy of the binary can be replaced.
type newcomer struct {
	*rigtest.Rig
	t *testing.T
	// answered is the id of the last test question that was tapped.
	answered int
}

// newNewcomer has nothing on its PATH and no session bus, so it reaches no service manager, keychain or real agent.
func newNewcomer(t *testing.T) *newcomer {
	n := &newcomer{Rig: rigtest.New(t), t: t}
	n.Env = []string{"PATH=" + filepath.Join(n.Dir, "bin")}
	n.Init()
	t.Cleanup(n.uninstall)
	return n
}

// uninstall ends a background broker, which is no child of the rig's. The test's context is over by then.
func (n *newcomer) uninstall() {
	if output, err := n.Command("service", "uninstall").CombinedOutput(); err != nil {
		n.t.Errorf("service uninstall: %v\n%s", err, output)
	}
}

// launchSetup starts setup without a terminal.
func (n *newcomer) launchSetup(stdin string, args ...string) *rig.Process {
	cmd := n.Command(append([]string{"setup"}, args...)...)
	cmd.Stdin = strings.NewReader(stdin)
	return n.Launch(cmd)
}

// setUp is a whole first run without a terminal. It returns what setup printed.
func (n *newcomer) setUp() string {
	n.t.Helper()
	run := n.launchSetup(n.Token+"\n", "--token-stdin", "--yes")
	n.pair(run)
	return n.finish(run)
}

func (n *newcomer) pair(run *rig.Process) {
	n.t.Helper()
	n.Fake.Person.Say("/start " + n.Expect(run.Stdout, `Pairing code: (\S+)\s`)[1])
}

// finish taps the test question, and wants exit 0.
func (n *newcomer) finish(run *rig.Process) string {
	n.t.Helper()
	n.Expect(run.Stdout, "Sending a test question")
	n.Tap(n.nextTestQuestion(), "Approve")
	n.Expect(run.Stdout, "Setup is done")
	if result := n.Wait(run); result.Code != 0 {
		n.t.Fatalf("setup: %v", result)
	}
	return run.Stdout.String()
}

func (n *newcomer) nextTestQuestion() telegramtest.Message {
	n.t.Helper()
	card := n.Message(func(m telegramtest.Message) bool { return m.ID > n.answered && strings.Contains(m.Text, testQuestion) })
	n.answered = card.ID
	return card
}

// approves proves that a question goes round.
func (n *newcomer) approves(action string) {
	n.t.Helper()
	ask := n.Start("ask", action)
	n.Tap(n.Card(action), "Approve")
	if result := n.Wait(ask); result.Code != 0 {
		n.t.Fatalf("ask: %v", result)
	}
}

func (n *newcomer) brokerPID() (pid int) {
	n.t.Helper()
	_, rest, _ := strings.Cut(n.Succeed("service", "status"), ", pid ")
	pid, err := strconv.Atoi(strings.TrimSpace(rest))
	n.Check(err)
	return pid
}

// filesWith lists the files under the rig's folder that hold text.
func (n *newcomer) filesWith(text string) (paths []string) {
	n.t.Helper()
	n.Check(filepath.WalkDir(n.Dir, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.Type().IsRegular() {
			return nil //nolint:nilerr // A running program's files come and go.
		}
		if content, _ := os.ReadFile(path); strings.Contains(string(content), text) {
			paths = append(paths, path)
		}
		return nil
	}))
	return paths
}

// wantTokenOnlyIn looks in every file, and at the broker's arguments and environment.
func (n *newcomer) wantTokenOnlyIn(names ...string) {
	n.t.Helper()
	_, secret, _ := strings.Cut(n.Token, ":")
	var found []string
	for _, path := range n.filesWith(secret) {
		found = append(found, filepath.Base(path))
		if info, err := os.Stat(path); err != nil || info.Mode().Perm() != 0o600 || strings.HasPrefix(path, n.StateDir) {
			n.t.Errorf("%s is not a private file outside the state folder", path)
		}
	}
	for _, name := range []string{"cmdline", "environ"} {
		content, err := os.ReadFile(fmt.Sprintf("/proc/%d/%s", n.brokerPID(), name))
		if n.Check(err); strings.Contains(string(content), secret) {
			found = append(found, name)
		}
	}
	if !slices.Equal(found, names) {
		n.t.Errorf("the token is in %q, want %q", found, names)
	}
}

func (n *newcomer) wantText(got string, wanted ...string) {
	n.t.Helper()
	for _, want := range wanted {
		if !strings.Contains(got, want) {
			n.t.Errorf("no %q in:\n%s", want, got)
		}
	}
}

// inTerminal runs a command on a terminal of its own. Stdout holds the screen, and Stdin is the keyboard.
func (n *newcomer) inTerminal(cmd *exec.Cmd) (process *rig.Process, terminal *os.File) {
	n.t.Helper()
	master, err := os.OpenFile("/dev/ptmx", os.O_RDWR|unix.O_NOCTTY, 0)
	n.Check(err)
	n.Check(unix.IoctlSetPointerInt(int(master.Fd()), unix.TIOCSPTLCK, 0))
	number, err := unix.IoctlGetInt(int(master.Fd()), unix.TIOCGPTN)
	n.Check(err)
	terminal, err = os.OpenFile(fmt.Sprintf("/dev/pts/%d", number), os.O_RDWR|unix.O_NOCTTY, 0)
	n.Check(err)
	screen := &rig.Output{}
	n.t.Cleanup(func() {
		_, _ = terminal.Close(), master.Close()
		for _, token := range []string{n.Fake.Token, n.Slack.BotToken, n.Slack.AppToken} {
			if strings.Contains(screen.String(), token) {
				n.t.Errorf("a token was on the screen:\n%s", screen)
			}
		}
	})
	go func() { _, _ = io.Copy(screen, master) }()
	cmd.Stdin, cmd.Stdout, cmd.Stderr = terminal, terminal, terminal
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true, Setctty: true, Pdeathsig: syscall.SIGKILL}
	onScreen := *n.Launch(cmd)
	onScreen.Stdin, onScreen.Stdout = master, screen
	return &onScreen, terminal
}

func (n *newcomer) press(process *rig.Process, keys string) {
	n.t.Helper()
	_, err := io.WriteString(process.Stdin, keys)
	n.Check(err)
}

// installCopy replaces the account's binary as a package manager does, by renaming a new file over it.
func (n *newcomer) installCopy(from string) {
	n.t.Helper()
	n.Binary = filepath.Join(n.Dir, "opt 100% $x", "proceed-mcp")
	n.Check(os.MkdirAll(filepath.Dir(n.Binary), 0o700))
	// Another process writes it, since a child forked meanwhile would hold this one's descriptor and make it busy.
	n.Check(exec.Command("cp", from, n.Binary+".new").Run())
	n.Check(os.Rename(n.Binary+".new", n.Binary))
}
