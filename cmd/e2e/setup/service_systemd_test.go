//go:build service && linux

package setup_test

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"proceed-mcp/cmd/e2e/e2etest"
	"proceed-mcp/cmd/internal/rig"
	"proceed-mcp/cmd/internal/rig/rigtest"
)

// session is a newcomer with a real systemd user manager, message bus and gnome-keyring.
type session struct {
	*newcomer
	manager *rig.Process
}

// newSession has no state folder yet, and uses the default one.
func newSession(t *testing.T) *session {
	if os.Getenv("PROCEED_SERVICE_JAILED") == "" {
		t.Skip("run it with: just test-service")
	}
	s := &session{newcomer: &newcomer{Rig: rigtest.New(t), t: t}}
	s.StateDir = filepath.Join(s.Home, ".proceed-mcp")
	s.installCopy(rigtest.Binary(t))
	s.logIn()
	t.Cleanup(s.logOut)
	return s
}

// logIn starts a fresh manager with an empty runtime folder, as after a reboot. Like a real one, it has none of
// the shell's variables. The jail has no network but loopback, so a broker that lost the fake's address reaches nothing.
func (s *session) logIn() {
	s.t.Helper()
	runtime, err := os.MkdirTemp(s.Dir, "run")
	s.Check(err)
	// The journal tells a user unit by this path.
	group := fmt.Sprintf("/sys/fs/cgroup/user.slice/user-%d.slice/user@%[1]d.service/init.scope", os.Getuid())
	s.Check(os.MkdirAll(group, 0o755))
	s.Env = []string{"XDG_RUNTIME_DIR=" + runtime}
	cmd := s.Program("sh", "-c", `echo $$ >"$0/cgroup.procs" && exec /lib/systemd/systemd --user`, group)
	cmd.Env = append([]string{"HOME=" + s.Home}, s.Env...)
	s.manager = s.Launch(cmd)
	s.eventually("the manager to run", func() bool { return s.systemctl("is-system-running") == "running" })
}

func (s *session) logOut() {
	_ = s.manager.Cmd.Process.Signal(syscall.SIGTERM)
	<-s.manager.Exited()
}

func (s *session) reboot() {
	s.t.Helper()
	s.logOut()
	s.logIn()
}

func (s *session) systemctl(args ...string) string {
	output, _ := s.Program("systemctl", append([]string{"--user"}, args...)...).CombinedOutput()
	return strings.TrimSpace(string(output))
}

// eventually polls, since systemd's events do not reach a test.
func (s *session) eventually(what string, done func() bool) {
	s.t.Helper()
	for deadline := time.Now().Add(30 * time.Second); !done(); time.Sleep(100 * time.Millisecond) {
		if time.Now().After(deadline) {
			s.t.Fatalf("gave up waiting for %s: %v\n%s", what, s.Run("service", "logs"), s.systemctl("--failed"))
		}
	}
}

func (s *session) awaitBroker() {
	s.t.Helper()
	s.eventually("the broker", func() bool { return s.Run("service", "status").Code == 0 })
}

// unlockKeyring gives gnome-keyring the login password, which also makes the keyring the first time.
func (s *session) unlockKeyring() {
	s.t.Helper()
	s.systemctl("start", "dbus.socket")
	cmd := s.Program("gnome-keyring-daemon", "--replace", "--unlock", "--foreground", "--components=secrets")
	cmd.Stdin = strings.NewReader("login password")
	s.Launch(cmd)
	s.eventually("the keyring to open", func() bool {
		output, _ := s.Program("busctl", "--user", "--auto-start=no", "call", "org.freedesktop.secrets", "/org/freedesktop/secrets/collection/login",
			"org.freedesktop.DBus.Properties", "Get", "ss", "org.freedesktop.Secret.Collection", "Locked").Output()
		return strings.Contains(string(output), "false")
	})
}

func (s *session) keyringItems() string {
	output, _ := s.Program("secret-tool", "search", "--all", "service", "proceed-mcp").Output()
	return string(output)
}

