package ask_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/go-json-experiment/json/jsontext"

	"proceed-mcp/cmd/internal/rig"
	"proceed-mcp/cmd/internal/rig/rigtest"
	"proceed-mcp/state/approval"
	"proceed-mcp/state/fault"
)

func TestRoundTripFromAnEmptyFolder(t *testing.T) {
	t.Parallel()
	steps := []struct {
		name string
		run  func(*testing.T, *rigtest.Rig, *rigtest.Client)
	}{
		{"list", listsTheFiveTools},
		{"approve", approvesGetsAndAcknowledges},
		{"reject", rejectsInOneCall},
		{"respond", respondsInWords},
		{"cancel", cancelsWhileACallWaits},
		{"replay", replaysOrConflicts},
	}
	for _, protocol := range []string{rig.NewestProtocol, rig.HandshakeProtocol} {
		t.Run(protocol, func(t *testing.T) {
			t.Parallel()
			r := rigtest.New(t)
			r.Init()
			r.Succeed("owner", "add", "laptop", "--label", "My laptop")
			broker := r.Serve()
			r.Pair()
			for _, step := range steps {
				t.Run(step.name, func(t *testing.T) {
					r := r.For(t)
					client := r.Connect(r.Command("mcp", "--owner", "laptop"), rig.ClientOptions{Protocol: protocol})
					if got := client.InitializeResult().ProtocolVersion; got != protocol {
						t.Fatalf("the session speaks %s", got)
					}
					step.run(t, r, client)
				})
			}
			if refused := r.Fake.Refusals(); len(refused) > 0 {
				t.Errorf("Telegram refused %+v", refused)
			}
			want := fmt.Sprintf("proceed-mcp: broker ready on http://127.0.0.1:%d\nproceed-mcp: state directory %s\nproceed-mcp: broker stopped\n", r.Port, r.StateDir)
			if stopped := r.Stop(broker); stopped.Code != 0 || stopped.Stdout != want {
				t.Errorf("want exit 0 and\n%s\ngot %v", want, stopped)
			}
		})
	}
}

func listsTheFiveTools(t *testing.T, r *rigtest.Rig, client *rigtest.Client) {
	listed, err := client.ListTools(t.Context(), nil)
	r.Check(err)
	var names []string
	for _, tool := range listed.Tools {
		names = append(names, tool.Name)
		if tool.OutputSchema == nil || tool.Annotations == nil {
			t.Errorf("%s lacks an output schema or annotations", tool.Name)
		}
	}
	if want := []string{"prepare_approval", "request_approval", "get_approval", "cancel_approval", "acknowledge_approval"}; !slices.Equal(names, want) {
		t.Errorf("got %v, want %v", names, want)
	}
}

func approvesGetsAndAcknowledges(t *testing.T, r *rigtest.Rig, client *rigtest.Client) {
	prepared := client.Prepare()
	ref, question := prepared.Ref(), prepared.Question("Deploy v2 to production")
	question.Context = "All 412 tests pass."
	client.Get(ref).Failed(fault.NotFound)

	call := client.Ask(question)
	card := r.Card(question.Action)
	for _, part := range []string{question.Context, "laptop", prepared.ID.String()} {
		if !strings.Contains(card.Text, part) {
			t.Errorf("the card lacks %q:\n%s", part, card.Text)
		}
	}
	client.Get(ref).Resolved(approval.Pending)
	tap := r.Tap(card, "Approve")

	answer := call.Resolved(approval.Approved)
	if answer.ID != prepared.ID || answer.OwnerID != "laptop" || answer.Label != "My laptop" || answer.Action != question.Action ||
		answer.DecisionID == nil || *answer.DecidedBy != "telegram" || answer.TelegramState != approval.TelegramSent ||
		answer.DeliveryState != "pending" || answer.ExpiresAt.Sub(answer.CreatedAt).Seconds() != 3600 {
		t.Fatalf("got %s", answer.Text)
	}
	encoded, err := json.Marshal(answer.Result.StructuredContent) // encoding/json, since the SDK keeps its Numbers
	text, structured := jsontext.Value(answer.Text), jsontext.Value(encoded)
	r.Check(errors.Join(err, text.Canonicalize(), structured.Canonicalize()))
	if string(text) != string(structured) {
		t.Errorf("the text block and structuredContent differ:\n%s\n%s", text, structured)
	}
	if toast, closed := r.Toast(tap), r.Closed(card); !strings.Contains(toast, "Approved") || !strings.Contains(closed.Text, "Approved") {
		t.Errorf("the toast says %q, and the card:\n%s", toast, closed.Text)
	}
	if got := client.Get(ref).Resolved(approval.Approved); *got.DecisionID != *answer.DecisionID {
		t.Errorf("get_approval has another decision: %s", got.Text)
	}

	ref.DecisionID = "dec_" + strings.Repeat("0", 32)
	client.Begin("acknowledge_approval", ref).Failed(fault.DecisionMismatch)
	ref.DecisionID = *answer.DecisionID
	for range 2 {
		if got := client.Begin("acknowledge_approval", ref).Resolved(approval.Approved); got.DeliveryState != "confirmed" {
			t.Errorf("got %s", got.Text)
		}
	}
	client.Get(rig.Ref{ID: prepared.ID, Capability: client.Prepare().Capability}).Failed(fault.NotFound)
	for path, content := range r.Files() {
		if strings.Contains(content, strings.TrimPrefix(prepared.Capability, "cap_")) {
			t.Errorf("%s holds the capability", path)
		}
	}
}

