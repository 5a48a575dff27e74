//go:build npm

package slack_test

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"proceed-mcp/state/approval"
	"proceed-mcp/wire/chat/slack"
	"proceed-mcp/wire/chat/slack/slacktest"
)

func npm(t *testing.T, name string) string {
	return must(filepath.Abs(filepath.Join("..", "..", "..", ".ci", "npm", name)))(t)
}

func TestSlacksOwnClientsWorkAgainstTheFake(t *testing.T) {
	t.Parallel()
	fake, _ := start(t, slacktest.Config{})
	fake.FailOnce("chat.postMessage", slacktest.RateLimit(1))
	fake.Room("general", false).SetBotInvited(true)
	fake.Room("elsewhere", false)
	room := fake.Room("deploys", true).SetBotInvited(true)
	fake.SetGroup("oncall", fake.Person)
	var output strings.Builder
	peer := exec.CommandContext(t.Context(), "node", npm(t, "slack-peer.mjs"), fake.Person.ID)
	peer.Env = []string{slack.URLEnv + "=" + fake.URL, slack.BotTokenEnv + "=" + fake.BotToken, slack.AppTokenEnv + "=" + fake.AppToken}
	peer.Stdout, peer.Stderr = &output, &output
	check(t, peer.Start())
	t.Cleanup(func() {
		if _ = peer.Wait(); t.Failed() {
			t.Log(&output)
		}
	})

	shown := must(fake.Person.WaitCard(t.Context(), "Deploy?"))(t)
	equal(t, string(fake.Messages()[0].File.Content), "all of it")
	check(t, fake.WaitAck(t.Context(), must(fake.Person.Click(shown, "Approve"))(t)))
	must(fake.WaitClosed(t.Context(), shown))(t)
	fake.Disconnect("refresh_requested")
	check(t, fake.WaitSockets(t.Context(), 1))
	check(t, fake.WaitAck(t.Context(), fake.Person.Reply(shown, "a < b")))
	shared := must(fake.Person.In(room).WaitCard(t.Context(), "Deploy?"))(t)
	check(t, fake.WaitAck(t.Context(), must(fake.Stranger.Click(shared, "Approve"))(t)))
	must(fake.Stranger.In(room).WaitText(t.Context(), "", "Not for you"))(t)
	check(t, peer.Wait())
	equal(t, output.String(), "round trip complete\n")
}

func TestOurPayloadsHaveSlacksTypes(t *testing.T) {
	t.Parallel()
	fake, client := start(t, slacktest.Config{})
	ctx, person := t.Context(), fake.Person.ID
	must(client.Check(ctx))(t)
	uploaded := must(client.Upload(ctx, person, file(requestID)))(t)
	id := must(client.Post(ctx, person, question(requestID, "x"), uploaded))(t)
	must(client.Post(ctx, person, prompt(requestID), ""))(t)
	check(t, client.Edit(ctx, person, id, about(requestID, "x")))
	check(t, client.Toast(ctx, person, "", "Approved"))

	room := fake.Room("deploys", true).SetBotInvited(true).ID
	fake.Room("general", false)
	fake.SetGroup("oncall", fake.Person)
	must(client.LookUp(ctx, approval.Lookup{Room: "deploys", Groups: []string{"@oncall"}, Requester: fake.Person.Email()}))(t)
	shared := question(requestID, "x")
	shared.Mentions = []string{person, fake.Stranger.ID}
	must(client.Post(ctx, room, shared, must(client.Upload(ctx, room, file(requestID)))(t)))(t)
	check(t, client.Toast(ctx, person, room, "Approved"))

	source := fmt.Sprintf(`import type { KnownBlock } from %q;
import type { WebClient, AppsManifestCreateArguments } from %q;
declare const web: WebClient;
(%s) satisfies AppsManifestCreateArguments["manifest"];
// @ts-expect-error: the check can fail.
[{"type":"actions","elements":[{"type":"button","text":{"type":"plain_text","text":"x"},"style":"positive"}]}] satisfies KnownBlock[];
`, npm(t, "node_modules/@slack/types"), npm(t, "node_modules/@slack/web-api"), slack.Manifest())
	for _, call := range fake.Calls("") {
		// A form has only strings, so each value gets back the type that it stands for.
		arguments := map[string]jsontext.Value{}
		for name, value := range call.Params {
			switch {
			case name == "ts" || name == "cursor" || !jsontext.Value(value).IsValid():
				arguments[name] = must(json.Marshal(value))(t)
			default:
				arguments[name] = jsontext.Value(value)
			}
		}
		source += fmt.Sprintf("web.%s(%s);\n", call.Method, must(json.Marshal(arguments))(t))
		// The methods also take blocks of any unknown type.
		if blocks := call.Params["blocks"]; blocks != "" {
			source += blocks + " satisfies KnownBlock[];\n"
		}
	}
	path := filepath.Join(t.TempDir(), "payloads.ts")
	check(t, os.WriteFile(path, []byte(source), 0o600))
	compiler := exec.CommandContext(ctx, "node", npm(t, "node_modules/typescript/bin/tsc"), "--noEmit", "--strict", "--skipLibCheck", "--module", "node16", "--target", "es2022", path)
	if output, err := compiler.CombinedOutput(); err != nil {
		t.Errorf("%v\n%s\n%s", err, output, source)
	}
}
