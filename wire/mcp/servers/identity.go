package servers

import (
	"slices"
	"strings"

	"proceed-mcp/state/policy"
)

// Identity is a digest of what the server is and of what it acts on. A grant is tied to it, so that
// one given for a development database does not cover production. Two servers may well share a label, such as "node".
func (t *Target) Identity() string {
	parts := slices.Clone(t.Command)
	if t.URL != nil {
		parts = []string{t.URL.String()}
	}
	var settings []string
	for name, values := range t.Header {
		settings = append(settings, name+": "+strings.Join(values, ","))
	}
	for _, variable := range t.Environ {
		if slices.Contains(t.ownVariables, variable) || namesTarget(variable) {
			settings = append(settings, variable)
		}
	}
	slices.Sort(settings)
	return policy.Digest(append(parts, slices.Compact(settings)...)...)
}

// namesTarget reports whether an inherited NAME=value may say where a server acts, or as whom.
// The rest of an environment differs from one terminal to the next, and would end every grant.
func namesTarget(variable string) bool {
	const (
		targetWords = "URL URI DSN HOST PORT ADDR ENDPOINT SERVER CONN DB DATABASE SCHEMA BUCKET CLUSTER " +
			"CONTEXT NAMESPACE ENV STAGE MODE PROFILE REGION ZONE PROJECT SUBSCRIPTION ACCOUNT TENANT ORG TEAM " +
			"WORKSPACE CONFIG USER ROLE KEY TOKEN SECRET PASS CREDENTIAL"
		// These belong to the terminal, the editor, the agent or a launcher.
		sessionPrefixes = "SSH_ XDG_ DBUS_ TERM ITERM_ WEZTERM_ KITTY_ WT_ STARSHIP_ GIT_ VSCODE_ CURSOR_ " +
			"CLAUDE CODEX_ GEMINI_CLI COPILOT_ OPENCODE NPM_ VIRTUAL_ENV DIRENV_ CONDA_ PROCEED_ HOSTNAME"
	)
	name, value, _ := strings.Cut(variable, "=")
	name = strings.ToUpper(name)
	hasAny := func(has func(name, word string) bool, words string) bool {
		return slices.ContainsFunc(strings.Fields(words), func(word string) bool { return has(name, word) })
	}
	if name == "USER" || strings.HasSuffix(name, "_PROXY") || hasAny(strings.HasPrefix, sessionPrefixes) {
		return false
	}
	return hasAny(strings.Contains, targetWords) || strings.Contains(value, "://")
}
