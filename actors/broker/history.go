package broker

import (
	"proceed-mcp/state/approval"
	"proceed-mcp/state/fault"
	"proceed-mcp/state/ledger"
	"proceed-mcp/wire/link"
)

// readHistory answers the calls that read requests from disk.
func readHistory(
	history *ledger.Ledger, audience *approval.Audience, heldAtDesk map[approval.ID]bool, call *link.Call,
) (reply link.Reply) {
	var page []*approval.Request
	var err error
	switch call.Op {
	case link.OpHistory:
		page, reply.Cursor, err = history.History(call.Cursor)
	case link.OpShow:
		page, err = loadAsked(history, call.Request)
	default:
		page, err = loadAsked(history, call.Requests...)
	}
	if err != nil {
		return link.Reply{Error: fault.From(err, fault.StorageFailure)}
	}
	for _, request := range page {
		view := request.MaskedView(audience)
		if request.Pending() {
			view.Whereabouts = audience.Whereabouts(request, heldAtDesk[request.ID])
		}
		reply.Views = append(reply.Views, view)
	}
	if call.Op == link.OpShow {
		reply.View, reply.Views = &reply.Views[0], nil
		reply.View.Details = approval.Masked(page[0].Details)
	}
	return reply
}

func loadAsked(history *ledger.Ledger, ids ...approval.ID) (requests []*approval.Request, err error) {
	for _, id := range ids {
		request, err := history.Load(id)
		if err != nil {
			return nil, err
		}
		if request == nil || !request.IsAsked() {
			return nil, unknownRequest(id)
		}
		requests = append(requests, request)
	}
	return requests, nil
}

func unknownRequest(id approval.ID) *fault.Error {
	return fault.New(fault.NotFound, "there is no request %s; proceed-mcp status --all lists them", id)
}
