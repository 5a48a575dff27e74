//go:build upgrade

package upkeep_test

import (
	"maps"
	"os"
	"path/filepath"
	"reflect"
	"testing"

	"proceed-mcp/cmd/e2e/e2etest"
	"proceed-mcp/cmd/internal/rig"
	"proceed-mcp/cmd/internal/rig/rigtest"
	"proceed-mcp/state/approval"
)

// The commits of the releases, which `just upgrade` builds.
const (
	firstRelease = "b8d5d18"
	lastRelease  = "2fbfb17"
)

func binaryOf(release string) string {
	return filepath.Join(os.Getenv("PROCEED_RELEASES"), release, "proceed-mcp")
}

// releasedRig runs the binary of a release until the test calls upgrade.
func releasedRig(t *testing.T, release string) (r *rigtest.Rig, upgrade func()) {
	t.Parallel()
	r = rigtest.New(t)
	current := r.Binary
	r.Binary = binaryOf(release)
	r.Init()
	r.Serve()
	r.Pair()
	return r, func() {
		r.Binary = current
		r.Restart()
	}
}

func TestUpgradeOpensAReleasedFolderWhole(t *testing.T) {
	t.Parallel()
	for _, release := range []string{firstRelease, lastRelease} {
		t.Run(release, func(t *testing.T) { upgradeFolderOf(t, release) })
	}
}

func upgradeFolderOf(t *testing.T, release string) {
	r, upgrade := releasedRig(t, release)
	for action, answer := range map[string]string{"Deploy v1": "Approve", "Drop the table": "Reject"} {
		asked := r.Start("ask", action, "--context", "PASSWORD=hunter2")
		r.Tap(r.Card(action), answer)
		r.Wait(asked)
	}
	unused, used := r.MCP().Prepare(), r.MCP().Prepare()
	servers := e2etest.WriteServers(r, `{"servers":[{"server_label":"notes",NOTES}]}`)
	response := e2etest.HostedResponse("resp_1", e2etest.FunctionItem("a", "notes__write", "once"))
	hosted := e2etest.StartHosted(r, "--servers", servers)
	hosted.Feed(response)
	r.Tap(r.Card(`"once"`), "Approve")
	e2etest.WantText(t, hosted.NextLine(), "wrote once")
	r.MCP().Ask(used.Question("Pick a region"))
	openCard := r.Card("Pick a region")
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
	r.Tap(openCard, "Approve")
	r.MCP().Ask(used.Question("Pick a region")).Resolved(approval.Approved)
	e2etest.WantText(t, r.Closed(openCard).Text, "Approved")

	e2etest.WantText(t, r.Feed(response, "hosted", "answer", "--servers", servers).Stdout, "already started")
	e2etest.WantNotes(t, r, "once\n")
	late := r.MCP().Ask(unused.Question("Use the old handle"))
	r.Tap(r.Card("Use the old handle"), "Approve")
	late.Resolved(approval.Approved)
}

func TestUpgradeAnswersTheLastReleasesWaitingCalls(t *testing.T) {
	r, upgrade := releasedRig(t, lastRelease)
	prompt := func(command string) *rig.Process {
		return e2etest.StartHook(r, e2etest.InShop(r, e2etest.HookShell("PermissionRequest", command)), "claude")
	}
	granting := prompt("go test ./...")
	r.Tap(r.Card("go test"), "Always allow")
	r.Wait(granting)

	script := r.Start("ask", "Deploy v2", "--context", "PASSWORD=hunter2")
	tool := r.MCP().Ask(rig.Question{ClientRequestID: "1", Action: "Pick a region", Choices: []string{"east", "west"}})
	hook := prompt("make release")
	gate := e2etest.OpenGate(r, rig.HandshakeProtocol).Begin("write", map[string]string{"text": "gated"})
	scriptCard, toolCard, hookCard, gateCard := r.Card("Deploy v2"), r.Card("Pick a region"), r.Card("make release"), r.Card(`"gated"`)
	e2etest.AwaitStatus(r, "on its way", false)

	upgrade()
	r.Tap(scriptCard, "Approve")
	r.Tap(toolCard, "west")
	r.Tap(hookCard, "Allow for session")
	r.Respond(gateCard, "not now")
	if result := r.Wait(script); result.Code != 0 || *tool.Resolved(approval.Responded).Choice != "west" {
		t.Errorf("the script ended with %v, or the tool with another choice", result)
	}
	e2etest.WantText(t, r.Wait(hook).Stdout, `"allow"`)
	e2etest.WantRefusal(t, gate.Answer(), "not now")
	e2etest.WantText(t, r.Closed(hookCard).Text, "Approved")
	e2etest.WantText(t, r.Wait(prompt("go test ./cmd")).Stdout, `"allow"`) // by the grant from before the upgrade
}

func TestUpgradeOfOneSideFromTheFirstReleaseNamesTheFix(t *testing.T) {
	r, upgrade := releasedRig(t, firstRelease)
	r.Binary = rigtest.Binary(t)
	e2etest.WantText(t, r.Run("ask", "Deploy v2").Stderr, "another version", "proceed-mcp service restart")

	upgrade()
	r.Binary = binaryOf(firstRelease)
	hook := e2etest.StartHook(r, e2etest.HookShell("PreToolUse", "make release"), "claude")
	e2etest.WantText(t, r.Wait(hook).Stdout, "deny", "another version")

	r.Stop(r.Broker())
	files := r.Files()
	for _, command := range [][]string{{"serve"}, {"unpair"}, {"prune", "--older-than", "0s"}} {
		if result := r.Run(command...); result.Code != 4 || !maps.Equal(files, r.Files()) {
			t.Errorf("the released %s changed the folder, or gave %v", command[0], result)
		} else {
			e2etest.WantText(t, result.Stderr, "version 2", "upgrade proceed-mcp")
		}
	}
}
