package team_test

import (
	"fmt"
	"html"
	"regexp"
	"strings"
	"testing"

	"proceed-mcp/cmd/e2e/e2etest"
	"proceed-mcp/cmd/internal/rig/rigtest"
	"proceed-mcp/wire/chat/telegram/telegramtest"
)

const markup = `</code><script>alert(1)</script><img src="/x">`

// sparedCalls are pairs of calls that one suggestion each would spare.
var sparedCalls = []string{
	e2etest.HookShell("PermissionRequest", "go test ./a | tail -5"),
	e2etest.HookShell("PermissionRequest", "go test -run B ./b | tail -1"),
	e2etest.HookEvent("PermissionRequest", "Write", `{"file_path":"src/a.go","content":"a"}`),
	e2etest.HookEvent("PermissionRequest", "Write", `{"file_path":"src/b/b.go","content":"b"}`),
	e2etest.HookEvent("PermissionRequest", "WebFetch", `{"url":"https://go.dev/doc"}`),
	e2etest.HookEvent("PermissionRequest", "WebFetch", `{"url":"https://go.dev/ref"}`),
	e2etest.HookEvent("PermissionRequest", "mcp__notes__add", `{"text":"a"}`),
	e2etest.HookEvent("PermissionRequest", "mcp__notes__add", `{"text":"b"}`),
}

// pageOfAnswers answers those calls and some that no rule should be suggested for, and returns the page.
func pageOfAnswers(r *rigtest.Rig) string {
	answered := 0
	answer := func(event, button string) {
		hook := e2etest.StartHook(r, e2etest.InShop(r, event), "claude")
		card := r.Message(func(m telegramtest.Message) bool { return m.ID > answered && len(m.Buttons) > 0 })
		answered = card.ID
		r.Tap(card, button)
		r.Wait(hook)
	}
	for _, event := range sparedCalls {
		answer(event, "Approve")
	}
	for _, button := range []string{"Approve", "Reject"} {
		answer(e2etest.HookShell("PermissionRequest", "terraform destroy"), "Approve")
		answer(e2etest.HookShell("PermissionRequest", "npm install left-pad"), button)
		answer(e2etest.HookShell("PermissionRequest", "npm install left-pad | tail -1"), "Approve")
	}
	answer(e2etest.HookShell("PermissionRequest", fmt.Sprintf("PASSWORD=hush ./tool '%s'", markup)), "Reject")
	return r.Succeed("history", "--html")
}

func TestThePagesRulesSpareWhatItClaims(t *testing.T) {
	t.Parallel()
	r := rigtest.Paired(t)
	page := pageOfAnswers(r)
	e2etest.WantText(t, page, "15 requests", "13 approved", "2 rejected", "Time to answer", "since it is risky", "was rejected")
	if strings.Contains(page, "hush") || strings.Contains(page, "<script") {
		t.Error(page)
	}
	var suggested []string
	for _, match := range regexp.MustCompile(`spared 2 questions:</p><pre>([^<]*)`).FindAllStringSubmatch(page, -1) {
		suggested = append(suggested, html.UnescapeString(match[1]))
	}
	if len(suggested) != len(sparedCalls)/2 {
		t.Fatalf("it suggests %q", suggested)
	}
	e2etest.SaveHookRules(r, strings.Join(suggested, ","))
	r.Succeed("rules", "check")
	for _, event := range sparedCalls {
		e2etest.WantText(t, r.Wait(e2etest.StartHook(r, e2etest.InShop(r, event), "claude")).Stdout, `"allow"`)
	}
	e2etest.WantText(t, r.Succeed("history", "--html", "--grep", "go.dev"), "4 requests", "2 settled unasked")
}
