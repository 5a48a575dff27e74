package ledger

import (
	"github.com/go-json-experiment/json"

	"proceed-mcp/state/approval"
	"proceed-mcp/state/journal"
)

// skimmer reads what was asked and how it ended, and skips the third of a request's fields that only the broker needs.
// Its result never approves anything, so unlike load it may ignore a field that it does not know.
type skimmer struct {
	file    *journal.Reader
	request approval.Request
}

// skim returns a request that is valid until the next call.
func (s *skimmer) skim(e entry) (*approval.Request, error) {
	r := &s.request
	*r = approval.Request{ID: e.id}
	question := struct {
		Owner *approval.Owner `json:"owner"`
		Label *string         `json:"label"`
		*approval.Asked
	}{&r.Owner, &r.Label, &r.Asked}
	var status struct {
		Outcome   *approval.Outcome      `json:"outcome"`
		Votes     []approval.Vote        `json:"votes"`
		Delivery  approval.DeliveryState `json:"delivery"`
		Amendment *approval.Amendment    `json:"amendment"`
		Started   bool                   `json:"started"`
	}
	if err := s.decode(e.origin, e.id, &question); err != nil {
		return nil, err
	}
	if err := s.decode(e.status, e.id, &status); err != nil {
		return nil, err
	}
	r.Status = approval.Status{Outcome: status.Outcome, Votes: status.Votes, Delivery: status.Delivery, Amendment: status.Amendment, Started: status.Started}
	r.ApplyAmendment()
	if r.Outcome != nil && r.Outcome.Undelivered != "" {
		whole, _, err := load(s.file, e) // its posts tell whether it arrived after all
		return whole, err
	}
	return r, nil
}

func (s *skimmer) decode(at place, id approval.ID, value any) error {
	payload, err := readPayload(s.file, at, id)
	if err != nil || at == nowhere {
		return err
	}
	return explain(s.file, at.offset(), json.Unmarshal(payload, value))
}
