package permit

import (
	"container/list"
	"context"
	"sync"
)

// Line keeps calls in the order in which they came, although the broker judges them all at once.
// Without it, the first of two granted writes to one file could reach the server last.
// The zero value is empty.
type Line struct {
	mu     sync.Mutex
	places list.List
}

// Place is one call's place in a line. A call leaves when it is sent or refused, or starts to wait for a person.
type Place struct {
	line *Line
	// element is nil once the call has left.
	element *list.Element
	// turn is closed when no earlier call is left, or this one has.
	turn    chan struct{}
	hasTurn bool
}

// Empty reports whether a new call may be sent at once.
func (l *Line) Empty() bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.places.Len() == 0
}

// Join takes the last place.
func (l *Line) Join() *Place {
	l.mu.Lock()
	defer l.mu.Unlock()
	place := &Place{line: l, turn: make(chan struct{})}
	place.element = l.places.PushBack(place)
	l.callFirst()
	return place
}

// AwaitTurn returns once no earlier call is left. It does not wait after Leave.
func (p *Place) AwaitTurn(ctx context.Context) error {
	select {
	case <-p.turn:
		return nil
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}

// Leave lets later calls pass. It may be called again.
func (p *Place) Leave() {
	p.line.mu.Lock()
	defer p.line.mu.Unlock()
	if p.element == nil {
		return
	}
	p.line.places.Remove(p.element)
	p.element = nil
	p.giveTurn()
	p.line.callFirst()
}

func (l *Line) callFirst() {
	if first := l.places.Front(); first != nil {
		first.Value.(*Place).giveTurn()
	}
}

func (p *Place) giveTurn() {
	if !p.hasTurn {
		p.hasTurn = true
		close(p.turn)
	}
}
