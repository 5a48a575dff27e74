package judge

import (
	"cmp"
	"net/url"
	"path"
	"slices"
	"strings"

	"proceed-mcp/state/policy"
	"proceed-mcp/state/policy/match"
	"proceed-mcp/state/policy/programs"
	"proceed-mcp/state/policy/shell"
)

// hostOf returns the host of a URL in lower case, with its port if it has one. It returns "" for anything else.
func hostOf(text string) string {
	scheme, rest, found := strings.Cut(text, "://")
	if !found || scheme == "" || scheme == "file" || !match.MadeOf(scheme, "+") {
		return ""
	}
	// Browsers end the host at a backslash too.
	if end := strings.IndexAny(rest, `/?#\`); end >= 0 {
		rest = rest[:end]
	}
	const maxHost = 200
	host, err := url.PathUnescape(strings.ToLower(rest[strings.LastIndex(rest, "@")+1:]))
	if err != nil || len(host) > maxHost || strings.ContainsAny(host, " \t\n") {
		return ""
	}
	host = strings.TrimSuffix(strings.TrimSuffix(host, ":443"), ":80")
	return strings.TrimSuffix(strings.Replace(host, ".:", ":", 1), ".")
}

// hostIn is hostOf for a command's word, which may also be git's short address for SSH, as in "git@host:x".
func (r *programRun) hostIn(word shell.Word) string {
	login, _, short := strings.Cut(word.Text, ":")
	// Where git only reads, "pkg@1.2:x" is a file in a tag.
	user, host, _ := strings.Cut(login, "@")
	isForGit := user == "git" || r.program.Kind == programs.Git && !r.reads
	if short && host != "" && match.MadeOf(login, "@.-_") && isForGit {
		return hostOf("ssh://" + host)
	}
	return hostOf(word.Text)
}

// knownHost drops a port that is a variable, and returns unknownHost if the name itself holds one.
func knownHost(host string) string {
	host, _, _ = strings.Cut(host, ":$")
	if host == "" || strings.ContainsAny(host, "$`") {
		return policy.UnknownHost
	}
	return host
}

// Fetch judges a tool that gets a URL.
func (j *Judge) Fetch(address string) {
	act := policy.Act{Text: address, Host: hostOf(strings.TrimSpace(address))}
	if !strings.Contains(address, "://") {
		act.Host = hostOf("https://" + strings.TrimSpace(address))
	}
	if isPlainAddress(address) {
		act.Scope = policy.FetchScope(act.Host)
	} else {
		act.Limits = policy.UnknownEffect
	}
	j.add(act)
}

// isPlainAddress reports whether any two parsers would find the same host in a URL. Only then is that host granted.
func isPlainAddress(address string) bool {
	parsed, err := url.Parse(address)
	return err == nil && match.Listed("http https", parsed.Scheme) && parsed.User == nil && hostOf(address) != "" &&
		match.MadeOf(parsed.Host, ".-_:[]")
}

