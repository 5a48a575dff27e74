package broker

import (
	"net/http"
	"sync"
	"time"

	"proceed-mcp/wire/api"
	"proceed-mcp/wire/link"
	"proceed-mcp/wire/listener"
)

// networkServer serves the second listener: our own commands with a token, and the HTTP API.
func (a *admission) networkServer(acceptor *link.Acceptor[peer], outcomes *api.Outcomes, version string) *http.Server {
	return listener.Server(api.NewHandler(api.Options{
		Endpoint: func(token link.Token) (link.Endpoint, bool) {
			holder, valid := a.owners.lookupToken(token)
			return a.endpointFor(holder), valid
		},
		Link: acceptor.ServeToken, Control: link.NewClient(a.endpointFor(controlPeer())),
		Outcomes: outcomes, Version: version,
	}))
}

// endpointFor is the way in for a client within this process. Its calls are admitted like any others.
func (a *admission) endpointFor(from peer) link.Endpoint {
	attach := func(replies link.Replies) (link.Calls, error) {
		if !a.owners.admits(from) {
			return nil, link.ErrToken
		}
		opened, err := a.open(from, replies)
		if err != nil {
			return nil, err
		}
		return &sharedInlet{inlet: opened}, nil
	}
	return link.Endpoint{Owner: from.owner.ID, Secret: from.secret, Attach: attach}
}

// sharedInlet is an inlet that many goroutines call.
// It lets no call follow the hang-up, which would keep its place in the quota.
type sharedInlet struct {
	mutex sync.RWMutex
	inlet *inlet
}

func (s *sharedInlet) Send(call *link.Call) {
	s.mutex.RLock()
	defer s.mutex.RUnlock()
	if s.inlet != nil {
		s.inlet.take(call)
	}
}

func (s *sharedInlet) Finish(time.Duration) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if s.inlet != nil {
		s.inlet.hangUp()
		s.inlet = nil
	}
}
