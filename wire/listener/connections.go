package listener

import (
	"container/list"
	"crypto/tls"
	"net"
	"net/http"
	"sync"
)

const (
	maxStrangers = 1000
	maxIdle      = 2000
)

// connections bounds those that nothing else counts: strangers', and idle ones. When there are too many, the oldest
// is closed. Refusing the newest would let a thousand silent sockets lock everybody out.
type connections struct {
	mu              sync.Mutex
	strangers, idle crowd
	trusted         map[net.Conn]bool
}

func newConnections() *connections {
	return &connections{strangers: newCrowd(maxStrangers), idle: newCrowd(maxIdle), trusted: map[net.Conn]bool{}}
}

func (c *connections) follow(socket net.Conn, state http.ConnState) {
	c.mu.Lock()
	defer c.mu.Unlock()
	switch state {
	case http.StateNew:
		c.strangers.add(socket)
	case http.StateActive:
		c.idle.remove(socket)
	case http.StateIdle:
		if c.trusted[socket] {
			c.idle.add(socket)
		}
	case http.StateHijacked:
		delete(c.trusted, socket) // a link stays a stranger until it has proved itself
	case http.StateClosed:
		c.strangers.remove(socket)
		c.idle.remove(socket)
		delete(c.trusted, socket)
	}
}

func (c *connections) trust(socket net.Conn, hijacked bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.strangers.remove(socket)
	if !hijacked {
		c.trusted[socket] = true
	}
}

// crowd is a set of connections in the order of their coming.
type crowd struct {
	limit  int
	order  *list.List
	places map[net.Conn]*list.Element
}

func newCrowd(limit int) crowd {
	return crowd{limit: limit, order: list.New(), places: map[net.Conn]*list.Element{}}
}

func (c crowd) add(socket net.Conn) {
	if len(c.places) >= c.limit {
		oldest := c.order.Front().Value.(net.Conn)
		c.remove(oldest)
		// A TLS close would first write an alert, which blocks on a peer that does not read.
		if secured, ok := oldest.(*tls.Conn); ok {
			oldest = secured.NetConn()
		}
		_ = oldest.Close() // it may be closed already
	}
	c.places[socket] = c.order.PushBack(socket)
}

func (c crowd) remove(socket net.Conn) {
	if place := c.places[socket]; place != nil {
		c.order.Remove(place)
		delete(c.places, socket)
	}
}
