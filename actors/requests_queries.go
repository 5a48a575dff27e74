package actors

import (
	"bytes"
	"cmp"
	"maps"
	"os"
	"slices"

	"proceed-mcp/state/approval"
	"proceed-mcp/state/fault"
	"proceed-mcp/state/ledger"
	"proceed-mcp/wire/link"
)

// query is a control call that only reads.
type query struct {
	call *link.Call
	from caller
}

func (r *requests) answer(q query) {
	switch q.call.Op {
	case link.OpHealth:
		q.from.reply(link.Reply{Health: r.health()})
	case link.OpOverview:
		q.from.reply(link.Reply{Overview: &link.Overview{Pending: r.pendingIDs(), Latest: r.Ledger.Latest(ledger.MaxLatest)}})
	default:
		// History is on disk, and reading it must not hold up the mail.
		go r.readPage(q, r.reach)
	}
}

func (r *requests) health() *link.Health {
	return &link.Health{
		PID: os.Getpid(), Version: r.Version, Port: r.Home.Port, StartedAt: r.startedAt,
		Pending: len(r.pending), Connections: r.quota.connections.count(),
		Grants: len(r.grants.active(r.now())), Here: r.here, Terminal: r.reach.terminalOn,
		Telegram: link.TelegramHealth{
			State: r.reach.state, Paired: r.reach.paired(), Bot: r.reach.username, Message: r.reach.state.Advice(),
		},
	}
}

// pendingIDs lists the oldest first.
func (r *requests) pendingIDs() []approval.ID {
	return slices.SortedFunc(maps.Keys(r.pending), func(a, b approval.ID) int {
		return cmp.Or(cmp.Compare(r.pending[a].createdAt, r.pending[b].createdAt), bytes.Compare(a[:], b[:]))
	})
}

func (w *world) readPage(q query, reach *reach) {
	var reply link.Reply
	show := func(request *approval.Request) { reply.Views = append(reply.Views, *reach.view(request)) }
	var err error
	if q.call.Op == link.OpHistory {
		reply.Cursor, err = w.visitHistory(q.call.Cursor, show)
	} else {
		err = w.visitNamed(q.call.Requests, show)
	}
	if err != nil {
		reply = link.Reply{Error: fault.From(err, fault.StorageFailure)}
	}
	q.from.reply(reply)
}

func (w *world) visitHistory(cursor int64, visit func(*approval.Request)) (int64, error) {
	page, next, err := w.Ledger.History(cursor)
	for _, request := range page {
		visit(request)
	}
	return next, err
}

func (w *world) visitNamed(ids []approval.ID, visit func(*approval.Request)) error {
	for _, id := range ids {
		request, err := w.Ledger.Load(id)
		if err != nil {
			return err
		}
		if request == nil || !request.IsAsked() {
			return unknownRequest(id)
		}
		visit(request)
	}
	return nil
}

func unknownRequest(id approval.ID) *fault.Error {
	return fault.New(fault.NotFound, "there is no request %s; proceed-mcp status --all lists them", id)
}
