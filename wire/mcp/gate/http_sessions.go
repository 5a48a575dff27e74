package gate

import (
	"context"
	"fmt"
	"sync"
	"time"

	"proceed-mcp/state/approval"
)

const (
	// maxSessions bounds the processes of one gate, since each session has its own.
	maxSessions = 32
	// sessionTimeout ends a session that has had no open request. Many clients never end theirs.
	sessionTimeout = 30 * time.Minute
)

// sessions are the running servers of a gate at an address.
type sessions struct {
	ctx     context.Context
	running sync.WaitGroup

	mu   sync.Mutex
	byID map[sessionKey]*session
}

// sessionKey has no id for the session that a site's stateless requests share.
type sessionKey struct {
	site *site
	id   string
}

func newSessions(ctx context.Context) *sessions {
	return &sessions{ctx: ctx, byID: map[sessionKey]*session{}}
}

// use returns a session, or nil. The caller must release it.
func (t *sessions) use(site *site, id string) *session {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.useLocked(sessionKey{site, id})
}

func (t *sessions) useLocked(key sessionKey) *session {
	s := t.byID[key]
	if s == nil || s.relay.ctx.Err() != nil {
		return nil
	}
	s.users++
	s.lapse.Stop()
	return s
}

func (t *sessions) release(s *session) {
	t.mu.Lock()
	defer t.mu.Unlock()
	s.users--
	if s.users == 0 && t.byID[s.key] == s {
		s.idleSince = time.Now()
		s.lapse.Reset(sessionTimeout)
	}
}

// start is use for a new session, or for the shared one if stateless.
func (t *sessions) start(site *site, stateless bool) (*session, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	key := sessionKey{site: site}
	if !stateless {
		key.id = approval.RandomHex(16)
	}
	if shared := t.useLocked(key); shared != nil {
		return shared, nil
	}
	if t.ctx.Err() != nil {
		return nil, errStopping
	}
	if len(t.byID) >= maxSessions && !t.endLongestIdle() {
		return nil, fmt.Errorf("all of the gate's %d sessions are in use; try again when one has ended", maxSessions)
	}
	gate, err := site.open()
	if err != nil {
		return nil, err
	}
	s := &session{key: key, ended: make(chan struct{})}
	s.relay = gate.newRelay(s)
	s.relay.questions, s.relay.session, s.relay.callerIsValid = site.questions, key.id, s.callerIsValid
	s.lapse = time.AfterFunc(sessionTimeout, func() { t.end(s) })
	t.byID[key] = s
	t.useLocked(key)
	t.running.Go(func() {
		defer close(s.ended)
		if err := s.relay.run(t.ctx); err != nil {
			gate.Warn("%v; a new session starts it again", err)
		}
		t.end(s)
	})
	return s, nil
}

func (t *sessions) endLongestIdle() bool {
	var oldest *session
	for _, s := range t.byID {
		if s.users == 0 && (oldest == nil || s.idleSince.Before(oldest.idleSince)) {
			oldest = s
		}
	}
	if oldest != nil {
		t.endLocked(oldest)
	}
	return oldest != nil
}

func (t *sessions) end(s *session) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.endLocked(s)
}

func (t *sessions) endLocked(s *session) {
	if t.byID[s.key] == s {
		delete(t.byID, s.key)
	}
	s.lapse.Stop()
	s.relay.stop(errClientLeft)
}

// wait is for after the end of ctx, when no session starts.
func (t *sessions) wait() {
	t.mu.Lock()
	clear(t.byID)
	t.mu.Unlock()
	t.running.Wait()
}
