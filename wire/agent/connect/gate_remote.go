package connect

import (
	"cmp"
	"maps"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"proceed-mcp/wire/mcp/servers"
	"proceed-mcp/wire/settings"
)

// A remote server's address and headers may hold secrets, so they go into the entry's variables and onto no command
// line. The client fills in its own references there, as it did before.

// whyUnreachable is whyUngatable for a remote server.
func (d Dialect) whyUnreachable(entry settings.Table) string {
	address, kind := settings.Text(entry, AddressKey(entry)), settings.Text(entry, "type")
	_, headersAreText := settings.Texts(entry, d.Headers)
	_, envIsText := settings.Texts(entry, d.Env)
	scheme, rest, hasScheme := strings.Cut(strings.ToLower(address), "://")
	host, _, _ := strings.Cut(rest, "/")
	path, _, _ := strings.Cut(address, "?")
	mayFallBack := !d.ExactType && AddressKey(entry) == "url"
	switch {
	case kind == "sse" || mayFallBack && strings.HasSuffix(strings.TrimSuffix(path, "/"), "/sse"):
		return "it speaks the older SSE transport, and the gate only Streamable HTTP"
	case !slices.Contains([]string{"", d.RemoteType, "streamable-http", "streamableHttp"}, kind):
		return "the gate does not speak its transport, " + Quote(kind)
	case hasScheme && !hasReference(scheme) && scheme != "http" && scheme != "https" ||
		!hasScheme && !hasReference(address):
		return "its address is not http:// or https://"
	case strings.Contains(host, "@"):
		return "its address holds a user name; send that as an Authorization header"
	case !headersAreText || !envIsText || entry.Has("command") || entry.Has("url") && entry.Has("httpUrl"):
		return "its entry is not in the form that the client documents"
	default:
		return ""
	}
}

func hasReference(text string) bool { return strings.ContainsAny(text, "${%") }

// loginAdvice is for a server that may use OAuth, since the client's own login does not carry over.
func (d Dialect) loginAdvice(s Setup, entry settings.Table) string {
	headers := entry.Table(d.Headers).Keys()
	if d.Variables != nil {
		if entry.Has(d.Variables.Bearer) {
			return ""
		}
		headers = append(headers, entry.Table(d.Variables.Headers).Keys()...)
	}
	if slices.ContainsFunc(headers, func(name string) bool { return strings.EqualFold(name, "Authorization") }) {
		return ""
	}
	address := "<its address>"
	text := settings.Text(entry, AddressKey(entry))
	if parsed, err := url.Parse(text); err == nil && !hasReference(text) && servers.PlainAddress(parsed) == text {
		address = CommandLine([]string{text}, false)
	}
	flags := stateFlag(s.StateDir)
	if id := settings.Text(entry.Table("oauth"), "clientId"); id != "" {
		flags = append(flags, "--client-id", id)
	}
	if port := settings.Number(entry.Table("oauth"), "callbackPort"); port > 0 {
		flags = append(flags, "--port", strconv.Itoa(int(port)))
	}
	return "\n    If it needs a login: proceed-mcp login --url " +
		strings.TrimSpace(address+" "+CommandLine(flags, false))
}

func (d Dialect) gateRemote(entry settings.Table, gate []string) error {
	key := AddressKey(entry)
	remote := servers.Remote{URL: settings.Text(entry, key)}
	remote.Headers, _ = settings.Texts(entry, d.Headers)
	var inherited []string
	if d.Variables != nil {
		remote.BearerFrom = settings.Text(entry, d.Variables.Bearer)
		remote.HeadersFrom, _ = settings.Texts(entry, d.Variables.Headers)
		// A command gets only the variables that are named, and the gate needs the client's proxy and certificates.
		inherited = slices.Concat([]string{remote.BearerFrom}, slices.Sorted(maps.Values(remote.HeadersFrom)),
			[]string{"HTTPS_PROXY", "https_proxy", "NO_PROXY", "no_proxy", "SSL_CERT_FILE"})
		inherited = slices.DeleteFunc(inherited, func(name string) bool { return name == "" })
	}
	env, _ := settings.Texts(entry, d.Env)
	maps.Copy(env, remote.Environment())

	command := []settings.Setting{{Name: "command", Value: gate[0]}, {Name: "args", Value: gate[1:]}}
	if d.CommandList {
		command = []settings.Setting{{Name: "command", Value: gate}}
	}
	if entry.Has("type") {
		command = append(command, settings.Setting{Name: "type", Value: d.LocalType})
	}
	moveKey(entry, key, "command")
	moveKey(entry, d.Headers, d.Env)
	command = append(command, settings.Setting{Name: d.Env, Value: env})
	if d.Variables != nil {
		moveKey(entry, d.Variables.Bearer, d.Variables.Inherited)
		entry.Remove(d.Variables.Headers)
		command = append(command, settings.Setting{Name: d.Variables.Inherited, Value: inherited})
	}
	return entry.Set(command...)
}

// ungateRemote undoes gateRemote. It reports whether it dropped variables of the person's own, which a client that
// names variables refuses beside an address.
func (d Dialect) ungateRemote(entry, original settings.Table) (lost bool, err error) {
	env, _ := settings.Texts(entry, d.Env)
	remote := servers.TakeRemote(env)
	if d.Variables != nil {
		lost, env = len(env) > 0, nil
	}
	key := cmp.Or(AddressKey(original), "url")
	moveKey(entry, "command", key)
	restored := []settings.Setting{{Name: key, Value: remote.URL}}
	if entry.Has("type") {
		kind := d.RemoteType
		if AddressKey(original) != "" {
			kind = cmp.Or(settings.Text(original, "type"), kind)
		}
		restored = append(restored, settings.Setting{Name: "type", Value: kind})
	}
	if len(env) == 0 {
		moveKey(entry, d.Env, d.Headers)
	} else {
		restored = append(restored, settings.Setting{Name: d.Env, Value: env})
	}
	restored = append(restored, settings.Setting{Name: d.Headers, Value: remote.Headers})
	if d.Variables != nil {
		if remote.BearerFrom == "" {
			entry.Remove(d.Variables.Inherited)
		} else {
			moveKey(entry, d.Variables.Inherited, d.Variables.Bearer)
			restored = append(restored, settings.Setting{Name: d.Variables.Bearer, Value: remote.BearerFrom})
		}
		restored = append(restored, settings.Setting{Name: d.Variables.Headers, Value: remote.HeadersFrom})
	}
	entry.Remove("args")
	err = entry.Set(restored...)
	for _, setting := range restored {
		err = cmp.Or(err, settings.Prune(entry, original, setting.Name),
			settings.KeepFormat(entry, original, setting.Name))
	}
	for _, name := range []string{"args", d.Env} {
		if !entry.Has(name) && AddressKey(original) != "" && settings.IsEmpty(original.Value(name)) {
			err = cmp.Or(err, settings.Restore(entry, original, name))
		}
	}
	return lost, err
}

// moveKey puts a new key in the place of an old one, so that undoing it restores the order of the keys.
func moveKey(entry settings.Table, old, name string) {
	if entry.Has(name) {
		entry.Remove(old)
	} else {
		entry.Rename(old, name)
	}
}
