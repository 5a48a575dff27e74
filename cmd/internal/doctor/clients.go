package doctor

import (
	"fmt"
	"os"
	"slices"
	"strings"

	"proceed-mcp/cmd/internal/program"
	"proceed-mcp/state/fault"
	"proceed-mcp/wire/agent/agents"
	"proceed-mcp/wire/agent/connect"
)

// The codes of a client whose entries cannot work.
const (
	CodeClientUnreadable fault.Code = "CLIENT_UNREADABLE"
	CodePathMissing      fault.Code = "PATH_MISSING"
	CodeHooksOff         fault.Code = "HOOKS_OFF"
)

// checkClients has one check for each client that is connected, or whose file is too broken to tell.
func (e *examination) checkClients() (checks []Check) {
	program, _ := os.Executable() // It only helps to recognise entries.
	for _, status := range (connect.Setup{Program: program, StateDir: e.dir}).Survey(agents.Clients()) {
		if status.Connected || status.Err != nil && status.Mentioned {
			checks = append(checks, e.checkClient(status).named(status.Name))
		}
	}
	return checks
}

func (e *examination) checkClient(status connect.Status) Check {
	check, findings := passed(""), []string{}
	found := func(code fault.Code, format string, args ...any) {
		findings = append(findings, fmt.Sprintf(format, args...))
		if check.State == OK && code != CodeOK {
			check = blocked(code, "")
		}
	}
	if status.Err != nil {
		found(CodeClientUnreadable, "a file of %s is broken, %v; fix it", status.Title, status.Err)
	}
	// Another check reports this folder, and connect cannot repair it.
	status.Missing = slices.DeleteFunc(status.Missing, func(path string) bool { return path == e.dir })
	if len(status.Missing) > 0 {
		found(CodePathMissing, "its entries name %s, which no longer exists, so they ask nobody; run %s",
			strings.Join(status.Missing, " and "), status.Command("--write"))
	}
	if len(status.MissingByHand) > 0 {
		found(CodePathMissing, "an entry that you wrote names %s, which no longer exists; correct it by hand",
			strings.Join(status.MissingByHand, " and "))
	}
	for _, owner := range status.OwnersOf[e.dir] {
		if e.lacksOwner(owner) {
			found(fault.AuthRequired, "its entries ask as owner %s, which this folder does not have, "+
				"so they ask nobody; run proceed-mcp owner add %[1]s, "+
				"or connect it again with the same --hook and --gate", owner)
		}
	}
	for _, obstacle := range status.Obstacles {
		// A mode without prompts is what the guard is for.
		if obstacle.Effect == connect.NoHooks || obstacle.Effect == connect.NoPrompts && !status.Guard {
			found(CodeHooksOff, "%s", obstacle.Text)
		} else {
			found(CodeOK, "%s", obstacle.Text)
		}
	}
	other := slices.IndexFunc(status.StateDirs, func(dir string) bool { return dir != e.dir })
	if other >= 0 && len(status.Missing) == 0 {
		found(CodeOK, "it uses the state folder %s; check that one with --state-dir", status.StateDirs[other])
	}
	if other := slices.IndexFunc(status.Programs, isAnotherCopy); other >= 0 {
		found(CodeOK, "it runs another copy of this program, %s; upgrade that too, "+
			"or connect it again with the same --hook and --gate", status.Programs[other])
	}
	// Not every server needs a gate, so these are no fault.
	if len(status.Ungated) > 0 {
		found(CodeOK, "servers that are not gated: %q; to gate them, run %s", status.Ungated,
			status.Command("--gate", "--write"))
	}
	if len(status.Ungatable) > 0 {
		found(CodeOK, "servers that cannot be gated: %q; %s says why", status.Ungatable, status.Command("--gate"))
	}
	if check.State == OK {
		findings = slices.Insert(findings, 0, status.Title+" is connected"+connectedParts(status))
	}
	check.Message = strings.Join(findings, ". Also: ")
	return check
}

// isAnotherCopy is false for a link to this program, and for a file that is missing.
func isAnotherCopy(path string) bool {
	_, err := os.Stat(path)
	return err == nil && !program.IsAt(path)
}

func (e *examination) lacksOwner(id string) bool {
	if e.home == nil {
		return false
	}
	_, err := e.home.Owner(id)
	return fault.Is(err, fault.AuthRequired)
}

func connectedParts(status connect.Status) (text string) {
	switch {
	case status.Guard:
		text = ", with its hooks and the guard"
	case status.Hooked:
		text = ", with its hooks but not the guard"
	}
	if len(status.Gated) > 0 {
		text += fmt.Sprintf("; gated: %q", status.Gated)
	}
	return text
}
