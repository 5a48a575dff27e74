package connect

import "proceed-mcp/wire/agent/hook"

// serverList is a table of servers, by its path from the top of the file.
type serverList []string

// server is one entry of such a table.
type server struct {
	name  string
	list  serverList
	entry table
	// root is the top of its file.
	root table
}

func (c client) lists(root table) []serverList {
	lists := []serverList{{c.serversKey}}
	if c.otherLists != nil {
		lists = append(lists, c.otherLists(root)...)
	}
	return lists
}

// servers lists the entries that say how to reach a server, ours included.
func (c client) servers(root table) (servers []server) {
	for _, list := range c.lists(root) {
		entries := tableAt(root, list...)
		for _, name := range entries.keys() {
			if entry := entries.table(name); wordsOf(entry) != nil || addressKey(entry) != "" {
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
func addressKey(entry table) string {
	for _, key := range []string{"httpUrl", "url"} {
		if textOf(entry, key) != "" {
			return key
		}
	}
	return ""
}
