package card_test

import (
	"fmt"
	"strings"
	"testing"

	"proceed-mcp/state/approval"
	"proceed-mcp/wire/card"
)

const madeUp = "Made0Up1For2Tests3Only4abcdefghijkl"

func TestSecretsAreMaskedAndCounted(t *testing.T) {
	t.Parallel()
	// The secret is between the guillemets.
	for _, marked := range []string{
		`curl -H "Authorization: Bearer ‹made-up-key›" https://api.example.com/v1; echo X`,
		`curl --header='authorization: basic ‹dXNlcjpwYXNz›==' example.com`,
		`curl -H "Proxy-Authorization: ‹KEY›" example.com`,
		`{"header":"Authorization:\tBearer\t‹KEY›"}`,
		`curl -H "Authorization: SSWS ‹KEY›"`,
		`{"url":"x", "Authorization": "Bearer ‹abc123›"}`,
		`{"command":"curl -H \"Authorization: Bearer ‹made-up-key›\" x"}`,
		"GET / HTTP/1.1\nAuthorization: Token ‹made-up-key›\nHost: x",
		`call it with Authorization: Bearer ‹my-made-up-token-1›.`,
		`curl -H "Authorization: Bearer ‹KEY›$(reboot)"`,
		`OPENAI_API_KEY=sk-proj-‹KEY› ./run`,
		`"A=1\nsk-ant-‹KEY›\nB=2"`,
		`ghp_‹KEY›;reboot`,
		`git clone https://ghp_‹KEY›@example.com/a/b`,
		`id AKIA‹MADEUPMADEUPABCD›`,
		`psql postgres://app:‹hunter%402›@db.example.com/prod`,
		`redis://:‹pw›@localhost`,
		`TOKEN=123456789:‹KEY›`,
		`curl https://example.com/bot123456789:‹KEY›/getMe`,
		`jwt eyJ‹hbGciOiJub25lIn0.eyJzdWIiOiIxIn0.KEY›.`,
	} {
		before, rest, _ := strings.Cut(strings.ReplaceAll(marked, "KEY›", madeUp+"›"), "‹")
		secret, after, _ := strings.Cut(rest, "›")
		r := request(approval.Question{Action: before + secret + after, Grant: offer})
		text := card.New(r).Open(start).Text
		if !strings.HasPrefix(text, before+"▒▒▒▒"+after+"\n") || !strings.Contains(text, fmt.Sprintf(" %d characters", len(secret))) {
			t.Errorf("%s shows as:\n%s", marked, text)
		}
		if card.OffersGrant(r) || strings.Contains(text+card.Terminal(r, start), "llow") {
			t.Errorf("%s offers a grant", marked)
		}
	}
}

func TestNoMaskHidesACommandOrAPath(t *testing.T) {
	t.Parallel()
	for _, text := range []string{
		`X=Authorization: reboot`,
		`X=Authorization: DropTheProductionDatabase2`,
		"echo Authorization: Bearer\nshutdown1",
		"rm -rf \\\nAuthorization: Bearer production",
		`rm -rf Authorization: Bearer backups2026`,
		`ssh db rm -rf "Authorization: Bearer production"`,
		`curl -H "Authorization: Bearer $(cat key)"`,
		`curl -H "Authorization: Bearer ${TOKEN}"`,
		"curl -H \"Authorization: `reboot`\"",
		`curl -H "Authorization: AWS4-HMAC-SHA256 Credential=x"`,
		`Authorization: Bearer --no-preserve-root`,
		`Authorization: Bearer /etc/passwd1`,
		`Authorization: Bearer backups2026/db`,
		`Authorization: rm -rf /`,
		`rm -rf /srv/sk-` + madeUp,
		`rm -rf sk-` + madeUp + `/data`,
		`del C:\keys\sk-` + madeUp,
		`curl sk-` + madeUp + `.example.com`,
		`rm -rf sk-learn-experiments-2026-final`,
		`task-` + madeUp,
		`sk-` + strings.Repeat(madeUp, 8),
		`open http://example.com:8080/a@b`,
		`curl http://a:$(reboot)@example.com`,
		`curl http://a:b;reboot;@example.com`,
		`git show 1234567:some-file-with-a-rather-long-name`,
	} {
		r := request(approval.Question{Action: text, Grant: offer})
		if got := card.New(r).Open(start).Text; !strings.HasPrefix(got, text+"\n") || !card.OffersGrant(r) {
			t.Errorf("%s shows as:\n%s", text, got)
		}
	}
}

func TestEveryCallerTextObeysTheRules(t *testing.T) {
	t.Parallel()
	const text = "\x1b sk-" + madeUp
	for field, set := range map[string]func(*approval.Request){
		"action":       func(r *approval.Request) { r.Action = text },
		"context":      func(r *approval.Request) { r.Context = text },
		"details":      func(r *approval.Request) { r.Details = text },
		"long details": func(r *approval.Request) { r.Details = strings.Repeat("x\n", 5000) + text },
		"label":        func(r *approval.Request) { r.Label = text },
		"choice":       func(r *approval.Request) { r.Choices, r.Grant = []string{"a", text}, approval.GrantOffer{} },
		"covers":       func(r *approval.Request) { r.Grant.Covers = text },
	} {
		r := request(approval.Question{Action: "a", Grant: offer})
		set(r)
		c := card.New(r)
		all := c.Open(start).Text + string(c.File().Content) + card.Terminal(r, start) + card.Prompt(r).Text
		if strings.Contains(all, madeUp) || strings.Contains(all, "\x1b") {
			t.Errorf("%s is shown raw", field)
		}
		if card.OffersGrant(r) || c.OffersGrant() {
			t.Errorf("a secret in %s leaves the grant on offer", field)
		}
	}
}
