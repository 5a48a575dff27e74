package connect

import (
	"errors"
	"slices"
	"time"

	"proceed-mcp/state/approval"
	"proceed-mcp/wire/mcp/maxwait"
	"proceed-mcp/wire/mcp/names"
	"proceed-mcp/wire/settings"
)

// CallTimeout outlasts the longest question, for clients whose timeout can be set.
const CallTimeout = approval.MaxLifetime + time.Minute

// ErrRemoteNamesake refuses to overwrite a remote server that has our name.
var ErrRemoteNamesake = errors.New("it already has a remote server named " + names.Server)

const noteReplaced = "Its " + names.Server + " server has a new command line. The backup has the old one."

// SetTools sets the entry of the five tools in the table at path.
func SetTools(entry []settings.Setting, path ...string) Edit {
	return func(root settings.Table, notes *Notes) error {
		ours, err := settings.MakeTableAt(root, append(path, names.Server)...)
		if err != nil {
			return err
		}
		if AddressKey(ours) != "" {
			return ErrRemoteNamesake
		}
		before := wordsOf(ours)
		err = ours.Set(entry...)
		if before != nil && !slices.Equal(before, wordsOf(ours)) {
			notes.Add(noteReplaced)
		}
		return err
	}
}

// repairTools repairs the paths of an entry that an earlier run left in another file of the client's. It adds none.
func (s Setup) repairTools(c Client) Edit {
	return func(root settings.Table, notes *Notes) error {
		for _, server := range c.servers(root) {
			if started := toolsLaunch(server); started != nil && s.isStale(started) {
				return c.AddTools(s)(root, notes)
			}
		}
		return nil
	}
}

// ToolsCommand is how most clients are told to start the five tools.
func (s Setup) ToolsCommand(flags ...string) []settings.Setting {
	return []settings.Setting{{Name: "command", Value: s.Program},
		{Name: "args", Value: append(s.Arguments("mcp"), flags...)}}
}

// toolsLaunch reads the entry of the five tools, if connect could have written it.
// Its name and shape tell, so the program may have had any name.
func toolsLaunch(s Server) *launch {
	started := launchOf(wordsOf(s.Entry))
	if s.isTools() && started != nil && slices.Equal(started.words, []string{"mcp"}) {
		return started
	}
	return nil
}

// toolsKeys are all the keys that connect sets in that entry, for any client.
func toolsKeys() []string {
	return []string{"type", "command", "args", "timeout", "tool_timeout_sec", "default_tools_approval_mode", "trust",
		"tools", "enabled", "codemode"}
}

func Stdio() settings.Setting { return settings.Setting{Name: "type", Value: "stdio"} }

// TimeoutMillis is CallTimeout, for a client that counts in milliseconds.
func TimeoutMillis() settings.Setting {
	return settings.Setting{Name: "timeout", Value: CallTimeout.Milliseconds()}
}

// MaxWait is the flag that ends a wait before the client's timeout does.
func MaxWait(timeout time.Duration) []string {
	const longestQuestion = time.Hour // the gate's default
	if timeout == 0 || timeout > longestQuestion {
		return nil
	}
	return []string{"--max-wait", max(time.Second, maxwait.Within(timeout).Truncate(time.Second)).String()}
}
