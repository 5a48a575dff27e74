package setup_test

import (
	"bytes"
	"encoding/pem"
	"fmt"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"golang.org/x/sys/unix"

	"proceed-mcp/cmd/e2e/e2etest"
	"proceed-mcp/cmd/internal/rig"
	"proceed-mcp/cmd/internal/rig/rigtest"
	"proceed-mcp/state/approval"
	"proceed-mcp/wire/chat/telegram/telegramtest"
)

const ctrlC = "\x03"

func TestSetupWithoutAServiceManagerReachesTheTestQuestionAndSaysWhatWillNotSurvive(t *testing.T) {
	t.Parallel()
	n := newNewcomer(t)
	n.Check(os.Mkdir(filepath.Join(n.Home, ".codex"), 0o700))
	launcher := filepath.Join(n.Dir, "bin", "dbus-launch")
	n.Check(os.Mkdir(filepath.Dir(launcher), 0o700))
	n.Check(os.WriteFile(launcher, []byte("#!/bin/sh\n: >\"$0.ran\"\n"), 0o700))
	n.wantText(n.setUp(), "no service manager", "not a reboot", "No keychain", "Send your bot: /pair", "hooks.json")
	if _, err := os.Stat(launcher + ".ran"); err == nil {
		t.Error("looking for a keychain started a message bus")
	}
	n.wantTokenOnlyIn("tokens.json")
	n.approves("After setup has ended")
	e2etest.WantChecks(t, n.Run("doctor", "--json"), 0, nil)

	pid, files := n.brokerPID(), n.filesWith("")
	n.wantText(n.finish(n.launchSetup("")), "is running", "is paired", "Codex is connected")
	if after := n.filesWith(""); n.brokerPID() != pid || len(after) != len(files) {
		t.Errorf("a second run restarted the broker, or made files: %q, then %q", files, after)
	}
}

func TestSetupInATerminalCanBeInterruptedAtEachStep(t *testing.T) {
	t.Parallel()
	n := newNewcomer(t)
	settings := filepath.Join(n.Home, ".codex", "hooks.json")
	n.Check(os.Mkdir(filepath.Dir(settings), 0o700))
	var run *rig.Process
	var terminal *os.File
	restart := func(interrupt func()) {
		t.Helper()
		interrupt()
		n.Expect(run.Stdout, "interrupted; run proceed-mcp setup again")
		modes, err := unix.IoctlGetTermios(int(terminal.Fd()), unix.TCGETS)
		if code := n.Wait(run).Code; code != 1 || err != nil || modes.Lflag&unix.ECHO == 0 {
			t.Fatalf("exit %d, and the terminal was left as %+v: %v", code, modes, err)
		}
		run, terminal = n.inTerminal(n.Command("setup"))
	}
	pressCtrlC := func() { n.press(run, ctrlC) }

	run, terminal = n.inTerminal(n.Command("setup"))
	n.Expect(run.Stdout, "Bot token")
	restart(pressCtrlC)
	n.Expect(run.Stdout, "Bot token")
	restart(func() { n.Check(run.Cmd.Process.Signal(syscall.SIGTERM)) })

	n.Expect(run.Stdout, "Bot token")
	n.press(run, "half a tok\r")
	n.Expect(run.Stdout, `(?s)That is not a bot token.*Bot token`)
	n.press(run, telegramtest.OtherToken+"\r")
	n.Expect(run.Stdout, `(?s)rejected.*Bot token`)
	n.press(run, " "+n.Token+" \r")
	n.Expect(run.Stdout, `https://t\.me/\w+\?start=`)
	restart(pressCtrlC)

	n.Expect(run.Stdout, "Pairing code")
	n.press(run, "\r")
	n.pair(run)
	n.Expect(run.Stdout, `Found Codex.*\[Y/n\]`)
	restart(pressCtrlC)
	if _, err := os.Stat(settings); err == nil {
		t.Error("an Enter that was typed ahead accepted the offer")
	}

	n.Expect(run.Stdout, `Found Codex.*\[Y/n\]`)
	n.press(run, "\r")
	n.Expect(run.Stdout, `reply from the chat\? \[Y/n\]`)
	n.press(run, "\r")
	withdrawn := n.nextTestQuestion()
	restart(pressCtrlC)
	n.Closed(withdrawn)
	n.wantText(n.finish(run), "Codex is connected")
	hooks, _ := os.ReadFile(filepath.Join(filepath.Dir(settings), "hooks.json"))
	n.wantText(string(hooks), "--follow")
	n.wantTokenOnlyIn("tokens.json")
}

