package checkin

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"proceed-mcp/state/home"
	"proceed-mcp/state/policy"
	"proceed-mcp/state/policy/rules"
	"proceed-mcp/wire/link"
	"proceed-mcp/wire/workspace"
)

var errNeverFetched = errors.New("the broker's rules are not known here yet, and it cannot be reached")

// rulesCopy is the broker's rules as an asker knows them.
type rulesCopy struct {
	// file is the broker's own on its state folder, and the one that came with an exported folder.
	file *workspace.RulesReader
	// path is where fetched rules are kept. It depends on the broker's address, since one machine may ask several.
	path      string
	byAddress bool
	fetched   *rules.Set
	// unsaved means that fetched is newer than the file, as in a folder that is read-only.
	unsaved bool
}

func newRulesCopy(stateDir, address string) rulesCopy {
	return rulesCopy{
		file:      workspace.NewRulesReader(stateDir),
		path:      filepath.Join(stateDir, home.FetchedRulesName, policy.Digest(address)+".json"),
		byAddress: address != "",
	}
}

// Rules gives the broker's last good rules. An error says that they may not be all,
// so that every call must be asked about.
func (c *Client) Rules() (*rules.Set, error) {
	if !c.remote {
		return c.rules.file.Current()
	}
	started := time.Now()
	c.mutex.Lock()
	defer c.mutex.Unlock()
	if c.rules.fetched == nil {
		c.rules.load()
	}
	// A fetch that failed meanwhile answers for this one too, so that many calls do not each wait in turn.
	if !c.failedAt.After(started) {
		saved, err := c.fetchRules(c.rules.fetched.Version())
		if err == nil {
			c.failedAt, err = time.Time{}, c.rules.update(saved)
			return c.rules.fetched, err
		}
		c.failedAt = time.Now()
	}
	switch {
	case c.rules.load():
		return c.rules.fetched, nil
	case c.rules.byAddress:
		return nil, errNeverFetched
	default:
		return c.rules.file.Current()
	}
}

// RulesOnce is Rules for a command that needs the broker for nothing else. It closes the client that connect makes.
func RulesOnce(stateDir string, connect func() (*link.Client, error)) (*rules.Set, error) {
	if !IsRemote(stateDir) {
		return workspace.LoadRules(stateDir)
	}
	broker, err := connect()
	if err == nil {
		defer broker.Close()
	}
	return New(stateDir, func() (*link.Client, error) { return broker, err }).Rules()
}

func (c *Client) fetchRules(knownVersion string) (link.SavedRules, error) {
	broker, err := c.connect()
	if err != nil {
		return link.SavedRules{}, err
	}
	ctx, cancel := context.WithTimeout(context.Background(), broker.Patience())
	defer cancel()
	return broker.Rules(ctx, knownVersion)
}

// load reads the kept copy, which another asker may have renewed. It reports whether any rules have ever been fetched.
func (r *rulesCopy) load() bool {
	if text, err := os.ReadFile(r.path); err == nil && !r.unsaved {
		if parsed, err := rules.Parse(text); err == nil {
			r.fetched = parsed
		}
	}
	return r.fetched != nil
}

func (r *rulesCopy) update(saved link.SavedRules) error {
	if len(saved.Text) > 0 {
		parsed, err := rules.Parse(saved.Text)
		if err != nil {
			return fmt.Errorf("this program cannot read the broker's rules, and may be older than the broker: %w", err)
		}
		r.fetched = parsed
		r.unsaved = replaceFile(r.path, saved.Text) != nil
	}
	if saved.Error != "" {
		return errors.New("on the broker's machine, " + saved.Error)
	}
	return nil
}
