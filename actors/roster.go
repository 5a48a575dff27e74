package actors

import (
	"sync"

	"proceed-mcp/state/approval"
	"proceed-mcp/state/home"
	"proceed-mcp/wire/link"
)

// peer is who is at the other end of a connection. The zero value is the control credential.
type peer struct {
	owner approval.Owner
	label string
}

func (p peer) isControl() bool { return p.owner == approval.Owner{} }

// roster knows which owners exist. It reads the state folder at each connection,
// so an owner that is added works at once.
type roster struct {
	home *home.Home
	// reading keeps an older look at the files from overwriting a newer one.
	reading sync.Mutex
	present sync.Map // of approval.Owner
}

func newRoster(state *home.Home) (*roster, error) {
	r := &roster{home: state}
	return r, r.refresh()
}

func (r *roster) has(owner approval.Owner) bool {
	_, ok := r.present.Load(owner)
	return ok
}

func (r *roster) lookup(name string) (peer, link.Secret, bool) {
	if name == "" {
		credential, err := r.home.Control()
		return peer{}, link.Secret(credential), err == nil
	}
	r.reading.Lock()
	defer r.reading.Unlock()
	owner, err := r.home.Owner(name)
	if err != nil {
		return peer{}, link.Secret{}, false
	}
	identity := owner.Identity()
	r.present.Store(identity, nil)
	return peer{identity, owner.Label}, link.Secret(owner.Credential), true
}

// refresh forgets the owners that were removed.
func (r *roster) refresh() error {
	r.reading.Lock()
	defer r.reading.Unlock()
	owners, err := r.home.Owners()
	if err != nil {
		return err
	}
	current := map[any]bool{}
	for _, owner := range owners {
		current[owner.Identity()] = true
		r.present.Store(owner.Identity(), nil)
	}
	for known := range r.present.Range {
		if !current[known] {
			r.present.Delete(known)
		}
	}
	return nil
}
