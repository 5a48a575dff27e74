package judge

import (
	"cmp"
	"net/netip"
	"slices"
	"strings"

	"proceed-mcp/state/policy"
	"proceed-mcp/state/policy/match"
	"proceed-mcp/state/policy/programs"
	"proceed-mcp/state/policy/shell"
)

const (
	// unread are the limits that leave some of a command's text unread, such as code or an unknown option's value.
	unread = policy.InlineCode | policy.UnsafeOption | policy.UnknownEffect | policy.BeyondReading | policy.OpenEnded
	// leavesProject are those for which trust in a project does not cover an act.
	leavesProject = policy.OutsideProject | policy.SecretFile | policy.ProtectedFile | policy.OtherHost |
		policy.GlobalOption | policy.NoProject | policy.RemoteSystem | policy.NamesElsewhere | policy.UnreadScript
	// maxSearchedBytes is the most text in which names are looked for. More may name anything.
	maxSearchedBytes = 64 << 10

	// hostEndings tell a host from other dotted names in code, such as "os.path".
	hostEndings = "*.com *.org *.net *.io *.dev *.app *.ai *.co *.cloud *.gov *.edu *.de *.uk *.cn *.ru *.xyz " +
		"*.internal *.lan *.corp *.example"
	// homeWords are how code reaches the home folder without spelling a path.
	homeWords = "HOME USERPROFILE APPDATA *.HOME *.USERPROFILE *.home *homedir *expanduser"
	// topFolders start a path on some system, whether or not on this one. "/api/users" is more likely a route.
	topFolders = "Users home root etc var opt srv mnt media Volumes Library Applications private"
)

// staysInProject reports whether trust in the project covers an act.
func staysInProject(act *policy.Act) bool {
	// Such an act stands for a variable from the environment, or for one that changes what runs.
	standsForVariable := act.Limits&policy.UnknownEffect != 0 && len(act.Words) == 0
	isOrdinary := act.Risk == "" && len(act.Sensitive) == 0 && act.Tool == nil
	return isOrdinary && act.Limits&leavesProject == 0 && !contactsOthers(*act) && !standsForVariable
}

func contactsOthers(act policy.Act) bool { return act.Host != "" && !isLoopback(act.Host) }

// isLoopback takes a host with or without its port.
func isLoopback(host string) bool {
	if at := strings.LastIndex(host, ":"); at > strings.LastIndex(host, "]") {
		host = host[:at]
	}
	address, err := netip.ParseAddr(strings.Trim(host, "[]"))
	return host == "localhost" || err == nil && (address.IsLoopback() || address.IsUnspecified())
}

func namesLoopback(word shell.Word) bool {
	return isLoopback(cmp.Or(hostOf(word.Text), hostOf("http://"+word.Text)))
}

// checkReach notes what else takes the command beyond the project. The acts from first on are those that it caused.
func (r *programRun) checkReach(first int) {
	r.limitIf(policy.RemoteSystem, slices.ContainsFunc(r.call.Acts[first:], contactsOthers))
	if r.program.Kind == programs.Fetcher {
		// An address may be any word, as in "nc db 5432", and a proxy option leads anywhere.
		r.limitIf(policy.RemoteSystem, !slices.ContainsFunc(r.args, namesLoopback) ||
			r.act.Limits&policy.UnsafeOption != 0)
	}
	// "git $(echo push) -f" may be any command.
	r.limitIf(policy.NamesElsewhere, r.act.Limits&(policy.UnknownWord|policy.UnknownEffect) != 0 &&
		strings.ContainsAny(r.name, "$`"))
	if r.idle || r.act.Limits&unread == 0 || r.act.Limits&leavesProject != 0 {
		return
	}
	searched := append(texts(r.args), r.Input.Text)
	for _, v := range r.Variables {
		searched = append(searched, v.Value.Text)
	}
	r.limitIf(policy.NamesElsewhere, r.namesElsewhere(r.Folders, strings.Join(searched, "\n")))
}

// unknownLimits are those of a word whose value is not known yet. It may hold anything that the line names,
// as in "cat $(echo ~/notes)", and it starts in an unknown folder in "$(go env GOPATH)/pkg".
func (j *Judge) unknownLimits(word shell.Word) policy.Limit {
	inUnknownFolder := strings.IndexAny(word.Text, "$`~") == 0 &&
		strings.Contains(word.Text[strings.LastIndexAny(word.Text, ")`")+1:], "/")
	if inUnknownFolder && !word.Temporary || j.lineNamesElsewhere() {
		return policy.UnknownWord | policy.NamesElsewhere
	}
	return policy.UnknownWord
}

// namesElsewhere looks in a text of any language for a protected file, another folder or another host.
// It needs no grammar, since a doubt costs only a question.
func (j *Judge) namesElsewhere(folders []string, text string) bool {
	if len(text) > maxSearchedBytes {
		return true
	}
	for name := range strings.FieldsFuncSeq(text, endsName) {
		if j.leadsElsewhere(folders, name) {
			return true
		}
	}
	return false
}

func endsName(c rune) bool { return c <= ' ' || strings.ContainsRune("\"'`\\(){}<>,;=|&$", c) }

func (j *Judge) leadsElsewhere(folders []string, name string) bool {
	if host := hostOf(strings.TrimLeft(name, "[@")); host != "" {
		return !isLoopback(host)
	}
	for _, part := range splitPaths(name, ":@[]") {
		if j.namesOtherPlace(folders, part) || namesOtherHost(part) || match.Any(homeWords, part) {
			return true
		}
	}
	return false
}

func namesOtherHost(name string) bool {
	host, _, _ := strings.Cut(name, "/")
	if address, err := netip.ParseAddr(host); err == nil {
		return !address.IsLoopback() && !address.IsUnspecified()
	}
	return match.Any(hostEndings, host) && !strings.HasPrefix(host, ".")
}

func (j *Judge) namesOtherPlace(folders []string, name string) bool {
	word := shell.Word{Text: name}
	if !strings.ContainsAny(name, "./_") || strings.Trim(name, "/") == "" || isDevice(word) || name == "/dev/stdin" {
		return false
	}
	place := j.locate(folders, word, true)
	switch top, _, _ := strings.Cut(strings.TrimLeft(name, "/"), "/"); {
	case place.Protected:
		// "process.env" is no file, though "prod.env" may be one.
		return place.Exists || strings.HasPrefix(name, ".") || strings.Contains(name, "/")
	case place.Inside || place.Scratch:
		return false
	case strings.HasPrefix(name, "/"):
		return match.Listed(topFolders, top) || j.disk.Locate("/", top, true).Exists
	}
	return true
}
