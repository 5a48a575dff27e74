package main

import (
	"fmt"
	"sync"
)

func (b *bench) pending() {
	for _, adapters := range []int{1, b.count(200)} {
		b.pendingOver(adapters, max(b.count(10_000)/adapters, 1))
		b.closeRigs()
	}
}

func (b *bench) pendingOver(adapters, each int) {
	r := b.paired()
	sessions := make([]*session, adapters)
	for i := range sessions {
		sessions[i] = open(r, r.Command("mcp"))
	}
	onAll := func(step func(*session)) {
		var all sync.WaitGroup
		for _, s := range sessions {
			all.Go(func() {
				for range each {
					step(s)
				}
			})
		}
		all.Wait()
	}
	sentBefore := r.Fake.Count("sendMessage")
	asking := timed(func() {
		onAll((*session).ask)
		check(r.Fake.WaitCount(b.ctx, "sendMessage", sentBefore+adapters*each))
	})
	b.run(r, "", "Pending", "status")
	answering := timed(func() {
		for _, card := range r.Fake.Cards() {
			must(r.Fake.Person.Tap(card, "Approve"))
		}
		onAll((*session).expectApproval)
	})
	b.settle(r, adapters*each)
	report(
		fmt.Sprintf("%d pending over %d adapters", adapters*each, adapters),
		"all asked in %.2f s, all answered in %.2f s, broker peak %.0f MiB",
		asking.Seconds(),
		answering.Seconds(),
		mebibytes(r.Broker(), "VmHWM"),
	)
}
