package link

import (
	"context"
	"crypto/aes"
	"crypto/cipher"
	"encoding/base64"
	"fmt"
	"net"
	"os"
	"time"

	"github.com/go-json-experiment/json"

	"proceed-mcp/state/approval"
)

const (
	activityHeader = "Proceed-Activity"
	// reportTimeout outlasts a busy machine's pauses.
	// Only a frozen broker with a full queue makes a report wait for it.
	reportTimeout = time.Second
	// stepTimeout is for the report before each tool call, which had better be lost than wait.
	// A pause of this process spoils one try, and seldom the next.
	stepTimeout, stepTries = 2 * time.Millisecond, 3
)

// ActivityKind is what happened in an agent's session.
type ActivityKind string

// The kinds of activity.
const (
	Typed    ActivityKind = "typed" // the person typed or answered at the agent, which now works
	Working  ActivityKind = "working"
	Step     ActivityKind = "step"    // a tool call is about to run
	Blocked  ActivityKind = "blocked" // at a prompt that only the desk can answer
	Failed   ActivityKind = "failed"  // the turn died of an error
	Lost     ActivityKind = "lost"    // the turn has destroyed unsaved work
	Finished ActivityKind = "finished"
	Ended    ActivityKind = "ended"
)

// Activity is news of a session. It decides nothing, and may be lost.
type Activity struct {
	Session approval.Session `json:"session"`
	Kind    ActivityKind     `json:"kind"`
	// Text is the prompt, the tool call, or the cause of the trouble. The broker masks it.
	Text string `json:"text,omitzero"`
	// Secrets are the values in Text that the agent's machine knows to be secret.
	Secrets []string `json:"secrets,omitempty"`
	// An empty Branch, or a zero Process, leaves the last one. Process is the agent's own id, within Namespace.
	Branch    string `json:"branch,omitzero"`
	Process   int    `json:"process,omitzero"`
	Namespace string `json:"namespace,omitzero"`
	// These say that the agent, as it is connected, has no such route before its turn ends.
	CannotStop    bool `json:"cannot_stop,omitzero"`
	CannotMessage bool `json:"cannot_message,omitzero"`
	// Remote says that the agent does not share the broker's state folder.
	Remote bool `json:"remote,omitzero"`
	// Folder is where the agent works. It stays on the agent's machine.
	Folder string `json:"-"`
	// Loss goes with Lost.
	Loss *Loss `json:"loss,omitzero"`
	// At orders a session's activities. It is in nanoseconds, by the agent's clock.
	At int64 `json:"at,omitzero"`
}

// Report tells the broker of an activity, if it is there. It is one sealed write with no handshake and no reply,
// so that it costs an agent almost nothing and tells an impostor on the port nothing.
func (e *Endpoint) Report(activity Activity) {
	activity.At = time.Now().UnixNano()
	plain, err := json.Marshal(activity)
	if err != nil {
		return
	}
	timeout, tries := reportTimeout, 1
	if activity.Kind == Step {
		timeout, tries = stepTimeout, stepTries
	}
	socket, err := net.DialTimeout("tcp", Address(e.Port), timeout)
	for ; tries > 1 && os.IsTimeout(err); tries-- {
		socket, err = net.DialTimeout("tcp", Address(e.Port), timeout)
	}
	if err != nil {
		return
	}
	defer socket.Close()
	sealed := base64.StdEncoding.EncodeToString(e.Secret.activityCipher().Seal(nil, nil, plain, nil))
	// This fits in a new socket's buffer, so it never waits.
	_, _ = fmt.Fprintf(socket, "GET /link HTTP/1.1\r\nHost: %s\r\n%s: %s\r\n%s: %s\r\n\r\n", Address(e.Port),
		ownerHeader, e.Owner, activityHeader, sealed)
}

// Report is Endpoint.Report, for the client's endpoint. With a token it is an ordinary call.
func (c *Client) Report(activity Activity) {
	if c.endpoint.Token == "" {
		c.endpoint.Report(activity)
		return
	}
	activity.At = time.Now().UnixNano()
	ctx, cancel := context.WithTimeout(context.Background(), c.Patience())
	defer cancel()
	_, _ = c.call(ctx, Call{Op: OpReport, Activity: &activity})
}

func (a *Acceptor[Peer]) takeActivity(owner, header string) {
	peer, secret, err := a.Lookup(owner)
	if err != nil {
		return
	}
	sealed, _ := base64.StdEncoding.DecodeString(header) // what is not base64 does not open either
	var activity Activity
	plain, err := secret.activityCipher().Open(nil, nil, sealed, nil)
	if err == nil && json.Unmarshal(plain, &activity) == nil && activity.Session.Validate() == nil {
		a.Report(peer, activity)
	}
}

func (s *Secret) activityCipher() cipher.AEAD {
	key := s.derive("activity")
	block, _ := aes.NewCipher(key[:])                // the key has a size that AES takes
	sealer, _ := cipher.NewGCMWithRandomNonce(block) // and the block is AES
	return sealer
}
