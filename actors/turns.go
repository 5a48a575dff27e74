package actors

// turns is a queue in which senders take turns. A path names a sender from the broadest group
// to the narrowest, and groups take turns at each level, so a flood delays only its own group.
type turns[T any] struct {
	items  []T
	groups map[any]*turns[T]
	order  []any
}

// push needs paths of one length.
func (t *turns[T]) push(item T, path ...any) {
	if len(path) == 0 {
		t.items = append(t.items, item)
		return
	}
	group := t.groups[path[0]]
	if group == nil {
		if t.groups == nil {
			t.groups = map[any]*turns[T]{}
		}
		group = &turns[T]{}
		t.groups[path[0]] = group
		t.order = append(t.order, path[0])
	}
	group.push(item, path[1:]...)
}

func (t *turns[T]) empty() bool { return len(t.items) == 0 && len(t.order) == 0 }

// pop needs a queue that is not empty.
func (t *turns[T]) pop() T {
	if len(t.items) > 0 {
		return shift(&t.items)
	}
	key := shift(&t.order)
	item := t.groups[key].pop()
	if t.groups[key].empty() {
		delete(t.groups, key)
	} else {
		t.order = append(t.order, key)
	}
	return item
}

func shift[T any](queue *[]T) T {
	first := (*queue)[0]
	clear((*queue)[:1])
	*queue = (*queue)[1:]
	return first
}
