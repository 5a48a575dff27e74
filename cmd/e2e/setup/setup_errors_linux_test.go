package setup_test

import (
	"testing"

	"proceed-mcp/cmd/e2e/e2etest"
	"proceed-mcp/cmd/internal/rig"
	"proceed-mcp/wire/chat/slack"
)

func TestSetupPrintsSlacksManifest(t *testing.T) {
	t.Parallel()
	n := newNewcomer(t)
	n.wantText(n.Run("setup", "--slack").Stderr, "setup --slack --token-stdin", `"socket_mode_enabled": true`)
}

func TestSetupNamesTheTokenThatIsEmpty(t *testing.T) {
	t.Parallel()
	n := newNewcomer(t)
	set := map[string]string{
		slack.AppTokenEnv: slack.BotTokenEnv + "=" + n.Slack.BotToken,
		slack.BotTokenEnv: slack.AppTokenEnv + "=" + n.Slack.AppToken,
	}
	for empty, other := range set {
		piped := n.Wait(n.launchSetup(other+"\n"+empty+"=\n", "--slack", "--token-stdin"))
		e2etest.WantOneDiagnostic(t, piped, 2, empty+" on standard input has no value")

		cmd := n.Command("setup", "--slack")
		cmd.Env = append(cmd.Env, other, empty+"=")
		e2etest.WantOneDiagnostic(t, n.RunCommand(cmd), 2, empty+" is empty")
	}
	piped := n.Wait(n.launchSetup(rig.TokenVariable+`=""`, "--token-stdin"))
	e2etest.WantOneDiagnostic(t, piped, 2, rig.TokenVariable+" on standard input has no value")
}

func TestASecondSetupLeavesTheFirstAlone(t *testing.T) {
	t.Parallel()
	n := newNewcomer(t)
	first := n.launchSetup(n.Token, "--token-stdin", "--yes")
	n.Expect(first.Stdout, "Pairing code")
	e2etest.WantOneDiagnostic(t, n.Wait(n.launchSetup(n.Token, "--token-stdin", "--yes")), 3, "another proceed-mcp setup is running")
	n.pair(first)
	n.finish(first)
}
