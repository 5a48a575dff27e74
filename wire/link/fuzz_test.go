package link

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"strings"
	"testing"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"proceed-mcp/state/approval"
)

func framed(body []byte) []byte {
	return append(binary.BigEndian.AppendUint32(nil, uint32(len(body))), body...)
}

func receiveCall(stream []byte) (*Call, error) {
	return (&BrokerConn{reader: bufio.NewReader(bytes.NewReader(stream))}).Receive()
}

// FuzzCalls checks that no bytes make a call that both kinds of credential may use,
// and that a call which passes means the same when it is written again.
func FuzzCalls(f *testing.F) {
	ticket, prompt := approval.TicketFrom([32]byte{1}, [32]byte{2}), question(time.Hour)
	ask := ticketCall(OpAsk, ticket)
	ask.Question = &prompt.Question
	for _, call := range []Call{ask, ticketCall(OpCancel, ticket), {Op: OpInspect, Requests: make([]approval.ID, 2)}} {
		body, _ := json.Marshal(call)
		f.Add(body)
	}
	f.Add([]byte(`{"op":"get","op":"pair"}`))
	f.Add([]byte("\xff\xff\xff\xff"))
	f.Fuzz(func(t *testing.T, body []byte) {
		_, _ = receiveCall(body)
		call, err := receiveCall(framed(body))
		if err != nil {
			return
		}
		asOwner, asControl := call.Validate(false), call.Validate(true)
		if asOwner == nil && asControl == nil {
			t.Fatalf("both credentials may make %+v", call)
		}
		if asOwner != nil && asControl != nil {
			return
		}
		written, err := json.Marshal(call)
		if err != nil {
			t.Fatal(err)
		}
		again, err := receiveCall(framed(written))
		if difference := cmp.Diff(call, again, cmpopts.EquateEmpty()); err != nil || difference != "" {
			t.Fatal(err, difference)
		}
	})
}

func TestTheLargestQuestionFitsAFrameAndALargerFrameIsRefusedUnread(t *testing.T) {
	t.Parallel()
	prompt := question(time.Hour)
	prompt.Details = strings.Repeat("\x00", approval.MaxDetailsBytes)
	body, _ := json.Marshal(Call{Op: OpAsk, Question: &prompt.Question})
	if call, err := receiveCall(framed(body)); err != nil || call.Question.Details != prompt.Details {
		t.Errorf("the largest question: %v", err)
	}
	if _, err := receiveCall(binary.BigEndian.AppendUint32(nil, maxFrameBytes+1)); err == nil || !strings.Contains(err.Error(), "limit") {
		t.Errorf("an oversized frame: %v", err)
	}
}
