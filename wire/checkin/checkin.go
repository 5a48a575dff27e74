// Package checkin keeps an asker up to date with the broker: its rules, and what the person has ordered for a session.
//
// The guard runs before every tool call, so on the broker's own state folder it must not wait for the broker.
// There it reads the rules file itself, and dials only if the session's doorbell has been rung. Anywhere else it
// asks the broker each time, and falls back on its last copy of the rules.
package checkin

import (
	"cmp"
	"context"
	"crypto/rand"
	"os"
	"strings"
	"sync"
	"time"

	"proceed-mcp/state/home"
	"proceed-mcp/state/mask"
	"proceed-mcp/wire/link"
	"proceed-mcp/wire/process"
	"proceed-mcp/wire/secrets"
)

// maxText is more than the broker keeps of an activity's text, so that it can mask a secret which it then cuts through.
const maxText = 1000

// Client is safe for concurrent use.
type Client struct {
	stateDir string
	connect  func() (*link.Client, error)
	remote   bool

	mutex sync.Mutex
	rules rulesCopy
	// failedAt is when a fetch of the rules last got no answer. It is zero after one that did.
	failedAt time.Time
}

// New touches nothing but the state folder. connect is called whenever the broker is needed,
// and should keep its client.
func New(stateDir string, connect func() (*link.Client, error)) *Client {
	rules := newRulesCopy(stateDir, os.Getenv(home.URLEnv))
	return &Client{stateDir: stateDir, connect: connect, remote: IsRemote(stateDir), rules: rules}
}

// IsRemote reports whether an asker does without the broker's own state folder: it has an exported one, or an address.
func IsRemote(stateDir string) bool {
	folder := home.Home{Dir: stateDir}
	return os.Getenv(home.URLEnv) != "" || folder.Exported() && !home.Vacant(stateDir)
}

// Report tells the broker of an activity, if it is there.
// It says nothing of a failure, since some hosts would show that.
func (c *Client) Report(activity link.Activity) {
	broker, err := c.connect()
	if err != nil || c.isSilent() {
		return
	}
	files := filesOf(c.stateDir, activity.Session)
	switch activity.Kind {
	case link.Typed, link.Working:
		files.notePrompt()
	case link.Ended:
		files.removeOwn()
	}
	if !c.remote && activity.Kind != link.Ended {
		files.noteFolder(cmp.Or(activity.Folder, activity.Session.Project))
	}
	activity.Text = strings.ToValidUTF8(activity.Text[:min(len(activity.Text), maxText)], "")
	switch {
	case activity.Text == "":
	case c.remote:
		activity.Secrets = mask.Among(secrets.Of(activity.Session.Project), activity.Text)
	default: // the broker searches the project, so that no tool call waits for that
		activity.Secrets = mask.Among(secrets.OfProcess(), activity.Text)
	}
	activity.Remote, activity.Namespace = c.remote, process.Namespace()
	broker.Report(activity)
}

// Collect takes a session's orders. Without an answer from the broker, a stop that its doorbell shows is still obeyed.
func (c *Client) Collect(ctx context.Context, pickup link.Pickup) link.Orders {
	if pickup.Session.ID == "" || c.isSilent() {
		return link.Orders{}
	}
	files := filesOf(c.stateDir, pickup.Session)
	bell := files.readDoorbell()
	if pickup.Messages {
		pickup.Token = files.takeUnansweredToken()
	}
	if !c.remote && pickup.Token == "" && !bell.concerns(pickup) {
		return link.Orders{}
	}
	promptedAt := files.promptedAt()
	if promptedAt != 0 {
		pickup.PromptAgeMillis = max(1, time.Since(promptedAt.Time()).Milliseconds())
	}
	if pickup.Token == "" {
		pickup.Token = rand.Text()
	}
	orders, err := c.collect(ctx, pickup)
	if err == nil {
		return orders
	}
	if pickup.Messages {
		files.keepUnansweredToken(pickup.Token)
	}
	return link.Orders{Stop: bell.StopAt > promptedAt}
}

func (c *Client) collect(ctx context.Context, pickup link.Pickup) (link.Orders, error) {
	broker, err := c.connect()
	if err != nil {
		return link.Orders{}, err
	}
	ctx, cancel := context.WithTimeout(ctx, broker.Patience())
	defer cancel()
	return broker.Collect(ctx, pickup)
}

// isSilent spares a hook a second wait for a broker that has just failed it.
func (c *Client) isSilent() bool {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	return !c.failedAt.IsZero()
}