func rejectsInOneCall(t *testing.T, r *rigtest.Rig, client *rigtest.Client) {
	call := client.Ask(rig.Question{ClientRequestID: "drop", Action: "Drop the users table"})
	card := r.Card("Drop the users table")
	r.Tap(card, "Reject")
	client.Get(call.Resolved(approval.Rejected).Ref()).Resolved(approval.Rejected)
	if closed := r.Closed(card); !strings.Contains(closed.Text, "Rejected") {
		t.Errorf("the card says:\n%s", closed.Text)
	}
}

func respondsInWords(t *testing.T, r *rigtest.Rig, client *rigtest.Client) {
	const words = "approve, but  only\non staging ✅"
	for _, way := range []string{"the prompt", "the card", "a command"} {
		prepared := client.Prepare()
		call := client.Ask(prepared.Question("Answer through " + way))
		card := r.Card("Answer through " + way)
		switch way {
		case "the prompt":
			r.Respond(card, words)
		case "the card":
			r.Fake.Person.Reply(card, words)
		default:
			r.Fake.Person.Say(fmt.Sprintf("/respond %s %s", prepared.ID, words))
		}
		if answer := call.Resolved(approval.Responded); *answer.ResponseText != words {
			t.Errorf("through %s: %s", way, answer.Text)
		}
		if closed := r.Closed(card); !strings.Contains(closed.Text, words) {
			t.Errorf("through %s, the card says:\n%s", way, closed.Text)
		}
	}
}

func cancelsWhileACallWaits(t *testing.T, r *rigtest.Rig, client *rigtest.Client) {
	prepared := client.Prepare()
	call := client.Ask(prepared.Question("Rotate the keys"))
	card := r.Card("Rotate the keys")
	cancelled := client.Begin("cancel_approval", prepared.Ref()).Resolved(approval.Cancelled)
	if waited := call.Resolved(approval.Cancelled); *waited.DecisionID != *cancelled.DecisionID || waited.DecidedBy != nil {
		t.Errorf("got %s after %s", waited.Text, cancelled.Text)
	}
	r.Closed(card)
	if toast := r.Toast(r.Tap(card, "Approve")); strings.Contains(toast, "Approved") {
		t.Errorf("a late tap was told %q", toast)
	}
	client.Get(prepared.Ref()).Resolved(approval.Cancelled)
}

func replaysOrConflicts(t *testing.T, r *rigtest.Rig, client *rigtest.Client) {
	prepared := client.Prepare()
	question := prepared.Question("Restart the queue")
	call := client.Ask(question)
	card := r.Card(question.Action)
	client.Ask(prepared.Question("Delete the queue")).Failed(fault.IdempotencyConflict)
	r.Tap(card, "Approve")
	first := call.Resolved(approval.Approved)
	if again := client.Ask(question).Resolved(approval.Approved); *again.DecisionID != *first.DecisionID || again.ExpiresAt != first.ExpiresAt {
		t.Errorf("got %s after %s", again.Text, first.Text)
	}
	client.Begin("cancel_approval", prepared.Ref()).Resolved(approval.Approved)
}
