package git

import (
	"cmp"
	"context"
	"slices"
	"strings"
)

// Config is a repository's settings, with the account's and the system's. A key may have several values.
type Config map[string][]string

// Config reads the settings.
func (r *Repository) Config(ctx context.Context) (Config, error) {
	out, err := r.output(ctx, "config", "--null", "--list")
	if err != nil {
		return nil, err
	}
	config := Config{}
	for _, record := range records(out, "\x00") {
		key, value, hasValue := strings.Cut(record, "\n")
		if !hasValue {
			value = "true"
		}
		config[key] = append(config[key], value)
	}
	return config, nil
}

func (c Config) last(key string) string {
	if values := c[key]; len(values) > 0 {
		return values[len(values)-1]
	}
	return ""
}

func (c Config) isOn(key string) bool {
	return !slices.Contains([]string{"", "false", "no", "off", "0"}, strings.ToLower(c.last(key)))
}

// Email is the address under which this account commits.
func (c Config) Email() string { return cmp.Or(c.last("author.email"), c.last("user.email")) }

// Remotes lists the configured remotes, in order.
func (c Config) Remotes() []string { return c.subsections("remote", "url") }

// subsections lists each name for which section.name.key is set.
func (c Config) subsections(section string, keys ...string) (names []string) {
	for full := range c {
		rest, inSection := strings.CutPrefix(full, section+".")
		if dot := strings.LastIndex(rest, "."); inSection && dot > 0 && slices.Contains(keys, rest[dot+1:]) {
			names = append(names, rest[:dot])
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// Push is where a push goes.
type Push struct {
	Remote string
	// Branch is the remote's branch. It is "" if the settings may send the push to any branch, or to several.
	Branch string
	// Forced says that the settings force the push.
	Forced bool
}

// Push says where a push of a local branch goes, if its words give no destination after a colon.
// Remote is "" if they name none. With push.default=matching, Branch is "" even where the words name the branch.
func (c Config) Push(remote, branch string) Push {
	upstreamRemote := c.last("branch." + branch + ".remote")
	push := Push{
		Remote: cmp.Or(remote, c.last("branch."+branch+".pushremote"), c.last("remote.pushdefault"), upstreamRemote),
	}
	if remotes := c.Remotes(); push.Remote == "" && len(remotes) == 1 {
		push.Remote = remotes[0]
	}
	push.Remote = cmp.Or(push.Remote, "origin")

	refspecs := c["remote."+push.Remote+".push"]
	mirrors := c.isOn("remote." + push.Remote + ".mirror")
	push.Forced = mirrors ||
		slices.ContainsFunc(refspecs, func(refspec string) bool { return strings.HasPrefix(refspec, "+") })
	switch mode := c.last("push.default"); {
	case mirrors, len(refspecs) > 0, mode == "matching":
	case mode == "upstream" || mode == "tracking":
		push.Branch = cmp.Or(strings.TrimPrefix(c.last("branch."+branch+".merge"), "refs/heads/"), branch)
	default:
		push.Branch = branch
	}
	return push
}
