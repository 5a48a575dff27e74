package broker

import (
	"log/slog"
	"sync"
	"sync/atomic"

	"proceed-mcp/state/approval"
	"proceed-mcp/state/fault"
	"proceed-mcp/state/home"
	"proceed-mcp/wire/link"
)

// peer is who is at the other end of a connection.
type peer struct {
	owner approval.Owner
	label string
	approval.Ties
	secret link.Secret
	// tokenDigest is set if the peer came with a token.
	tokenDigest string
}

func (p peer) isControl() bool { return p.owner == approval.BrokerOwner }

func peerOf(owner home.Owner) peer {
	return peer{owner: owner.Identity(), label: owner.Label, Ties: owner.Ties, secret: link.Secret(owner.Credential)}
}

func controlPeer() peer { return peer{owner: approval.BrokerOwner, label: approval.BrokerOwner.ID} }

// owners knows which owners exist.
// It reads the state folder at each connection, so an owner that is added works at once.
type owners struct {
	home *home.Home
	log  *slog.Logger

	// reading keeps an older look at the files from overwriting a newer one.
	reading   sync.Mutex
	lastError string
	// present holds the peer of each approval.Owner.
	// One whose credential cannot be read has no key, and keeps its requests.
	present sync.Map
	tokens  atomic.Pointer[tokenTable]
}

func newOwners(state *home.Home, log *slog.Logger) (*owners, error) {
	o := &owners{home: state, log: log}
	return o, o.refresh()
}

func (o *owners) has(owner approval.Owner) bool {
	_, present := o.find(owner)
	return present || owner == approval.BrokerOwner
}

func (o *owners) find(owner approval.Owner) (found peer, present bool) {
	stored, present := o.present.Load(owner)
	if !present {
		stored, present = o.present.Load(approval.Owner{ID: owner.ID})
	}
	found, _ = stored.(peer)
	return found, present
}

// current is a connection's peer with the settings that its owner has by now.
func (o *owners) current(connected peer) peer {
	if found, present := o.find(connected.owner); present {
		connected.label, connected.Ties = found.label, found.Ties
	}
	return connected
}

// ties lists every owner by its id.
func (o *owners) ties() map[string]approval.Ties {
	all := map[string]approval.Ties{}
	for _, stored := range o.present.Range {
		found, _ := stored.(peer)
		all[found.owner.ID] = found.Ties
	}
	return all
}

func (o *owners) lookup(name string) (peer, link.Secret, error) {
	o.reading.Lock()
	defer o.reading.Unlock()
	if name == "" {
		credential, err := o.home.Control()
		return controlPeer(), link.Secret(credential), o.logged(err)
	}
	owner, err := o.home.Owner(name)
	if fault.Is(err, fault.AuthRequired) {
		return peer{}, link.Secret{}, link.ErrCredential
	}
	if err != nil {
		return peer{}, link.Secret{}, o.logged(err)
	}
	o.present.Store(owner.Identity(), peerOf(owner))
	return peerOf(owner), link.Secret(owner.Credential), nil
}

// logged logs an error and returns it. It skips a repeat, since a waiting client dials again and again.
func (o *owners) logged(err error) error {
	if err != nil && err.Error() != o.lastError {
		o.lastError = err.Error()
		o.log.Warn("a credential cannot be checked, so its callers are refused", "cause", err)
	}
	return err
}

// refresh forgets the owners that were removed.
func (o *owners) refresh() error {
	o.reading.Lock()
	defer o.reading.Unlock()
	listed, err := o.home.Listed()
	if err != nil {
		return err
	}
	o.tokens.Store(newTokenTable(listed))
	current := map[approval.Owner]bool{}
	for _, owner := range listed {
		identity := owner.Identity()
		if o.logged(owner.Damage) != nil {
			identity.Key = ""
		}
		current[identity] = true
		o.present.Store(identity, peerOf(owner))
	}
	for known := range o.present.Range {
		if owner, _ := known.(approval.Owner); !current[owner] && !current[approval.Owner{ID: owner.ID}] {
			o.present.Delete(known)
		}
	}
	return nil
}