func TestSetupStoresNothingFromInputThatIsWrong(t *testing.T) {
	t.Parallel()
	n := newNewcomer(t)
	refuses := func(stdin string, code int, words string, args ...string) {
		t.Helper()
		result := n.Wait(n.launchSetup(stdin, args...))
		if left, _ := os.ReadDir(n.Home); result.Code != code || !strings.Contains(result.Stderr, words) || len(left) > 0 {
			t.Errorf("want exit %d and %q; left %v; got %v", code, words, left, result)
		}
	}
	refuses(n.Token, 2, "--token-stdin")
	refuses("", 2, "exactly 1", "--token-stdin")
	refuses("my token is "+n.Token, 2, "exactly 1", "--token-stdin")
	refuses(n.Token+"\n#"+strings.Repeat("x", 1<<20), 2, "larger than 1 MiB", "--token-stdin")
	refuses("12345", 2, "not a bot token", "--token-stdin")
	refuses(telegramtest.OtherToken, 2, "rejected", "--token-stdin")
	lift := n.Fake.Fail("", telegramtest.BadGateway())
	refuses(n.Token, 3, "check the network", "--token-stdin")
	lift()
	n.Fake.SetWebhook("https://example.com/hook")
	refuses(n.Token, 2, "webhook", "--token-stdin")

	for _, verb := range []string{"status", "restart", "logs", "stop", "install"} {
		if result := n.Run("service", verb); result.Code == 0 || !strings.Contains(result.Stderr, "run proceed-mcp setup") {
			t.Errorf("service %s: %v", verb, result)
		}
	}
}

func TestSetupTakesATokenAsPeopleSaveIt(t *testing.T) {
	t.Parallel()
	n := newNewcomer(t)
	n.setUp()
	pid := n.brokerPID()
	for _, saved := range []string{
		"\ufeff" + n.Token + "\r\n",
		"\xff\xfe" + strings.Join(strings.Split(n.Token+"\r\n", ""), "\x00") + "\x00",
		"# my bot\nOTHER=1\nexport " + rig.TokenVariable + `="` + n.Token + "\"\n",
		"; my bot\r" + rig.TokenVariable + "=" + n.Token + " # from BotFather\r",
		n.Token + "\t# bot=mine\n",
	} {
		n.finish(n.launchSetup(saved, "--token-stdin"))
	}
	if n.brokerPID() != pid {
		t.Error("the same token was taken for a new one")
	}

	// The file's server is the one that is asked, not the shell's.
	other := telegramtest.Start(telegramtest.Config{})
	defer other.Close()
	other.SetWebhook("https://example.com/hook")
	for _, form := range []string{"%s=%s", "  export\t%s=%s", "set %s=%s", "%s=%s # ours", `%s = "%s" # ours`} {
		saved := rig.TokenVariable + "=" + other.Token + "\n" + strings.Repeat("OTHER=1\n", 2000) + fmt.Sprintf(form, rig.APIURLVariable, other.URL)
		n.wantText(n.Wait(n.launchSetup(saved, "--token-stdin")).Stderr, "has a webhook")
	}
}

func TestTheServiceKeepsTheSettingsThatSetupRanWith(t *testing.T) {
	t.Parallel()
	n := newNewcomer(t)
	cmd := n.Command("setup")
	cmd.Env = append(cmd.Env, rig.TokenVariable+"="+n.Token, "https_proxy=http://me:proxy-password@127.0.0.1:1")
	run := n.Launch(cmd)
	n.pair(run)
	n.wantText(n.finish(run), "keeps your HTTPS_PROXY")
	n.wantTokenOnlyIn("tokens.json")
	if paths := n.filesWith("proxy-password"); len(paths) != 1 || len(n.filesWith(n.Fake.URL)) != 1 {
		t.Errorf("the proxy's password is in %q, and the server's address in %q", paths, n.filesWith(n.Fake.URL))
	}

	// Another state folder of the same account has no token.
	n.StateDir += "2"
	if result := n.Run("doctor"); !strings.Contains(result.Stdout, "is not set") {
		t.Errorf("doctor: %v", result)
	}
	n.StateDir = strings.TrimSuffix(n.StateDir, "2")
}

func TestTheServiceFindsCertificatesThatSetupWasGivenByARelativePath(t *testing.T) {
	t.Parallel()
	for _, variable := range []string{"SSL_CERT_FILE=roots/ours.pem", "SSL_CERT_DIR=other:roots"} {
		t.Run(variable, func(t *testing.T) {
			t.Parallel()
			n := newNewcomer(t)
			server := httptest.NewTLSServer(n.Fake)
			defer server.Close()
			defer n.uninstall() // Close waits for the broker's long poll.
			n.Check(os.Mkdir(filepath.Join(n.Dir, "roots"), 0o700))
			n.Check(os.WriteFile(filepath.Join(n.Dir, "roots", "ours.pem"), pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw}), 0o600))
			n.Env = append(n.Env, rig.APIURLVariable+"="+server.URL)
			cmd := n.Command("setup")
			cmd.Env = append(cmd.Env, rig.TokenVariable+"="+n.Token, variable)
			run := n.Launch(cmd)
			n.pair(run)
			n.finish(run)
			n.Succeed("service", "restart")
			n.approves("After a restart")
		})
	}
}

