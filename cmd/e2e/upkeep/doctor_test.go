package upkeep_test

import (
	"net"
	"testing"

	"proceed-mcp/cmd/e2e/e2etest"
	"proceed-mcp/cmd/internal/rig"
	"proceed-mcp/cmd/internal/rig/rigtest"
	"proceed-mcp/wire/chat/telegram/telegramtest"
	"proceed-mcp/wire/link"
)

func TestDoctorWithTheBrokerStoppedAsksTelegramButNeverPolls(t *testing.T) {
	t.Parallel()
	r := rigtest.New(t)
	r.Init()
	defer e2etest.LeavesStateAlone(t, r)()
	examine := func(token, name, words string) {
		t.Helper()
		cmd := r.Command("doctor", "--json")
		cmd.Env = append(cmd.Env, rig.TokenVariable+"="+token)
		faults := map[string]string{"broker": "proceed-mcp serve", "pairing": "proceed-mcp pair"}
		if name != "" {
			faults[name] = words
		}
		e2etest.WantChecks(t, r.RunCommand(cmd), 3, faults)
	}
	examine(r.Token, "", "")
	examine("", "token", "is not set")
	examine("not a token", "token", rig.TokenVariable)
	examine(telegramtest.OtherToken, "token", "current token from @BotFather")

	lift := r.Fake.Fail("", telegramtest.BadGateway())
	examine(r.Token, "token", "check the network")
	lift()

	r.Fake.SetWebhook("https://example.com/hook")
	examine(r.Token, "webhook", "deleteWebhook")
	r.Fake.SetWebhook("")

	squatter, err := (&net.ListenConfig{}).Listen(t.Context(), "tcp", link.Address(r.Port))
	r.Check(err)
	defer squatter.Close()
	examine(r.Token, "port", "stop the program that holds it")

	for _, call := range r.Fake.Calls("") {
		if call.Method != "getMe" && call.Method != "getWebhookInfo" {
			t.Errorf("doctor called %s", call.Method)
		}
	}
}

func TestDoctorReportsWhatARunningBrokerMeetsInTelegram(t *testing.T) {
	t.Parallel()
	for name, test := range map[string]struct {
		cause        func(*rigtest.Rig)
		check, words string
	}{
		"conflict": {func(r *rigtest.Rig) { r.Fake.Fail("getUpdates", telegramtest.Conflict()) }, "rival_poller", "stop that program"},
		"webhook":  {func(r *rigtest.Rig) { r.Fake.SetWebhook("https://example.com/hook") }, "webhook", "deleteWebhook"},
		"rejected": {func(r *rigtest.Rig) { r.Fake.Fail("", telegramtest.Unauthorized()) }, "token", "@BotFather"},
		"offline":  {func(r *rigtest.Rig) { r.Fake.Fail("", telegramtest.BadGateway()) }, "token", "check the network"},
		"blocked":  {func(r *rigtest.Rig) { r.Fake.Person.Block() }, "pairing", "unblock"},
		"no token": {func(r *rigtest.Rig) { r.Token = ""; r.Restart() }, "token", "no bot token"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			r := rigtest.Paired(t)
			e2etest.WantChecks(t, r.Run("doctor", "--json"), 0, nil)
			test.cause(r)
			r.Expect(r.Broker().Stderr, test.words)
			e2etest.WantChecks(t, r.Run("doctor", "--json"), 3, map[string]string{test.check: test.words})
		})
	}
}
