package upkeep_test

import (
	"net"
	"os"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"testing"

	"proceed-mcp/cmd/e2e/e2etest"
	"proceed-mcp/cmd/internal/rig"
	"proceed-mcp/cmd/internal/rig/rigtest"
	"proceed-mcp/state/approval"
	"proceed-mcp/state/fault"
	"proceed-mcp/wire/chat/telegram/telegramtest"
)

func TestBadArgumentsGetOneMessageAndMakeNothing(t *testing.T) {
	t.Parallel()
	r := rigtest.New(t)
	for line, hint := range map[string]string{
		"srve":                   "serve",
		"serve --termnal":        "--terminal",
		"serve now":              "now",
		"pair 1234":              "1234",
		"mcp --max-wait soon":    "--max-wait",
		"mcp --max-wait=-1s":     "--max-wait",
		"status --request":       "--request",
		"status --request req_1": "req_",
	} {
		e2etest.WantOneDiagnostic(t, r.Run(strings.Fields(line)...), 2, hint)
	}
	e2etest.WantNoStateFolder(t, r)
}

func TestBadTelegramSettingsGetOneMessageAndMakeNothing(t *testing.T) {
	t.Parallel()
	r := rigtest.New(t)
	r.Init()
	defer e2etest.LeavesStateAlone(t, r)()
	for variable, value := range map[string]string{
		rig.TokenVariable:  "the token " + r.Token,
		rig.APIURLVariable: strings.Replace(r.Fake.URL, "http", "ftp", 1),
	} {
		cmd := r.ServeCommand()
		cmd.Env = append(cmd.Env, variable+"="+value)
		e2etest.WantOneDiagnostic(t, r.RunCommand(cmd), 2, variable)
	}
}

func TestAMissingStateFolderIsNamedAndNotMade(t *testing.T) {
	t.Parallel()
	r := rigtest.New(t)
	for _, command := range []string{"pair", "mcp", "status"} {
		e2etest.WantOneDiagnostic(t, r.Run(command), 3, r.StateDir, "proceed-mcp serve", "person")
	}
	e2etest.WantNoStateFolder(t, r)
}

func TestServeLeavesSomeoneElsesFolderAlone(t *testing.T) {
	t.Parallel()
	r := rigtest.New(t)
	r.Check(os.Mkdir(r.StateDir, 0o700))
	r.Check(os.WriteFile(filepath.Join(r.StateDir, "notes.txt"), []byte("mine"), 0o600))
	e2etest.WantOneDiagnostic(t, r.RunCommand(r.ServeCommand()), 2, r.StateDir)
	if entries, err := os.ReadDir(r.StateDir); err != nil || len(entries) != 1 {
		t.Errorf("the folder now holds %v, %v", entries, err)
	}
}

func TestALooselyProtectedFolderIsRefusedWithItsFix(t *testing.T) {
	t.Parallel()
	if runtime.GOOS == "windows" {
		t.Skip("Windows protects the folder with an ACL, not a mode")
	}
	r := rigtest.New(t)
	r.Init()
	r.Succeed("owner", "add", "default")
	defer e2etest.LeavesStateAlone(t, r)()
	r.Check(os.Chmod(r.StateDir, 0o755))
	for _, command := range []string{"serve", "pair", "mcp", "status"} {
		e2etest.WantOneDiagnostic(t, r.Run(command), 4, "chmod", r.StateDir)
	}
}

func TestAStoppedBrokerIsNamedWithTheWayToStartIt(t *testing.T) {
	t.Parallel()
	r := rigtest.New(t)
	r.Init()
	defer e2etest.LeavesStateAlone(t, r)()
	for _, command := range []string{"pair", "status"} {
		e2etest.WantOneDiagnostic(t, r.Run(command), 3, "proceed-mcp serve")
	}
}

func TestABusyPortStopsServeBeforeItChangesAnything(t *testing.T) {
	t.Parallel()
	r := rigtest.New(t)
	r.Init()
	port := strconv.Itoa(r.Port)
	holder, err := net.Listen("tcp", "127.0.0.1:"+port)
	r.Check(err)
	defer holder.Close()
	defer e2etest.LeavesStateAlone(t, r)()
	e2etest.WantOneDiagnostic(t, r.RunCommand(r.ServeCommand()), 3, port, "config.json")
	if calls := r.Fake.Calls(""); len(calls) > 0 {
		t.Errorf("Telegram was called: %+v", calls)
	}
}

func TestASecondBrokerOrPairingLeavesTheFirstAtWork(t *testing.T) {
	t.Parallel()
	r := rigtest.Paired(t)
	r.Check(r.Fake.WaitPoll(t.Context()))
	polls := r.Fake.Count("getUpdates")
	e2etest.WantOneDiagnostic(t, r.RunCommand(r.ServeCommand()), 3, "already", strconv.Itoa(r.Broker().Cmd.Process.Pid))
	if r.Fake.Count("getUpdates") != polls {
		t.Error("the second broker polled Telegram")
	}
	e2etest.WantOneDiagnostic(t, r.Run("pair"), 2, "unpair")
	e2etest.WantOneDiagnostic(t, r.Run("status", "--request", "req_"+strings.Repeat("0", 32)), 2, "proceed-mcp status")
	q := e2etest.PutOnThePhone(r, "Carry on")
	r.Tap(q.Card, "Approve")
	q.Call.Resolved(approval.Approved)
}

func TestARejectedTokenIsReportedOnceWithItsFix(t *testing.T) {
	t.Parallel()
	r := rigtest.Paired(t)
	r.Token = telegramtest.OtherToken
	broker := r.Restart()
	r.Expect(broker.Stderr, "rejected.*"+rig.TokenVariable)

	refused := r.MCP().Ask(rig.Question{ClientRequestID: "1", Action: "Reboot"}).Failed(fault.NotDelivered)
	for _, said := range []string{refused.Error.Message, r.Succeed("status")} {
		if !strings.Contains(said, "rejected") || !strings.Contains(said, rig.TokenVariable) {
			t.Errorf("no cause or no fix in %q", said)
		}
	}
	for _, call := range r.Fake.Calls("") {
		if strings.Contains(call.Params["text"], "Reboot") {
			t.Errorf("the broker kept calling Telegram: %+v", call)
		}
	}
	if stopped := r.Stop(broker); stopped.Code != 0 || strings.Count(stopped.Stderr, "rejected") != 1 {
		t.Errorf("want one report and a broker that runs until it is stopped; got %v", stopped)
	}
}