func TestDoctorNamesApproversWhoAreNotPaired(t *testing.T) {
	t.Parallel()
	r := rigtest.Paired(t)
	r.Check(os.WriteFile(filepath.Join(r.StateDir, "rules.json"), []byte(`{"rules":[{"command":"make","then":"ask","approvers":["me","raj"]}]}`), 0o600))
	e2etest.WantChecks(t, r.Run("doctor", "--json"), 3, map[string]string{"rules": "not paired: raj;"})
}

func TestServiceStopsRestartsAndUninstalls(t *testing.T) {
	t.Parallel()
	n := newNewcomer(t)
	n.setUp()
	n.Succeed("service", "stop")
	n.wantText(n.Succeed("service", "logs", "-n", "1"), "broker stopped")
	e2etest.WantChecks(t, n.Run("doctor", "--json"), 3, map[string]string{"service": "service restart", "broker": "service restart"})
	n.wantText(n.Run("doctor").Stdout, "accepts the token")

	rules := filepath.Join(n.StateDir, "rules.json")
	n.Check(os.WriteFile(rules, []byte("{\n\"rules\": [,\n"), 0o600))
	e2etest.WantChecks(t, n.Run("doctor", "--json"), 4, map[string]string{"service": "not running", "broker": "not running", "rules": "line 2"})
	if result := n.Run("service", "restart"); result.Code != 3 || !strings.Contains(result.Stderr, "line 2") {
		t.Errorf("a restart that fails must quote the log: %v", result)
	}
	n.Check(os.Remove(rules))

	follow := n.Start("service", "logs", "-n", "1", "--follow")
	n.Expect(follow.Stdout, "line 2")
	n.Succeed("service", "restart")
	n.Expect(follow.Stdout, "broker ready")

	n.wantText(n.Succeed("service", "uninstall"), "--forget")
	n.Token = ""
	n.Serve()
	n.approves("serve finds the stored token")
	n.Succeed("service", "uninstall", "--forget")
	if left, err := os.ReadDir(filepath.Join(n.Home, ".local", "share")); err != nil || len(left) > 0 {
		t.Errorf("left %v: %v", left, err)
	}
}

func TestSetupLeavesABrokerThatWasStartedByHand(t *testing.T) {
	t.Parallel()
	n := newNewcomer(t)
	n.Serve()
	n.wantText(n.setUp(), "started by hand")
	n.approves("Still the same broker")
	n.Stop(n.Broker())
	n.Succeed("service", "restart")
	n.approves("Now the service")
}

func TestReplacingTheBinaryLosesNoQuestion(t *testing.T) {
	t.Parallel()
	n := newNewcomer(t)
	n.installCopy(rigtest.Binary(t))
	n.setUp()
	n.upgradeWhileAsking()

	moved := n.Binary + "-moved"
	n.Check(os.Rename(n.Binary, moved))
	n.Binary = moved
	e2etest.WantChecks(t, n.Run("doctor", "--json"), 3, map[string]string{"service": "is missing"})
	n.finish(n.launchSetup(""))
	e2etest.WantChecks(t, n.Run("doctor", "--json"), 0, nil)
}

// upgradeWhileAsking replaces the binary with one of another version while a script and an MCP client wait.
func (n *newcomer) upgradeWhileAsking() {
	n.t.Helper()
	ask := n.Start("ask", "Asked by a script")
	call := n.MCP().Ask(rig.Question{ClientRequestID: "1", Action: "Asked by a model"})
	scriptCard, modelCard := n.Card("Asked by a script"), n.Card("Asked by a model")

	program, err := os.ReadFile(n.Binary)
	n.Check(err)
	newer := filepath.Join(n.Dir, "newer")
	release, _, _ := strings.Cut(strings.Fields(n.Succeed("--version"))[1], "+")
	n.Check(os.WriteFile(newer, bytes.ReplaceAll(program, []byte(release+"+dev"), []byte(release+"+new")), 0o700))
	n.installCopy(newer)
	e2etest.WantChecks(n.t, n.Run("doctor", "--json"), 3, map[string]string{"version": "run proceed-mcp service restart"})
	n.wantText(n.Run("service", "status").Stderr, "+dev", "+new", "run proceed-mcp service restart")

	n.wantText(n.Succeed("service", "restart"), "+new", "pending: 2")
	n.Tap(scriptCard, "Approve")
	n.Tap(modelCard, "Reject")
	call.Resolved(approval.Rejected)
	if result := n.Wait(ask); result.Code != 0 {
		n.t.Errorf("ask: %v", result)
	}
}