// request judges a fetcher by its method. A plain GET is a fetch of its host, and DELETE is sensitive.
func (r *programRun) request(parsed arguments, saves bool) {
	addresses := slices.Concat(parsed.operands, parsed.values("--url"))
	method := strings.ToUpper(joined(parsed.values("-X --request --method")))
	if len(addresses) > 1 && match.Listed("get delete", strings.ToLower(addresses[0].Text)) && r.program.Plain == "" {
		method, addresses = strings.ToUpper(addresses[0].Text), addresses[1:2]
	}
	var hosts []string
	// These options may read or write a file, and a header may ask for another method.
	extras := strings.ToLower(joined(parsed.values("-H --header -w --write-out")))
	plain := r.program.Plain != "" && parsed.only(r.program.Plain) &&
		(method == "" || match.Listed("GET HEAD", method)) &&
		!r.Input.Given && !match.Any("*@* *%output* *method*", extras)
	body := joined(parsed.values("-d --data --data-raw --data-binary --json --post-data")) + r.Input.Text
	deletes := method == "DELETE" || mutationDeletes(body)
	// Some databases take SQL over HTTP, bare or as in {"query": "..."}.
	parts := strings.Split(body, `"`)
	for i, text := range parts {
		if (i == 0 || i > 1 && match.Listed("sql query statement", parts[i-2])) && isSQL(text) {
			r.markRisky(sqlRisk(text))
		}
	}
	for _, address := range addresses {
		if !strings.Contains(address.Text, "://") {
			address.Text = "http://" + address.Text
		}
		plain = plain && !address.Unknown && isPlainAddress(address.Text)
		host := hostOf(address.Text)
		// Some servers delete on a POST to a path such as /items/1/delete.
		endpoint, _, _ := strings.Cut(address.Text, "?")
		if (method == "POST" || body != "") && strings.Count(endpoint, "/") > 2 {
			deletes = deletes || namesDeleting(path.Base(endpoint))
		}
		if strings.Contains(host, "${unknown}") || host == "" {
			// Only the script or the line tells one unknown host from another.
			host = cmp.Or(r.disk.Locate("", r.source.file, false).Relative, r.source.file, r.outermost().Text)
		}
		hosts = append(hosts, host)
	}
	slices.Sort(hosts)
	hosts = slices.Compact(hosts)
	if deletes {
		for _, host := range hosts {
			r.markSensitive(policy.DeletesRemotely, host)
		}
	}
	if !plain || len(hosts) != 1 {
		r.limit(policy.OpenEnded)
		return
	}
	r.scope, r.act.Host = policy.FetchScope(hosts[0]), hosts[0]
	if saves {
		edit := policy.Act{Text: r.Text, Words: r.act.Words}
		r.cover(&edit, &policy.Editing)
		r.add(edit)
	}
}

// outermost is the command as it was typed.
func (r *programRun) outermost() *programRun {
	for r.outer != nil {
		r = r.outer
	}
	return r
}

// fetcher judges curl and its like.
func (r *programRun) fetcher() {
	parsed := parse(r.program.Syntax, r.args)
	r.fetches++
	r.checkArguments(r.program.Syntax, r.args)
	// A config file or a proxy changes where the request goes.
	r.limitIf(policy.UnsafeOption, parsed.has(r.program.Unsafe))
	saved := parsed.values(r.program.Output)
	for _, operand := range parsed.operands {
		if hostOf(operand.Text) == "" && (strings.Contains(operand.Text, ".") || operand.Unknown) {
			if host := hostOf("http://" + operand.Text); host != "" || operand.Unknown {
				r.add(policy.Act{Text: r.Text, Host: knownHost(host)})
			}
		}
		// With -O, curl saves under the address's own name, and wget no longer does.
		if parsed.has("--remote-name") || parsed.has("-O") != (r.base == "wget") {
			name, _, _ := strings.Cut(path.Base(operand.Text), "?")
			saved = append(saved, shell.Word{Text: name})
		}
	}
	saved = slices.DeleteFunc(saved, func(w shell.Word) bool { return w.Text == "-" })
	for _, file := range saved {
		r.downloads[path.Base(file.Text)] = true
	}
	r.changes(saved, false)
	r.request(parsed, slices.ContainsFunc(saved, func(w shell.Word) bool { return !isDevice(w) }))
	// A token in a header is everyday use, so only the body counts.
	body := parsed.values("-d --data --data-binary --data-raw --json -F --form")
	if r.Input.Protected || slices.ContainsFunc(body, func(w shell.Word) bool { return w.Protected }) {
		r.markRisky(policy.SendsProtected)
	}
	for _, o := range parsed.options {
		_, file, attached := strings.Cut(o.value.Text, "@")
		if match.Listed("-T --upload-file --post-file --body-file", o.name) {
			file, attached = o.value.Text, r.base == "curl" || o.name != "-T"
		}
		if attached && r.locate(r.Folders, shell.Word{Text: file}, true).Protected {
			r.markRisky(policy.SendsProtected)
		}
	}
}
