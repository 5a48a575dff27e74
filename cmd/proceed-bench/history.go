package main

import (
	"fmt"
	"os"
	"path/filepath"
	"time"

	"proceed-mcp/cmd/internal/rig"
	"proceed-mcp/state/approval"
	"proceed-mcp/state/home"
	"proceed-mcp/state/journal"
	"proceed-mcp/state/ledger"
	"proceed-mcp/wire/chat/telegram/telegramtest"
)

func (b *bench) history() {
	for _, requests := range []int{b.count(100_000), b.count(1_000_000)} {
		b.historyOf(requests)
		b.closeRigs()
		b.upgradeOf(requests)
		b.closeRigs()
	}
}

func (b *bench) historyOf(requests int) {
	full, empty := b.paired(), b.paired()
	must(full.Broker().Stop(b.ctx))
	writeHistory(full, requests)
	path := filepath.Join(full.StateDir, "journal.log")
	report(fmt.Sprintf("%d requests", requests), "%d MiB of journal", must(os.Stat(path)).Size()>>20)

	var hashing, starting samples
	for range 3 {
		hashing.add(timed(func() { must(full.Run(b.ctx, full.Program("sha256sum", path))) }))
		full.Broker().Kill()
		starting.add(timed(func() { must(full.Serve(b.ctx)) }))
	}
	report("  ready, against sha256sum", "%.0f ms, against %.0f ms", starting.median(), hashing.median())

	both := []server{ours(full), ours(empty)}
	trips, _ := b.roundTrips(both, func() {})
	report("  round trip, against an empty journal", "%.3f ms, against %.3f ms", trips[0].median(), trips[1].median())
	statuses := make([]samples, len(both))
	for range b.count(50) {
		for i, s := range both {
			statuses[i].add(b.run(s.Rig, "", "Latest", "status"))
		}
	}
	report("  status, against an empty journal", "%.1f ms, against %.1f ms", statuses[0].median(), statuses[1].median())

	for _, args := range [][]string{
		{"history"}, {"history", "--json"}, {"history", "--csv"}, {"history", "--html"},
		{"history", "--all"}, {"history", "--since", "7d"},
		{"history", "--grep", "API-77", "--json"}, {"status", "--json"}, {"status", "--all"}, {"doctor"},
	} {
		b.watch(full, args...)
	}
	report("  broker peak", "%.0f MiB", mebibytes(full.Broker(), "VmHWM"))
	must(full.Broker().Stop(b.ctx))
	b.watch(full, "history")
	b.watch(full, "prune", "--older-than", "90d")
}

// watch times a long command, and samples its peak memory while it runs.
func (b *bench) watch(r *rig.Rig, args ...string) {
	cmd, start, peak := r.Command(args...), time.Now(), 0.0
	discard := must(os.OpenFile(os.DevNull, os.O_WRONLY, 0))
	defer discard.Close()
	cmd.Stdout = discard
	process := must(r.Launch(cmd))
	for running := true; running; {
		select {
		case <-process.Exited():
			running = false
		case <-time.After(5 * time.Millisecond):
			peak = max(peak, mebibytes(process, "VmHWM"))
		}
	}
	took := time.Since(start)
	if result := must(process.Wait(b.ctx)); result.Code != 0 {
		panic(fmt.Sprint(args, result))
	}
	figures := fmt.Sprintf(
		"%.2f s, %.2f s of CPU",
		took.Seconds(),
		(cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime()).Seconds(),
	)
	if peak > 0 { // it may have ended before the first sample
		figures += fmt.Sprintf(", peak %.0f MiB", peak)
	}
	report(fmt.Sprintf("  %s", args), "%s", figures)
}

// writeHistory stores what a broker would for requests that came one at a time over 180 days:
// the question, its card, the outcome, and then the hand-over and the edit. Only the syncs are fewer.
func writeHistory(r *rig.Rig, requests int) {
	state := must(home.Open(r.StateDir))
	owner := must(state.Owner("")).Identity()
	book, _, err := ledger.Open(unsynced{state.Folder()})
	check(err)
	chat := approval.Recipient{
		Channel: "telegram",
		Bot:     fmt.Sprint(r.Fake.BotID),
		Account: fmt.Sprint(telegramtest.PersonID),
	}
	const span = 180 * 24 * time.Hour
	first := time.Now().Add(-span)
	for n := range requests {
		now := approval.At(first.Add(span / time.Duration(requests) * time.Duration(n)))
		request := approval.Reserve(owner, approval.NewTicket(), "default", now)
		request.Ask(approval.Screened{Question: approval.Question{
			Origin:          approval.FromTool,
			ClientRequestID: fmt.Sprint("call-", n),
			LifetimeMillis:  time.Hour.Milliseconds(),
			Action: fmt.Sprint(
				"kubectl rollout restart deployment/api-",
				n,
			),
			Context: "The new settings need a restart.",
		}}, approval.Terms{}, now)
		post := approval.Post{Address: approval.Address{Recipient: chat, Message: fmt.Sprint(n + 1)}}
		check(book.Append([]journal.Record{ledger.Asked(request)}))
		request.SetPost(post)
		check(book.Append([]journal.Record{ledger.Updated(request)}))
		request.Decide(
			approval.Answer{Verb: approval.Approve, Person: approval.DefaultPerson, Channel: chat.Channel},
			nil,
			now,
		)
		check(book.Append([]journal.Record{ledger.Updated(request)}))
		request.HandOver(true)
		post.Closed = true
		request.SetPost(post)
		check(book.Append([]journal.Record{ledger.Updated(request)}))
	}
	check(book.Close())
	syncJournal(r)
}

func syncJournal(r *rig.Rig) {
	file := must(os.Open(filepath.Join(r.StateDir, "journal.log")))
	check(file.Sync())
	check(file.Close())
}

type unsynced struct{ journal.Folder }

func (f unsynced) Open(name string, flag int) (journal.File, error) {
	file, err := f.Folder.Open(name, flag)
	return unsyncedFile{file}, err
}

type unsyncedFile struct{ journal.File }

func (unsyncedFile) Sync() error { return nil }
