package main

import (
	"fmt"
	"os"
	"time"

	"proceed-mcp/cmd/internal/rig"
	"proceed-mcp/state/approval"
	"proceed-mcp/state/home"
	"proceed-mcp/state/journal"
	"proceed-mcp/wire/chat/telegram/telegramtest"
)

// upgradeOf times the first start on a journal of version 1.
func (b *bench) upgradeOf(requests int) {
	r := b.paired()
	must(r.Broker().Stop(b.ctx))
	writeVersion1History(r, requests)
	report("  the same in journal version 1", "")
	b.watch(r, "history")
	b.watch(r, "history", "--json")
	took := timed(func() { must(r.Serve(b.ctx)) })
	report(
		"  upgraded and ready",
		"%.2f s, %.2f s of CPU, peak %.0f MiB",
		took.Seconds(),
		cpuTime(r.Broker().Cmd.Process.Pid).Seconds(),
		mebibytes(r.Broker(), "VmHWM"),
	)
}

// writeVersion1History replaces the journal with what 0.1.0 stored for the requests of writeHistory.
func writeVersion1History(r *rig.Rig, requests int) {
	state := must(home.Open(r.StateDir))
	owner, folder := must(state.Owner("")).Identity(), unsynced{state.Folder()}
	check(journal.Create(folder))
	file := must(journal.Open(folder, func(empty *journal.Reader) (journal.Tail, error) { return empty.Scan(nil) }))
	write := func(kind byte, id approval.ID, format string, args ...any) {
		must(file.Append([]journal.Record{{Kind: kind, Key: id, Payload: fmt.Appendf(nil, format, args...)}}))
	}
	write('U', approval.ID{}, `{"user":%d}`, telegramtest.PersonID)
	now := approval.At(time.Now())
	for n := range requests {
		ticket := approval.NewTicket()
		id := approval.IDFor(owner, ticket.Handle)
		card := fmt.Sprintf(`"cards":[{"bot":%d,"user":%d,"message":%d`, r.Fake.BotID, telegramtest.PersonID, n+1)
		outcome := fmt.Sprintf(
			`"outcome":{"resolution":"approved","decision_id":"dec_%s","at":"%s","by":"telegram"}`,
			approval.RandomHex(len(id)),
			now,
		)
		write(
			'A',
			id,
			`{"handle":%q,"owner":{"id":%q,"key":%q},"capability_sha256":%q,"label":"default","reserved_at":"%[5]s","origin":"tool",`+
				`"client_request_id":"call-%[6]d","action":"kubectl rollout restart deployment/api-%[6]d","context":"The new settings need a restart.",`+
				`"lifetime_ms":3600000,"created_at":"%[5]s","expires_at":"%[7]s"}`,
			ticket.Handle,
			owner.ID,
			owner.Key,
			approval.Digest(ticket.Capability),
			now,
			n,
			now.Add(time.Hour),
		)
		write('P', id, `{%s}]}`, card)
		write('F', id, `{%s,"delivery":"unavailable",%s}]}`, outcome, card)
		write('S', id, `{%s,"delivery":"returned",%s,"closed":true}]}`, outcome, card)
	}
	check(file.Close())
	header := must(os.OpenFile(folder.Path(journal.Name), os.O_WRONLY, 0))
	const versionOffset = 12
	must(header.WriteAt([]byte{1}, versionOffset))
	check(header.Close())
	syncJournal(r)
}
