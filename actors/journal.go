package actors

import (
	"time"

	"proceed-mcp/state/journal"
)

const (
	// Records that nobody waits for ride with the next urgent write, or go alone after lazyDelay.
	lazyDelay = 50 * time.Millisecond
	// A seal after the last write lets recovery tell later rot from a torn write.
	sealDelay = 250 * time.Millisecond
	// maxBatchBytes bounds the memory that one sync holds.
	maxBatchBytes = 4 << 20
)

// commit is how an actor records and then tells: its mail goes out, in order, once its records
// and all earlier ones are on disk.
type commit struct {
	records []journal.Record
	mail    []letter
	// urgent means that somebody outside the broker waits for the mail.
	urgent bool
}

type letter struct {
	to      address
	message any
}

func (c *commit) record(record journal.Record) { c.records = append(c.records, record) }

func (c *commit) tell(to address, message any) {
	c.tellLater(to, message)
	c.urgent = true
}

func (c *commit) tellLater(to address, message any) { c.mail = append(c.mail, letter{to, message}) }

// journalWriter is the single writer. Whatever queues during one sync shares the next.
type journalWriter struct {
	*world
	closed chan<- error

	held      commit
	heldBytes int
	// These two pace the disk and decide nothing, so they run on the machine's own clock.
	lazy, idle alarm
	failed     bool
}

type (
	flush struct{}
	seal  struct{}
)

func (j *journalWriter) receive(self *cell, message any) {
	if _, stopping := message.(stopped); j.failed && !stopping {
		return
	}
	switch m := message.(type) {
	case *commit:
		j.hold(self, m)
	case flush:
		j.flush(self)
	case seal:
		if len(j.held.records) == 0 {
			j.check(j.Ledger.Seal())
		}
	case stopped:
		if !j.failed {
			j.flush(self)
		}
		j.lazy.clear()
		j.idle.clear()
		j.closed <- j.Ledger.Close()
	}
}

func (j *journalWriter) hold(self *cell, c *commit) {
	j.held.records = append(j.held.records, c.records...)
	j.held.mail = append(j.held.mail, c.mail...)
	for _, record := range c.records {
		j.heldBytes += len(record.Payload)
	}
	switch {
	case len(j.held.records) == 0 || j.heldBytes >= maxBatchBytes:
		j.flush(self)
	case j.held.urgent:
	case c.urgent:
		// Mail to itself goes behind the commits that are queued already.
		j.held.urgent = true
		self.tell(flush{})
	case !j.lazy.isSet():
		j.lazy.set(SystemClock{}, lazyDelay, self, flush{})
	}
}

func (j *journalWriter) flush(self *cell) {
	batch := j.held
	j.held, j.heldBytes = commit{}, 0
	j.lazy.clear()
	if len(batch.records) > 0 {
		if j.check(j.Ledger.Append(batch.records)); j.failed {
			return
		}
		j.idle.set(SystemClock{}, sealDelay, self, seal{})
	}
	for _, letter := range batch.mail {
		letter.to.tell(letter.message)
	}
}

// check ends the broker on a failed write: memory is then ahead of the disk, and may tell nobody.
func (j *journalWriter) check(err error) {
	if err != nil {
		j.failed = true
		j.fail(err)
	}
}
