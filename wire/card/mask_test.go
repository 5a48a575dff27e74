package card_test

import (
	"strings"
	"testing"

	"proceed-mcp/state/approval"
	"proceed-mcp/state/mask"
	"proceed-mcp/wire/card"
)

const madeUp = "Made0Up1For2Tests3Only4abcdefghijkl"

func TestAMaskedCardCountsCharactersAndOffersNoGrant(t *testing.T) {
	t.Parallel()
	r := requestOn(approval.Question{Action: "PASSWORD=пароль ./run; echo X"}, offer)
	text := card.New(r).Open(start).Text
	if !strings.HasPrefix(text, "claude · app\nPASSWORD=▒▒▒▒ ./run; echo X\n") || !strings.Contains(text, " 6 characters") {
		t.Errorf("the card reads:\n%s", text)
	}
	if r.Offers(approval.Allow) || strings.Contains(text+card.Terminal(r, start), "llow") {
		t.Error("it offers a grant")
	}
	if r = requestOn(approval.Question{Action: "PASSWORD=$OTHER ./run"}, offer); !r.Offers(approval.Allow) {
		t.Error("a card with no mask offers no grant")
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
		"choice":       func(r *approval.Request) { r.Choices = []string{"a", text} },
		"agent":        func(r *approval.Request) { r.Session.Agent = text },
		"project":      func(r *approval.Request) { r.Session.Project = text },
	} {
		// Text is masked before it is stored, or else as it is shown.
		for _, origin := range []approval.Origin{approval.FromHook, approval.FromTool} {
			r := requestOn(approval.Question{Action: "a"}, offer)
			set(r)
			r.Origin = origin
			r.Ask(approval.Screen(r.Question, "", mask.Hints{}), r.Terms, start)
			c := card.New(r)
			all := c.Open(start).Text + string(c.File().Content) + card.Terminal(r, start) + card.Prompt(r).Text
			if strings.Contains(all, madeUp) || strings.Contains(all, "\x1b") || strings.Contains(all, "FDD0") {
				t.Errorf("%s from %s is shown raw", field, origin)
			}
		}
	}
}
