package tools

import (
	"maps"
	"sync"
	"time"

	"proceed-mcp/state/approval"
	"proceed-mcp/wire/link"
)

// oneCalls remembers the tickets that the adapter made for callers, by client_request_id.
// A ticket is forgotten once its outcome is handed over or its deadline passes,
// so a model that reuses an id never gets an old approval.
type oneCalls struct {
	mutex  sync.Mutex
	byID   map[string]oneCall
	tidyAt int
}

type oneCall struct {
	ticket   approval.Ticket
	deadline approval.Instant
}

func (o *oneCalls) ticket(question *approval.Question) approval.Ticket {
	o.mutex.Lock()
	defer o.mutex.Unlock()
	now := approval.At(time.Now())
	if known := o.byID[question.ClientRequestID]; now < known.deadline {
		return known.ticket
	}
	if o.byID == nil {
		o.byID = map[string]oneCall{}
	}
	if len(o.byID) > o.tidyAt {
		maps.DeleteFunc(o.byID, func(_ string, known oneCall) bool { return now >= known.deadline })
		o.tidyAt = 2 * len(o.byID)
	}
	fresh := oneCall{approval.NewTicket(), now.Add(question.Lifetime())}
	o.byID[question.ClientRequestID] = fresh
	return fresh.ticket
}

// extend takes the broker's deadline, which is later when the first call did not get through.
func (o *oneCalls) extend(wait *link.Wait) {
	o.mutex.Lock()
	defer o.mutex.Unlock()
	if o.byID[wait.ClientRequestID].ticket == wait.Ticket {
		o.byID[wait.ClientRequestID] = oneCall{wait.Ticket, wait.Deadline()}
	}
}

func (o *oneCalls) forget(view *approval.View) {
	o.mutex.Lock()
	defer o.mutex.Unlock()
	if o.byID[view.ClientRequestID].ticket.Handle == view.Handle {
		delete(o.byID, view.ClientRequestID)
	}
}
