package actors

import "sync/atomic"

const maxIdleWorkers = 48

// crew runs each piece of work at once, on a goroutine that has run before if one is idle.
// Growing a new goroutine's stack for every message costs a tenth of the broker's time.
type crew struct {
	work    chan func()
	idle    atomic.Int32
	dismiss <-chan struct{}
}

func newCrew(dismiss <-chan struct{}) *crew { return &crew{work: make(chan func()), dismiss: dismiss} }

func (c *crew) do(work func()) {
	select {
	case c.work <- work:
	default:
		go func() {
			for ; work != nil; work = c.next() {
				work()
			}
		}()
	}
}

// next returns nil when the worker is no longer needed.
func (c *crew) next() func() {
	defer c.idle.Add(-1)
	if c.idle.Add(1) > maxIdleWorkers {
		return nil
	}
	select {
	case work := <-c.work:
		return work
	case <-c.dismiss:
		return nil
	}
}
