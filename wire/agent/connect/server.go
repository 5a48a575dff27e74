package connect

import (
	"proceed-mcp/wire/agent/hook"
	"proceed-mcp/wire/settings"
)

// serverList is a table of servers, by its path from the top of the file.
type serverList []string

// server is one entry of such a table.
type server struct {
	name  string
	list  serverList
	entry settings.Table
	// root is the top of its file.
	root settings.Table
}

func (c client) lists(root settings.Table) []serverList {
	lists := []serverList{{c.serversKey}}
	if c.otherLists != nil {
		lists = append(lists, c.otherLists(root)...)
	}
	return lists
}

// servers lists the entries that say how to reach a server, ours included.
func (c client) servers(root settings.Table) (servers []server) {
	for _, list := range c.lists(root) {
		entries := settings.TableAt(root, list...)
		for _, name := range entries.Keys() {
			if entry := entries.Table(name); wordsOf(entry) != nil || addressKey(entry) != "" {
				servers = append(servers, server{name, list, entry, root})
			}
		}
	}
	return servers
}

func (s server) isTools() bool { return s.name == hook.ServerName }

// title names a server, and the project if it is one project's.
func (s server) title() string {
	if len(s.list) == 3 {
		return quote(s.name) + " of " + quote(s.list[1])
	}
	return quote(s.name)
}

// addressKey is the key that holds the URL of a remote server. It is empty for any other.
func addressKey(entry settings.Table) string {
	for _, key := range []string{"httpUrl", "url"} {
		if settings.Text(entry, key) != "" {
			return key
		}
	}
	return ""
}

// wordsOf lists the command of a server or a hook, and its arguments.
func wordsOf(entry settings.Table) []string {
	for _, name := range []string{"command", "exec", "bash", "powershell"} {
		words, _ := settings.List(entry, name)
		if command := settings.Text(entry, name); command != "" {
			args, _ := settings.List(entry, "args")
			words = append([]string{command}, args...)
		}
		if words != nil {
			return words
		}
	}
	return nil
}
