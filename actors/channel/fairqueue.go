package channel

import "slices"

// fairQueue is a queue in which senders take turns. A path names a sender from the broadest group
// to the narrowest, and groups take turns at each level, so a flood delays only its own group.
type fairQueue struct {
	jobs   fifo[*job]
	groups map[string]*fairQueue
	order  fifo[string]
}

// push needs paths of one length.
func (q *fairQueue) push(j *job, path ...string) {
	if len(path) == 0 {
		q.jobs.push(j)
		return
	}
	group := q.groups[path[0]]
	if group == nil {
		if q.groups == nil {
			q.groups = map[string]*fairQueue{}
		}
		group = &fairQueue{}
		q.groups[path[0]] = group
		q.order.push(path[0])
	}
	group.push(j, path[1:]...)
}

func (q *fairQueue) empty() bool { return len(q.jobs) == 0 && len(q.order) == 0 }

// pop gives nil if the queue is empty.
func (q *fairQueue) pop() *job {
	if len(q.order) == 0 {
		return q.jobs.pop()
	}
	key := q.order.pop()
	j := q.groups[key].pop()
	if q.groups[key].empty() {
		delete(q.groups, key)
	} else {
		q.order.push(key)
	}
	return j
}

func (q *fairQueue) prune() {
	q.jobs = slices.DeleteFunc(q.jobs, isDropped)
	q.order = slices.DeleteFunc(q.order, func(key string) bool {
		q.groups[key].prune()
		if q.groups[key].empty() {
			delete(q.groups, key)
		}
		return q.groups[key] == nil
	})
}
