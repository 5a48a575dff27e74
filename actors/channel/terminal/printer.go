package terminal

import (
	"container/list"
	"fmt"
	"io"
	"time"

	"proceed-mcp/actors/channel"
	"proceed-mcp/actors/runtime"
	"proceed-mcp/state/approval"
	"proceed-mcp/wire/card"
)

const (
	// stallDelay is how long one write may take before the output counts as stalled.
	stallDelay = 6 * time.Second
	// maxLines bounds our own lines that wait.
	// Questions are bounded by the broker's limits, since one that ends is dropped.
	maxLines = 1000
	// A notice has ended by the time that it waits here.
	// With more than this of them, the output counts as stalled at once.
	maxNoticeBytes = 8 << 20
)

// printer writes one entry at a time, off the actor, so that output which stalls blocks nothing.
type printer struct {
	clock  runtime.Clock
	output io.Writer
	// entries holds what is yet to be printed: questions, and lines of text.
	entries   list.List
	unprinted map[approval.ID]*list.Element
	// open holds the questions that can be answered, by their numbers.
	open map[uint64]approval.ID

	noticeBytes              int
	writes                   uint64
	writing, stalled, broken bool
	stall                    runtime.Alarm
}

type (
	printed struct {
		printer *printer
		err     error
		// panicked is passed on to the actor, whose restart shows the open questions again.
		panicked any
	}
	printStalled struct{ write uint64 }
)

func newPrinter(env channel.Env, output io.Writer) *printer {
	return &printer{
		clock: env.Clock, output: output, unprinted: map[approval.ID]*list.Element{}, open: map[uint64]approval.ID{},
	}
}

func (p *printer) addQuestion(request *approval.Request) {
	// Notices go on coming to a stalled terminal if a chat takes them too.
	if p.unprinted[request.ID] == nil && (!request.IsNotice() || p.noticeBytes <= maxNoticeBytes) {
		p.unprinted[request.ID] = p.entries.PushBack(request)
		p.noticeBytes += noticeSize(request)
	}
}

// dequeue takes a question out of the entries, if it is there.
func (p *printer) dequeue(request *approval.Request) {
	if entry := p.unprinted[request.ID]; entry != nil {
		p.entries.Remove(entry)
		delete(p.unprinted, request.ID)
		p.noticeBytes -= noticeSize(request)
	}
}

func noticeSize(request *approval.Request) int {
	const overhead = 1000
	if request.IsNotice() {
		return request.Size() + overhead
	}
	return 0
}

func (p *printer) isStalled() bool { return p.stalled || p.noticeBytes > maxNoticeBytes }

func (p *printer) addLine(text string) {
	if p.entries.Len()-len(p.unprinted) < maxLines {
		p.entries.PushBack(text)
	}
}

func (p *printer) withdraw(request *approval.Request) {
	p.dequeue(request)
	if _, wasPrinted := p.open[request.Number]; wasPrinted {
		delete(p.open, request.Number)
		p.addLine(fmt.Sprintf("[%d] %s", request.Number, card.Outcome(request)))
	}
}

func (p *printer) printNext(self runtime.PID) {
	if p.writing || p.broken || p.entries.Len() == 0 {
		return
	}
	entry, now := p.entries.Remove(p.entries.Front()), runtime.Now(p.clock)
	request, isQuestion := entry.(*approval.Request)
	if isQuestion {
		p.dequeue(request)
		if !request.IsNotice() {
			p.open[request.Number] = request.ID
		}
	}
	p.writing = true
	p.writes++
	p.stall.Set(p.clock, stallDelay, self, printStalled{p.writes})
	self.Go(func() {
		done := printed{printer: p}
		defer func() {
			done.panicked = recover()
			self.Tell(done)
		}()
		if isQuestion {
			_, done.err = io.WriteString(p.output, "\n"+card.Terminal(request, now))
		} else {
			_, done.err = fmt.Fprintln(p.output, entry)
		}
	})
}

func (p *printer) finish(done printed) {
	if done.printer != p {
		return
	}
	if done.panicked != nil {
		panic(done.panicked)
	}
	p.stall.Clear()
	p.writing, p.stalled, p.broken = false, false, done.err != nil
	// A question that cannot be printed must not count as shown.
	if p.broken {
		clear(p.open)
		clear(p.unprinted)
		p.entries.Init()
	}
}

func (p *printer) noteStall(m printStalled) {
	p.stalled = p.stalled || p.writing && m.write == p.writes
}
