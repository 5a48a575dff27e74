package connect

import (
	"fmt"
	"slices"

	"proceed-mcp/state/policy"
	"proceed-mcp/wire/mcp/names"
	"proceed-mcp/wire/settings"
)

// ServerList is a table of servers, by its path from the top of the file.
type ServerList []string

// Server is one entry of such a table.
type Server struct {
	name  string
	List  ServerList
	Entry settings.Table
	// Root is the top of its file.
	Root settings.Table
}

func (c Client) lists(root settings.Table) []ServerList {
	lists := []ServerList{{c.ServersKey}}
	if c.OtherLists != nil {
		lists = append(lists, c.OtherLists(root)...)
	}
	return lists
}

// servers lists the entries that say how to reach a server, ours included.
func (c Client) servers(root settings.Table) (servers []Server) {
	for _, list := range c.lists(root) {
		entries := settings.TableAt(root, list...)
		for _, name := range entries.Keys() {
			if entry := entries.Table(name); wordsOf(entry) != nil || AddressKey(entry) != "" {
				servers = append(servers, Server{name, list, entry, root})
			}
		}
	}
	return servers
}

// ServerDigest stands for how the client starts or reaches the servers of this name.
// It is empty if its files have none.
func (c Client) ServerDigest(name string) string {
	var parts []string
	for _, path := range append(slices.Clip(c.ServerFiles), c.ProjectFile) {
		root, _ := settings.Read(path, c.Format) // the client gets no server from such a file either
		for _, server := range c.servers(root) {
			if server.name != name {
				continue
			}
			env, _ := settings.Texts(server.Entry, c.Dialect.Env)
			headers, _ := settings.Texts(server.Entry, c.Dialect.Headers)
			address := settings.Text(server.Entry, AddressKey(server.Entry))
			parts = append(parts, fmt.Sprintf("%q %q %q %q", wordsOf(server.Entry), address, env, headers))
		}
	}
	if parts == nil {
		return ""
	}
	return policy.Digest(parts...)
}

func (s Server) isTools() bool { return s.name == names.Server }

// title names a server, and the project if it is one project's.
func (s Server) title() string {
	if len(s.List) == 3 {
		return Quote(s.name) + " of " + Quote(s.List[1])
	}
	return Quote(s.name)
}

// AddressKey is the key that holds the URL of a remote server. It is empty for any other.
func AddressKey(entry settings.Table) string {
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
