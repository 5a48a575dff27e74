package connect

import (
	"cmp"
	"maps"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"proceed-mcp/wire/mcp/servers"
)

// A remote server's address and headers may hold secrets, so they go into the entry's variables and onto no command line.
// The client fills in its own references there, as it did before.

// Codex has no references. It names the variables that headers come from, and those that a command inherits.
const (
	codexBearer    = "bearer_token_env_var"
	codexFrom      = "env_http_headers"
	codexInherited = "env_vars"
)

// whyUnreachable is whyUngatable for a remote server.
func (d dialect) whyUnreachable(entry table) string {
	address, kind := textOf(entry, addressKey(entry)), textOf(entry, "type")
	_, headersAreText := textsOf(entry, d.headers)
	_, envIsText := textsOf(entry, d.env)
	scheme, rest, hasScheme := strings.Cut(strings.ToLower(address), "://")
	host, _, _ := strings.Cut(rest, "/")
	path, _, _ := strings.Cut(address, "?")
	mayFallBack := !d.exactType && addressKey(entry) == "url"
	switch {
	case kind == "sse" || mayFallBack && strings.HasSuffix(strings.TrimSuffix(path, "/"), "/sse"):
		return "it speaks the older SSE transport, and the gate only Streamable HTTP"
	case !slices.Contains([]string{"", d.remoteType, "streamable-http", "streamableHttp"}, kind):
		return "the gate does not speak its transport, " + quote(kind)
	case hasScheme && !hasReference(scheme) && scheme != "http" && scheme != "https" || !hasScheme && !hasReference(address):
		return "its address is not http:// or https://"
	case strings.Contains(host, "@"):
		return "its address holds a user name; send that as an Authorization header"
	case !headersAreText || !envIsText || entry.has("command") || entry.has("url") && entry.has("httpUrl"):
		return "its entry is not in the form that the client documents"
	default:
		return ""
	}
}

func hasReference(text string) bool { return strings.ContainsAny(text, "${%") }

// loginAdvice is for a server that may use OAuth, since the client's own login does not carry over.
func (d dialect) loginAdvice(s Setup, entry table) string {
	names := slices.Concat(entry.table(d.headers).keys(), entry.table(codexFrom).keys())
	if entry.has(codexBearer) || slices.ContainsFunc(names, func(name string) bool { return strings.EqualFold(name, "Authorization") }) {
		return ""
	}
	address := "<its address>"
	text := textOf(entry, addressKey(entry))
	if parsed, err := url.Parse(text); err == nil && !hasReference(text) && servers.PlainAddress(parsed) == text {
		address = commandLine([]string{text}, false)
	}
	flags := stateFlag(s.StateDir)
	if id := textOf(entry.table("oauth"), "clientId"); id != "" {
		flags = append(flags, "--client-id", id)
	}
	if port := numberOf(entry.table("oauth"), "callbackPort"); port > 0 {
		flags = append(flags, "--port", strconv.Itoa(int(port)))
	}
	return "\n    If it needs a login: proceed-mcp login --url " + strings.TrimSpace(address+" "+commandLine(flags, false))
}

func (d dialect) gateRemote(entry table, gate []string) error {
	key := addressKey(entry)
	remote := servers.Remote{URL: textOf(entry, key)}
	remote.Headers, _ = textsOf(entry, d.headers)
	var inherited []string
	if d.namesVariables {
		remote.BearerFrom = textOf(entry, codexBearer)
		remote.HeadersFrom, _ = textsOf(entry, codexFrom)
		// Codex passes a command only the variables that are named, and the gate needs Codex's proxy and certificates.
		inherited = slices.Concat([]string{remote.BearerFrom}, slices.Sorted(maps.Values(remote.HeadersFrom)), []string{"HTTPS_PROXY", "https_proxy", "NO_PROXY", "no_proxy", "SSL_CERT_FILE"})
		inherited = slices.DeleteFunc(inherited, func(name string) bool { return name == "" })
	}
	env, _ := textsOf(entry, d.env)
	maps.Copy(env, remote.Environment())

	command := []setting{{name: "command", value: gate[0]}, {name: "args", value: gate[1:]}}
	if d.commandList {
		command = []setting{{name: "command", value: gate}}
	}
	if entry.has("type") {
		command = append(command, setting{name: "type", value: d.localType})
	}
	moveKey(entry, key, "command")
	moveKey(entry, d.headers, d.env)
	command = append(command, setting{name: d.env, value: env})
	if d.namesVariables {
		moveKey(entry, codexBearer, codexInherited)
		entry.remove(codexFrom)
		command = append(command, setting{name: codexInherited, value: inherited})
	}
	return entry.apply(command...)
}

// ungateRemote undoes gateRemote. It reports whether it dropped variables of the person's own, which Codex refuses beside an address.
func (d dialect) ungateRemote(entry, original table) (lost bool, err error) {
	env, _ := textsOf(entry, d.env)
	remote := servers.TakeRemote(env)
	if d.namesVariables {
		lost, env = len(env) > 0, nil
	}
	key := cmp.Or(addressKey(original), "url")
	moveKey(entry, "command", key)
	restored := []setting{{name: key, value: remote.URL}}
	if entry.has("type") {
		kind := d.remoteType
		if addressKey(original) != "" {
			kind = cmp.Or(textOf(original, "type"), kind)
		}
		restored = append(restored, setting{name: "type", value: kind})
	}
	if len(env) == 0 {
		moveKey(entry, d.env, d.headers)
	} else {
		restored = append(restored, setting{name: d.env, value: env})
	}
	restored = append(restored, setting{name: d.headers, value: remote.Headers})
	if d.namesVariables {
		if remote.BearerFrom == "" {
			entry.remove(codexInherited)
		} else {
			moveKey(entry, codexInherited, codexBearer)
			restored = append(restored, setting{name: codexBearer, value: remote.BearerFrom})
		}
		restored = append(restored, setting{name: codexFrom, value: remote.HeadersFrom})
	}
	entry.remove("args")
	err = entry.apply(restored...)
	for _, setting := range restored {
		err = cmp.Or(err, prune(entry, original, setting.name), respell(entry, original, setting.name))
	}
	for _, name := range []string{"args", d.env} {
		if !entry.has(name) && addressKey(original) != "" && isEmpty(original.value(name)) {
			err = cmp.Or(err, restore(entry, original, name))
		}
	}
	return lost, err
}

// moveKey puts a new key in the place of an old one, so that undoing it restores the order of the keys.
func moveKey(entry table, old, name string) {
	if entry.has(name) {
		entry.remove(old)
	} else {
		entry.rename(old, name)
	}
}
