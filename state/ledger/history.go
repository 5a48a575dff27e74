package ledger

import (
	"cmp"
	"context"
	"slices"

	"proceed-mcp/state/approval"
	"proceed-mcp/state/journal"
)

// History is a journal's questions as they stood when it was opened. It never changes the file,
// reads every version, and is safe beside a running broker.
type History struct {
	file  *journal.Reader
	index *index
	// Earlier reports whether the journal has older questions than those that are listed.
	Earlier bool
}

// ReadHistory verifies the whole journal, and lists all its questions.
func ReadHistory(ctx context.Context, file *journal.Reader) (*History, error) {
	return readHistoryFrom(ctx, file, 0)
}

// ReadLatest lists the last n questions. It reads only as much of the journal's end as holds them.
func ReadLatest(ctx context.Context, file *journal.Reader, n int) (*History, error) {
	for span := int64(256 << 10); ; span *= 4 {
		h, err := readHistoryFrom(ctx, file, max(file.Size()-span, 0))
		if err != nil {
			return nil, err
		}
		if older := len(h.index.questions) - n; older > 0 {
			h.index.questions, h.Earlier = h.index.questions[older:], true
			first := h.index.at(h.index.questions[0]).origin
			h.index.changes = slices.DeleteFunc(h.index.changes, func(at place) bool { return at < first })
			return h, nil
		}
		if span >= file.Size() {
			return h, nil
		}
	}
}

func readHistoryFrom(ctx context.Context, file *journal.Reader, from int64) (*History, error) {
	h := &History{file: file, index: newIndex()}
	_, err := file.ScanFrom(from, func(offset int64, record journal.Record) error {
		if from > 0 && isStatus(record.Kind) {
			if e, _ := h.index.lookup(record.Key); !e.asked() {
				return nil // its question is in the part that was skipped
			}
		}
		return cmp.Or(ctx.Err(), explainRefusal(file, offset, h.index.add(offset, record)))
	})
	return h, err
}

// Request returns a question or a message, or nil if it is unknown.
func (h *History) Request(id approval.ID) (*approval.Request, error) {
	e, _ := h.index.lookup(id)
	if !e.asked() {
		return nil, nil
	}
	request, _, err := load(h.file, e)
	return request, err
}

// Grant returns a grant as it was made, or nil if it has been pruned.
func (h *History) Grant(id approval.ID) (*approval.Grant, error) {
	at, known := h.index.grants[id]
	if !known {
		return nil, nil
	}
	grant := &approval.Grant{}
	_, err := decode(h.file, at.made, id, grant)
	return grant, err
}

// GrantEnd returns when a grant was revoked or lapsed. It is 0 if there is no record of that.
func (h *History) GrantEnd(id approval.ID) (end approval.Instant, err error) {
	if _, err := decode(h.file, h.index.grants[id].ended, id, &end); err != nil || end == 0 {
		return 0, err
	}
	grant, err := h.Grant(id)
	if err == nil && grant.Span == approval.ForSession {
		end = min(end, grant.ExpiresAt()) // a broker that was down records the lapse late
	}
	return end, err
}

// GrantsMadeBy is the set of all the grants that a person made.
func (h *History) GrantsMadeBy(person string) (map[approval.ID]bool, error) {
	made := map[approval.ID]bool{}
	for id := range h.index.grants {
		grant, err := h.Grant(id)
		if err != nil {
			return nil, err
		}
		if grant.Maker(nil) == person {
			made[id] = true
		}
	}
	return made, nil
}

// Changes lists the changes to the team, oldest first.
func (h *History) Changes() ([]approval.Change, error) { return h.index.readChanges(h.file) }
