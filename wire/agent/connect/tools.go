package connect

import (
	"errors"
	"slices"
	"time"

	"proceed-mcp/state/approval"
	"proceed-mcp/wire/agent/hook"
	"proceed-mcp/wire/mcp/maxwait"
	"proceed-mcp/wire/settings"
)

// callTimeout outlasts the longest question, for clients whose timeout can be set.
const callTimeout = approval.MaxLifetime + time.Minute

var errRemote = errors.New("it already has a remote server named " + hook.ServerName)

const noteReplaced = "Its " + hook.ServerName + " server has a new command line. The backup has the old one."

// setTools sets the entry of the five tools in the table at path.
func setTools(entry []settings.Setting, path ...string) edit {
	return func(root settings.Table, notes *notes) error {
		ours, err := settings.MakeTableAt(root, append(path, hook.ServerName)...)
		if err != nil {
			return err
		}
		if addressKey(ours) != "" {
			return errRemote
		}
		before := wordsOf(ours)
		err = ours.Set(entry...)
		if before != nil && !slices.Equal(before, wordsOf(ours)) {
			notes.add(noteReplaced)
		}
		return err
	}
}

// repairTools repairs the paths of an entry that an earlier run left in another file of the client's. It adds none.
func (s Setup) repairTools(c client) edit {
	return func(root settings.Table, notes *notes) error {
		for _, server := range c.servers(root) {
			if started := toolsLaunch(server); started != nil && s.isStale(started) {
				return c.addTools(s)(root, notes)
			}
		}
		return nil
	}
}

// toolsCommand is how most clients are told to start the five tools.
func (s Setup) toolsCommand(flags ...string) []settings.Setting {
	return []settings.Setting{{Name: "command", Value: s.Program}, {Name: "args", Value: append(s.arguments("mcp"), flags...)}}
}

// toolsLaunch reads the entry of the five tools, if connect could have written it.
// Its name and shape tell, so the program may have had any name.
func toolsLaunch(s server) *launch {
	if started := launchOf(wordsOf(s.entry)); s.isTools() && started != nil && slices.Equal(started.words, []string{"mcp"}) {
		return started
	}
	return nil
}

// toolsKeys are all the keys that connect sets in that entry, for any client.
func toolsKeys() []string {
	return []string{"type", "command", "args", "timeout", "tool_timeout_sec", "default_tools_approval_mode", "trust", "tools", "enabled", "codemode"}
}

func stdio() settings.Setting { return settings.Setting{Name: "type", Value: "stdio"} }

func timeoutMillis() settings.Setting {
	return settings.Setting{Name: "timeout", Value: callTimeout.Milliseconds()}
}

// maxWait is the flag that ends a wait before the client's timeout does.
func maxWait(timeout time.Duration) []string {
	const longestQuestion = time.Hour // the gate's default
	if timeout == 0 || timeout > longestQuestion {
		return nil
	}
	return []string{"--max-wait", max(time.Second, maxwait.Within(timeout).Truncate(time.Second)).String()}
}