func TestUnderSystemdTheBrokerComesBackAndUninstallLeavesNothing(t *testing.T) {
	s := newSession(t)
	run, _ := s.inTerminal(s.Command("setup"))
	s.Expect(run.Stdout, "Bot token")
	s.press(run, s.Token+"\r")
	s.pair(run)
	s.wantText(s.finish(run), "No keychain", "systemd user unit proceed-mcp.", "stops when you log out")
	s.wantTokenOnlyIn("tokens.json")
	e2etest.WantChecks(t, s.Run("doctor", "--json"), 0, nil)
	unit := filepath.Join(s.Home, ".config", "systemd", "user", "proceed-mcp.service")
	if result := s.RunCommand(s.Program("systemd-analyze", "--user", "verify", unit)); result != (rig.Result{}) {
		t.Errorf("systemd-analyze: %v", result)
	}

	pid := s.brokerPID()
	if s.finish(s.launchSetup("")); s.brokerPID() != pid {
		t.Error("a second setup restarted the broker")
	}

	ask := s.Start("ask", "Across a kill and a reboot")
	card := s.Card("Across a kill and a reboot")
	s.Check(syscall.Kill(pid, syscall.SIGKILL))
	s.awaitBroker()
	s.reboot()
	s.Tap(card, "Approve")
	if result := s.Wait(ask); result.Code != 0 {
		t.Errorf("ask: %v", result)
	}
	if logs := s.Succeed("service", "logs"); strings.Count(logs, "broker ready") != 3 {
		t.Errorf("want three starts in:\n%s", logs)
	}

	s.upgradeWhileAsking()

	s.systemctl("disable", "proceed-mcp")
	e2etest.WantChecks(t, s.Run("doctor", "--json"), 3, map[string]string{"service": "will not start again"})
	s.finish(s.launchSetup(""))
	e2etest.WantChecks(t, s.Run("doctor", "--json"), 0, nil)

	pid = s.brokerPID()
	s.Succeed("service", "uninstall", "--forget")
	left, err := exec.Command("find", s.Home, "-path", s.StateDir, "-prune", "-o", "-name", "*proceed*", "-print").Output()
	listed := s.systemctl("list-units", "--all", "--no-legend", "proceed*") + s.systemctl("list-unit-files", "--no-legend", "proceed*")
	if err != nil || len(left) > 0 || listed != "" || syscall.Kill(pid, 0) == nil {
		t.Errorf("left the files %q (%v), the units %q, or the broker", left, err, listed)
	}
}

func TestUnderSystemdALockedKeyringIsWaitedFor(t *testing.T) {
	s := newSession(t)
	s.StateDir = filepath.Join(s.Home, `my "state" 100% $HOME \ é`)
	s.unlockKeyring()
	s.wantText(s.setUp(), "Stored in your keychain", "until your keychain is unlocked")
	s.wantTokenOnlyIn()
	if !strings.Contains(s.keyringItems(), s.Token) {
		t.Error("the keyring lacks the token")
	}

	s.reboot()
	s.eventually("the log to name the keychain", func() bool { return strings.Contains(s.Run("service", "logs").Stdout, "is locked") })
	e2etest.WantChecks(t, s.Run("doctor", "--json"), 3, map[string]string{"broker": "keychain", "token": "is locked"})
	if result := s.Wait(s.launchSetup("")); result.Code != 3 || !strings.Contains(result.Stderr, "unlock it") {
		t.Errorf("setup: %v", result)
	}
	waiting := s.systemctl("show", "--value", "--property=MainPID", "proceed-mcp-*")
	s.unlockKeyring()
	s.awaitBroker()
	s.approves("After the keyring was unlocked")
	if pid := fmt.Sprint(s.brokerPID()); pid != waiting {
		t.Errorf("process %s waited, and %s serves", waiting, pid)
	}

	s.finish(s.launchSetup("", "--no-keychain"))
	if s.wantTokenOnlyIn("tokens.json"); s.keyringItems() != "" {
		t.Error("the keyring still has the token")
	}
	s.reboot()
	s.awaitBroker()
	s.approves("With the keyring locked")
}

func TestUnderSystemdAUnitWrittenByHandIsKeptUntilThePersonAgrees(t *testing.T) {
	s := newSession(t)
	unit := filepath.Join(s.Home, ".config", "systemd", "user", "proceed-mcp.service")
	environment := filepath.Join(s.Home, "token.env")
	own := fmt.Sprintf("[Service]\nExecStart=%s serve\nEnvironmentFile=%s\n[Install]\nWantedBy=default.target\n", rigtest.Binary(t), environment)
	s.Check(os.MkdirAll(filepath.Dir(unit), 0o700))
	s.Check(os.WriteFile(unit, []byte(own), 0o600))
	s.Check(os.WriteFile(environment, fmt.Appendf(nil, "%s=%s\n%s=%s\n", rig.TokenVariable, s.Token, rig.APIURLVariable, s.Fake.URL), 0o600))
	s.systemctl("enable", "--now", "proceed-mcp")
	s.awaitBroker()
	s.Pair()
	s.Succeed("service", "restart")

	s.wantText(s.finish(s.launchSetup(s.Token, "--token-stdin")), "Left "+unit)
	s.Check(os.Remove(environment))
	s.wantText(s.finish(s.launchSetup("", "--yes")), unit+".bak")
	if kept, err := os.ReadFile(unit + ".bak"); string(kept) != own {
		t.Errorf("the copy is %q: %v", kept, err)
	}
	if program, err := os.Readlink(fmt.Sprintf("/proc/%d/exe", s.brokerPID())); program != s.Binary {
		t.Errorf("the service runs %s: %v", program, err)
	}
}

func TestUnderSystemdTheServiceTakesOverFromABrokerStartedByHand(t *testing.T) {
	s := newSession(t)
	s.Serve()
	s.wantText(s.setUp(), "takes over when you stop it")
	s.Stop(s.Broker())
	s.awaitBroker()
	s.approves("After the takeover")
}
