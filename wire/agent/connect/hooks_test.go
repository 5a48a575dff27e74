package connect

import (
	"slices"
	"strings"
	"testing"
)

// Clients are the real ones, by name.
var Clients = map[string]Client{}

func TestEveryHostGetsTheEntriesOfItsOptions(t *testing.T) {
	t.Parallel()
	for host, c := range Clients {
		if c.HookFile == "" {
			continue
		}
		for _, options := range []Setup{{}, {Guard: true}, {Follow: true}, {Guard: true, Follow: true}} {
			set := options.hooks(c)
			flags := options.pluginText(c)
			for _, entry := range set.entries {
				flags += strings.Join(entry.Flags, " ")
				// Such an entry would keep Claude Code's question dialog from opening.
				if entry.Event == "PreToolUse" && !slices.Contains(entry.Flags, "--guard") {
					t.Errorf("%s has %+v", host, entry)
				}
				if host == "gemini" && entry.Matcher != "" {
					t.Errorf("Gemini CLI's entry sees only %s", entry.Matcher)
				}
			}
			if strings.Contains(flags, "--guard") != options.Guard || strings.Contains(flags, "--follow") != options.Follow {
				t.Errorf("%s with %+v gets %s", host, options, flags)
			}
		}
	}
}
