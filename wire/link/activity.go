package link

import (
	"crypto/aes"
	"crypto/cipher"
	"encoding/base64"
	"fmt"
	"net"
	"time"

	"github.com/go-json-experiment/json"

	"proceed-mcp/state/approval"
)

const (
	activityHeader = "Proceed-Activity"
	// reportTimeout outlasts a busy machine's pauses. Only a frozen broker with a full queue makes a report wait for it.
	reportTimeout = time.Second
)

// ActivityKind is what happened in an agent's session.
type ActivityKind string

// The kinds of activity.
const (
	Typed    ActivityKind = "typed" // the person typed or answered at the agent, which now works
	Working  ActivityKind = "working"
	Finished ActivityKind = "finished"
	Ended    ActivityKind = "ended"
)

// Activity is news of a session. It decides nothing, and may be lost.
type Activity struct {
	Session approval.Session `json:"session"`
	Kind    ActivityKind     `json:"kind"`
}

// Report tells the broker of an activity, if it is there. It is one sealed write with no handshake and no reply,
// so that it costs an agent almost nothing and tells an impostor on the port nothing.
func (e *Endpoint) Report(activity Activity) {
	plain, err := json.Marshal(activity)
	if err != nil {
		return
	}
	socket, err := net.DialTimeout("tcp", Address(e.Port), reportTimeout)
	if err != nil {
		return
	}
	defer socket.Close()
	sealed := base64.StdEncoding.EncodeToString(e.Secret.activityCipher().Seal(nil, nil, plain, nil))
	// This fits in a new socket's buffer, so it never waits.
	_, _ = fmt.Fprintf(socket, "GET /link HTTP/1.1\r\nHost: %s\r\n%s: %s\r\n%s: %s\r\n\r\n", Address(e.Port), ownerHeader, e.Owner, activityHeader, sealed)
}

// Report is Endpoint.Report, for the client's endpoint.
func (c *Client) Report(activity Activity) { c.endpoint.Report(activity) }

func (a *Acceptor[Peer]) takeActivity(owner, header string) {
	peer, secret, err := a.Lookup(owner)
	if err != nil {
		return
	}
	sealed, _ := base64.StdEncoding.DecodeString(header) // what is not base64 does not open either
	var activity Activity
	if plain, err := secret.activityCipher().Open(nil, nil, sealed, nil); err == nil && json.Unmarshal(plain, &activity) == nil && activity.Session.Validate() == nil {
		a.Report(peer, activity)
	}
}

func (s *Secret) activityCipher() cipher.AEAD {
	key := s.derive("activity")
	block, _ := aes.NewCipher(key[:])                // the key has a size that AES takes
	sealer, _ := cipher.NewGCMWithRandomNonce(block) // and the block is AES
	return sealer
}
