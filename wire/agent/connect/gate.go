package connect

import (
	"cmp"
	"fmt"
	"os/exec"
	"slices"
	"strings"

	"proceed-mcp/state/approval"
	"proceed-mcp/wire/settings"
)

// A gated server keeps its entry, and the entry holds all that it takes to undo that.
// A command moves behind the gate's own. An address and headers move into variables; see gate_remote.go.

const remoteFlag = "--remote"

// gateServers gates the servers that were asked for, and repairs the paths of those that are gated already.
func (s Setup) gateServers(c Client) Edit {
	return func(root settings.Table, notes *Notes) error {
		asked := map[string]bool{}
		for _, name := range s.GateNames {
			asked[name] = true
		}
		for _, server := range c.servers(root) {
			var err error
			started, words := s.gateLaunch(server), wordsOf(server.Entry)
			switch wanted := s.Gate && (len(asked) == 0 || asked[server.name]); {
			case server.isTools():
			case started != nil && wanted:
				err = s.regate(c, server, started, s.gateFlags(c, server, started.isRemote()), notes)
			case started != nil && s.isStale(started):
				err = s.regate(c, server, started, started.words, notes)
			case !wanted:
			case s.runs(words, "gate"):
				notes.Add(server.title() + " has a gate that was made or changed by hand, so it stays as it is.")
			case !s.runs(words, "mcp"):
				err = s.gate(c, server, notes)
			}
			if err != nil {
				return fmt.Errorf("%s: %w", server.title(), err)
			}
		}
		return nil
	}
}

// gateFlags labels the gate with the server's name, by which a hook and the gate recognise one call.
func (s Setup) gateFlags(c Client, server Server, remote bool) []string {
	flags := []string{"gate", "--label", server.name}
	if s.PassReadOnly {
		flags = append(flags, "--pass-read-only")
	}
	flags = append(flags, MaxWait(c.Dialect.Timeout(server))...)
	if remote {
		flags = append(flags, remoteFlag)
	}
	return flags
}

// gateLaunch reads a gate that connect could have written. It is nil for one with other flags, which the person wrote.
func (s Setup) gateLaunch(server Server) *launch {
	started := launchOf(wordsOf(server.Entry))
	if started == nil || !s.isProgram(started.program) || len(started.words) < 3 || started.words[0] != "gate" ||
		started.words[1] != "--label" {
		return nil
	}
	flags := started.words[3:]
	for _, known := range [][]string{{"--pass-read-only"}, {"--max-wait", "D"}, {remoteFlag}} {
		if len(flags) >= len(known) && flags[0] == known[0] {
			flags = flags[len(known):]
		}
	}
	hasCommand := len(started.rest) > 1 && started.rest[0] == "--"
	if len(flags) > 0 || hasCommand == started.isRemote() || started.isRemote() && len(started.rest) > 0 {
		return nil
	}
	return started
}

func (l *launch) isRemote() bool { return len(l.words) > 3 && l.words[len(l.words)-1] == remoteFlag }

// whyUngatable is empty for a server that the gate can stand in front of.
func (d Dialect) whyUngatable(server Server) string {
	entry := server.Entry
	_, argsAreText := settings.List(entry, "args")
	_, commandIsList := entry.Value("command").([]any)
	_, listIsText := settings.List(entry, "command")
	command := settings.Text(entry, "command")
	for _, key := range d.UngatableKeys {
		if value := entry.Value(key); !settings.IsEmpty(value) && value != false {
			return "the gate cannot do what its " + Quote(key) + " does"
		}
	}
	switch {
	case approval.ValidateLabel(server.name) != nil || server.name == "" || strings.HasPrefix(server.name, "-"):
		return "its name cannot be a gate's label"
	case AddressKey(entry) != "":
		return d.whyUnreachable(entry)
	case !argsAreText || commandIsList != d.CommandList || commandIsList && !listIsText:
		return "its command and arguments are not in the form that the client documents"
	case d.SplitsCommand && strings.Contains(command, " ") && !isOnDisk(command):
		return `its command is a whole command line; put the arguments in "args"`
	default:
		return ""
	}
}

