package cli

import (
	"cmp"
	"os"
	"path/filepath"
	"runtime"
	"slices"

	"proceed-mcp/state/home"
	"proceed-mcp/state/policy/shell"
	"proceed-mcp/wire/mcp/oauth"
	"proceed-mcp/wire/mcp/servers"
)

// logins are those of the remote servers that this process calls.
type logins []*oauth.Login

// useLogins gives each remote server its login. serversPath is "" if they come from no file.
func useLogins(dir stateDir, serversPath string, targets ...*servers.Target) (used logins) {
	for _, target := range targets {
		if oauth.Applies(target) {
			used = append(used, oauth.Use(string(dir), target, loginCommand(dir, serversPath, target)))
		}
	}
	return used
}

// standingIn keeps a gate's client connected while a login is missing.
func (used logins) standingIn() logins {
	for _, login := range used {
		login.StandIn = true
	}
	return used
}

func (used logins) Close() {
	for _, login := range used {
		login.Close()
	}
}

// warnOfUnusedLogins names the servers that have a login, but that a hosted agent's provider would call without it.
func warnOfUnusedLogins(dir stateDir, file *servers.File, locals []*servers.Target) {
	for _, server := range file.Servers {
		local := slices.ContainsFunc(locals, func(target *servers.Target) bool { return target.Label == server.Label })
		if address, err := server.Address(); err == nil && !local && oauth.SignedIn(string(dir), address) {
			warn(`server %q has a login, which is never given to the provider; `+
				`set "local":true to make its calls from this machine`, server.Label)
		}
	}
}

// loginCommand is what a person types, in any folder, to sign in to a server.
func loginCommand(dir stateDir, serversPath string, target *servers.Target) string {
	command := "proceed-mcp login --url " +
		shellWord(cmp.Or(servers.PlainAddress(target.URL), "<the address of this server>"))
	if serversPath != "" {
		command = "proceed-mcp login --servers " + shellWord(serversPath) + " --label " + shellWord(target.Label)
	}
	if userHome, _ := os.UserHomeDir(); string(dir) != filepath.Join(userHome, home.DefaultDirName) {
		command += " --state-dir " + shellWord(string(dir))
	}
	return command
}

// shellWord quotes for a POSIX shell, or on Windows for PowerShell.
func shellWord(word string) string { return shell.Quote(word, runtime.GOOS == "windows") }
