//go:build upgrade

package upkeep_test

import (
	"maps"
	"os"
	"reflect"
	"testing"

	"proceed-mcp/cmd/e2e/e2etest"
	"proceed-mcp/cmd/internal/rig"
	"proceed-mcp/cmd/internal/rig/rigtest"
	"proceed-mcp/state/approval"
)

// releasedRig runs the binary of the last release, which `just upgrade` builds, until the test calls upgrade.
func releasedRig(t *testing.T) (r *rigtest.Rig, released string, upgrade func()) {
	r, released = rigtest.New(t), os.Getenv("PROCEED_RELEASED_BINARY")
	current := r.Binary
	r.Binary = released
	r.Init()
	r.Serve()
	r.Pair()
	return r, released, func() {
		r.Binary = current
		r.Restart()
	}
}

func TestUpgradeOpensAReleasedFolderWhole(t *testing.T) {
	t.Parallel()
	r, released, upgrade := releasedRig(t)
	for action, answer := range map[string]string{"Deploy v1": "Approve", "Drop the table": "Reject"} {
		asked := r.Start("ask", action)
		r.Tap(r.Card(action), answer)
		r.Wait(asked)
	}
	prepared := r.MCP().Prepare()
	servers := e2etest.WriteServers(r, `{"servers":[{"server_label":"notes",NOTES}]}`)
	response := e2etest.HostedResponse("resp_1", e2etest.FunctionItem("a", "notes__write", "once"))
	hosted := e2etest.StartHosted(r, "--servers", servers)
	hosted.Feed(response)
	r.Tap(r.Card(`"once"`), "Approve")
	e2etest.WantText(t, hosted.NextLine(), "wrote once")

	// These still run the released binary while they wait.
	script := r.Start("ask", "Deploy v2", "--context", "PASSWORD=hunter2")
	tool := r.MCP().Ask(rig.Question{ClientRequestID: "1", Action: "Pick a region", Choices: []string{"east", "west"}})
	hook := e2etest.StartHook(r, e2etest.HookShell("PermissionRequest", "make release"), "claude")
	gate := e2etest.OpenGate(r, rig.HandshakeProtocol).Begin("write", map[string]string{"text": "gated"})
	scriptCard, toolCard, hookCard, gateCard := r.Card("Deploy v2"), r.Card("Pick a region"), r.Card("make release"), r.Card(`"gated"`)
	e2etest.AwaitStatus(r, "on its way", false)
	before := r.Requests()

	upgrade()
	after := r.Requests()
	for i := range before {
		before[i].Context, before[i].AnsweredBy = approval.Masked(before[i].Context), after[i].AnsweredBy
	}
	if !reflect.DeepEqual(before, after) || after[0].AnsweredBy[0].Person != "me" {
		t.Fatalf("before: %+v\nafter:  %+v", before, after)
	}
	r.Tap(scriptCard, "Approve")
	r.Tap(toolCard, "west")
	r.Tap(hookCard, "Allow for 1 h")
	r.Respond(gateCard, "not now")
	if result := r.Wait(script); result.Code != 0 || *tool.Resolved(approval.Responded).Choice != "west" {
		t.Errorf("the script ended with %v, or the tool with another choice", result)
	}
	e2etest.WantText(t, r.Wait(hook).Stdout, `"allow"`)
	e2etest.WantRefusal(t, gate.Answer(), "not now")
	e2etest.WantText(t, r.Closed(hookCard).Text, "Approved")

	e2etest.WantText(t, r.Feed(response, "hosted", "answer", "--servers", servers).Stdout, "already started")
	e2etest.WantNotes(t, r, "once\n")
	late := r.MCP().Ask(prepared.Question("Use the old handle"))
	r.Tap(r.Card("Use the old handle"), "Approve")
	late.Resolved(approval.Approved)

	r.Stop(r.Broker())
	files := r.Files()
	r.Binary = released
	for _, command := range [][]string{{"serve"}, {"unpair"}, {"prune", "--older-than", "0s"}} {
		if result := r.Run(command...); result.Code != 4 || !maps.Equal(files, r.Files()) {
			t.Errorf("the released %s changed the folder, or gave %v", command[0], result)
		} else {
			e2etest.WantText(t, result.Stderr, "version 2", "upgrade proceed-mcp")
		}
	}
}

func TestUpgradeOfOneSideSaysWhatMendsIt(t *testing.T) {
	t.Parallel()
	r, released, upgrade := releasedRig(t)
	r.Binary = rigtest.Binary(t)
	e2etest.WantText(t, r.Run("ask", "Deploy v2").Stderr, "another version", "proceed-mcp service restart")

	// An older hook describes no call, so no rule could be held against it.
	upgrade()
	r.Check(os.WriteFile(r.StateDir+"/rules.json", []byte(`{"rules": [{"command": "make", "then": "deny"}]}`), 0o600))
	r.Binary = released
	e2etest.WantText(t, r.Wait(e2etest.StartHook(r, e2etest.HookShell("PreToolUse", "make release"), "claude")).Stdout, "deny", "older version")
}