func isOnDisk(command string) bool {
	_, err := exec.LookPath(command)
	return err == nil
}

func (s Setup) gate(c Client, server Server, notes *Notes) error {
	if why := c.Dialect.whyUngatable(server); why != "" {
		notes.Add(server.title() + " is not gated: " + why + ".")
		return nil
	}
	remote := AddressKey(server.Entry) != ""
	gate := append([]string{s.Program}, s.Arguments(s.gateFlags(c, server, remote)...)...)
	if remote {
		notes.Add(server.title() + " goes behind the gate: " + CommandLine(gate, false) +
			", with its address and headers in " + Quote(c.Dialect.Env) + c.Dialect.loginAdvice(s, server.Entry))
		return c.Dialect.gateRemote(server.Entry, gate)
	}
	notes.Add(server.title() + " goes behind the gate: " + CommandLine(gate, false) + " -- <its command>")
	return c.Dialect.replaceFront(server.Entry, 0, append(gate, "--"))
}

func (s Setup) regate(c Client, server Server, old *launch, flags []string, notes *Notes) error {
	words := wordsOf(server.Entry)
	front, gate := words[:len(words)-len(old.rest)], append([]string{s.Program}, s.Arguments(flags...)...)
	if slices.Equal(front, gate) {
		notes.Add(server.title() + " is behind the gate already.")
		return nil
	}
	notes.Add(server.title() + " stays behind the gate, now as: " + CommandLine(gate, false))
	return c.Dialect.replaceFront(server.Entry, len(front), gate)
}

// ungate gives a server back the entry that it had, with the person's later changes. The original may be missing.
func (d Dialect) ungate(entry, original settings.Table, started *launch) (lost bool, err error) {
	if started.isRemote() {
		return d.ungateRemote(entry, original)
	}
	err = d.replaceFront(entry, len(wordsOf(entry))-len(started.rest)+1, nil)
	return false, cmp.Or(err, settings.Prune(entry, original, "args"), settings.KeepFormat(entry, original, "command"),
		settings.KeepFormat(entry, original, "args"))
}

// replaceFront replaces the first words of a server's command line.
func (d Dialect) replaceFront(entry settings.Table, count int, front []string) error {
	words := wordsOf(entry)
	wanted, key := slices.Concat(front, words[count:]), "command"
	if !d.CommandList {
		if err := entry.Set(settings.Setting{Name: "command", Value: wanted[0]}); err != nil {
			return err
		}
		words, wanted, key = words[1:], wanted[1:], "args"
	}
	if raw, ok := keepingTail(entry, key, words, wanted); ok {
		return entry.Set(settings.Setting{Name: key, Value: raw})
	}
	return entry.Set(settings.Setting{Name: key, Value: wanted})
}

// keepingTail formats the wanted list so that the elements that it ends in keep their lines and comments.
// That works if the elements before them are on the list's first line, as connect writes them.
func keepingTail(entry settings.Table, key string, old, wanted []string) (_ settings.Raw, ok bool) {
	shared := 0
	for shared < min(len(old), len(wanted)) && old[len(old)-1-shared] == wanted[len(wanted)-1-shared] {
		shared++
	}
	opening := func(list []string) string {
		if len(list) == shared {
			return "["
		}
		return strings.TrimSuffix(string(entry.FormatList(list[:len(list)-shared])), "]") + ","
	}
	tail, ok := strings.CutPrefix(string(entry.Raw(key)), opening(old))
	if len(old) > shared {
		tail = strings.TrimPrefix(tail, " ")
	}
	if len(wanted) > shared && !strings.HasPrefix(strings.TrimPrefix(tail, "\r"), "\n") {
		tail = " " + tail
	}
	return settings.Raw(opening(wanted) + tail), ok && shared > 0
}
