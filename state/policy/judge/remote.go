package judge

import (
	"path"
	"slices"
	"strings"

	"proceed-mcp/state/policy"
	"proceed-mcp/state/policy/match"
	"proceed-mcp/state/policy/programs"
	"proceed-mcp/state/policy/shell"
	"proceed-mcp/state/secretfile"
)

const (
	// plainSSHSettings say only how to connect.
	plainSSHSettings = "batchmode=* connecttimeout=* stricthostkeychecking=* serveralive*=* loglevel=* identitiesonly=*"
	// remoteSecrets are what a server keeps secret, beside the files that a project does.
	remoteSecrets = "*shadow *shadow- */environ */cmdline */mem *secret* *credential* *password* */private/* " +
		"*/private *_history */.ssh */ssh_host_* /dev/* *wp-config.php */proceed-mcp/* */.proceed-mcp/*"
)

// unknownFolder is the folders of a command that runs on another machine.
func unknownFolder() []string { return []string{""} }

// remote judges the command that ssh runs.
func (r *programRun) remote(words []shell.Word) {
	host := r.args[max(len(r.args)-len(words)-1, 0):]
	_, words, _ = leading(r.program.Syntax, nil, words)
	if r.Input.Protected {
		r.markRisky(policy.SendsProtected)
	}
	if len(host) == 0 {
		return
	}
	own := parse(r.program.Syntax, r.args[:len(r.args)-len(words)])
	outer := r.host
	defer func() { r.host = outer }()
	r.host = strings.Join(slices.Concat([]string{host[0].Text}, texts(own.values("-p"))), ":")
	if len(words) == 0 {
		// A git server gives no shell, as in "ssh -T git@github.com".
		r.act.Interactive = !strings.HasPrefix(r.host, "git@") && r.awaitsTyping()
		r.encloseScript(r.Input.Text, unknownFolder())
		return
	}
	limits, risk, opaque := r.act.Limits, r.act.Risk, r.call.Opaque
	r.onHost = onHost{}
	r.encloseScript(joined(words), unknownFolder())
	// A remote command is always outside the project, and that must not keep an allow rule for ssh from matching.
	r.act.Limits = limits
	hidden := slices.ContainsFunc(r.args, isUnknown)
	r.limitIf(policy.UnknownEffect, hidden)
	plain := own.only(r.program.Plain) && !slices.ContainsFunc(own.values("-o"), func(w shell.Word) bool {
		return !match.Any(plainSSHSettings, strings.ToLower(w.Text))
	})
	// A wildcard or a variable is expanded over there, and may name a secret.
	hidden = hidden || strings.ContainsAny(joined(words), "$`*?[")
	if r.onHost.doesMore || hidden || !plain || r.call.Opaque != opaque || r.Input.Given {
		return
	}
	if r.onHost.elevates {
		r.act.Risk = risk
		r.markSensitive(policy.ReadsHostAsRoot, r.host)
		r.causesOthers = false
		return
	}
	r.act.Limits &^= policy.OpenEnded | policy.UnsafeOption
	r.scope = policy.HostScope(r.host)
}

// onHost is what the commands that ssh runs have done so far.
type onHost struct{ doesMore, elevates bool }

// checkOnHost notes whether a command that ssh runs only reads, and reads no secret.
func (r *programRun) checkOnHost(usual bool) {
	parsed := parse(r.program.Syntax, r.args)
	if r.base == "sudo" && len(parsed.operands) > 0 && !r.causedNothing() {
		options, _, _ := leading(r.program.Syntax, nil, r.args)
		r.onHost.elevates = true
		r.onHost.doesMore = r.onHost.doesMore || !arguments{options: options}.only("-n -u --user")
		return
	}
	reads := r.reads || r.idle
	for range r.matching(r.program.Inspects, parsed) {
		reads = true
	}
	searches := r.program.Searches == programs.Always || parsed.has(r.program.Searches) ||
		r.program.Kind == programs.Git && parsed.operand(0) == "grep"
	if !usual || !reads || searches || len(r.Variables) > 0 || r.act.Risk != "" ||
		r.act.Limits&(policy.SecretFile|policy.UnsafeOption|policy.BeyondReading|policy.UnknownEffect) != 0 ||
		slices.ContainsFunc(slices.Concat(r.args, r.Input.Files), r.mayBeSecretOnHost) {
		r.onHost.doesMore = true
	}
}

// causedNothing reports whether a wrapper was given no command, as in "sudo -i".
func (r *programRun) causedNothing() bool { return r.ActCount() == r.firstAct }

func (r *programRun) mayBeSecretOnHost(word shell.Word) bool {
	name := strings.ToLower(word.Text[strings.LastIndexAny(word.Text, "=:")+1:])
	return !isDevice(word) && slices.ContainsFunc(r.Folders, func(folder string) bool {
		whole := path.Join("/", strings.ToLower(folder), name)
		return secretfile.Is(whole) || match.Any(remoteSecrets, whole) || match.Any(remoteSecrets, path.Clean(name))
	})
}

// changesHost makes a change to a file sensitive, if it is on another machine and not temporary.
func (j *Judge) changesHost(act *policy.Act, file shell.Word) {
	if j.host == "" {
		return
	}
	j.onHost.doesMore = true
	if !strings.HasPrefix(path.Clean(file.Text), "/tmp/") && !file.Temporary {
		act.Sensitive = []policy.Sensitive{sensitive(policy.ChangesHost, j.host)}
	}
}

// hostAndPath splits scp's "host:path". A drive, as in "C:/work", is no host.
func hostAndPath(word string) (host, file string, remote bool) {
	host = hostOf(word)
	if host != "" {
		return host, "", true
	}
	host, file, found := strings.Cut(word, ":")
	return host, file, found && len(host) > 1 && !strings.Contains(host, "/")
}
