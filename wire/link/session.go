package link

import (
	"cmp"
	"sync"
)

// session is one live connection, and the calls that await a reply on it.
type session struct {
	conn Calls
	lost chan struct{}

	mutex   sync.Mutex
	lastSeq uint64
	note    string
	calls   map[uint64]chan *Reply
}

func newSession(conn Calls) *session {
	return &session{conn: conn, lost: make(chan struct{}), calls: map[uint64]chan *Reply{}}
}

func startSession(conn *Conn[Reply, Call]) *session {
	s := newSession(conn)
	go s.routeReplies(conn)
	return s
}

func (s *session) routeReplies(conn *Conn[Reply, Call]) {
	defer conn.Close()
	defer s.loseCalls()
	for {
		reply, err := conn.Receive()
		if err != nil {
			return
		}
		s.deliver(reply)
	}
}

// deliver never blocks: a newer reply replaces one that the call has not taken yet.
func (s *session) deliver(reply *Reply) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.note = cmp.Or(reply.Waiting, s.note)
	replies, ok := s.calls[reply.Seq]
	if !ok {
		return
	}
	select {
	case <-replies:
	default:
	}
	replies <- reply
	if reply.Waiting == "" {
		delete(s.calls, reply.Seq)
	}
}

func (s *session) latestNote() string {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	return s.note
}

func (s *session) loseCalls() {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if !s.alive() {
		return
	}
	close(s.lost)
	for _, replies := range s.calls {
		close(replies)
	}
	s.calls = nil
}

func (s *session) alive() bool {
	select {
	case <-s.lost:
		return false
	default:
		return true
	}
}

// send numbers and sends a call. The channel closes if the connection is lost before the last reply.
func (s *session) send(call Call) (uint64, <-chan *Reply) {
	replies := make(chan *Reply, 1)
	s.mutex.Lock()
	s.lastSeq++
	call.Seq = s.lastSeq
	if s.alive() {
		s.calls[call.Seq] = replies
	} else {
		close(replies)
	}
	s.mutex.Unlock()
	s.conn.Send(&call)
	return call.Seq, replies
}

func (s *session) forget(seq uint64) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	delete(s.calls, seq)
}

// leave ends an ask, saying whether its outcome reached the caller.
func (s *session) leave(seq uint64, received bool) {
	s.forget(seq)
	s.conn.Send(&Call{Seq: seq, Op: OpLeave, Received: received})
}
