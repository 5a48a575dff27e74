package workspace

import (
	"path"
	"slices"
	"strings"

	"proceed-mcp/state/policy/match"
	"proceed-mcp/state/secretfile"
	"proceed-mcp/wire/agent/agents"
)

// The protected files hold secrets or decide what runs. All names are in lower case, since some disks ignore case.
var (
	// agentPaths are the agents' own, which their packages list.
	agentPaths = agents.Paths()
	// isControlName is for files in any folder that decide what runs.
	isControlName = match.Set(slices.Concat(agentPaths.ControlNames, []string{
		".gitconfig", ".gitlab-ci.yml", ".travis.yml", ".drone.yml", ".woodpecker.yml",
		"jenkinsfile", "azure-pipelines.yml", "bitbucket-pipelines.yml",
		".gitlab-ci.yaml", "cloudbuild.y*ml", "appveyor.yml", ".pre-commit-config.yaml",
		"lefthook.y*ml", ".lefthook.y*ml",
		".bashrc", ".bash_profile", ".bash_login", ".bash_logout", ".bash_aliases", ".profile",
		".zshrc", ".zshenv", ".zprofile", ".zlogin", ".zlogout",
		".cshrc", ".kshrc", "*profile.ps1",
	}))
	// controlParts are parts of a path that decide what runs.
	controlParts = slices.Concat(agentPaths.ControlParts, []string{
		"/.git/", "/.husky/", "/.githooks/", "/.config/git/", "/.gitlab/ci/",
		"/.github/workflows/", "/.github/actions/", "/.gitea/workflows/", "/.forgejo/workflows/",
		"/.circleci/", "/.buildkite/", "/.woodpecker/",
		"/.config/fish/", "/.config/systemd/", "/.config/autostart/", "/library/launchagents/",
		"/.proceed-mcp/", "/.config/proceed-mcp/", "/.local/share/proceed-mcp-setup/",
	})
	// instructionParts are skills that several agents read. Only changing them is protected.
	instructionParts = slices.Concat(agentPaths.InstructionParts, []string{"/.agents/skills/"})
	// settingsFolders are folders whose removal takes protected files along.
	settingsFolders = slices.Concat(agentPaths.Folders, []string{".github", ".agents"})
)

func hasPart(parts []string, name string) bool {
	if !strings.Contains(name, "/.") && !strings.Contains(name, "/library/") {
		return false
	}
	name += "/"
	return slices.ContainsFunc(parts, func(part string) bool { return strings.Contains(name, part) })
}

// protection is how far a file is protected.
type protection int

const (
	unprotected protection = iota
	fromChange
	fromAnyUse
	asSecret
)

func (d *disk) protectionOf(name string) protection {
	name = strings.ToLower(name)
	_, inState := below(strings.ToLower(d.realState), name)
	base := path.Base(name)
	switch {
	case inState, isSecret(name):
		return asSecret
	case isGitMessage(name), match.Listed(".example .sample .template", path.Ext(name)):
		return unprotected
	case isControlName(base), hasPart(controlParts, name):
		return fromAnyUse
	case hasPart(instructionParts, name):
		return fromChange
	}
	return unprotected
}

// isSecret reports whether a file holds secrets, an agent's own login included.
func isSecret(name string) bool {
	return secretfile.Is(name) || hasPart(agentPaths.SecretParts, strings.ToLower(name))
}

// isGitMessage reports whether a path is a file such as .git/COMMIT_MSG, where people draft a message. Git runs none.
func isGitMessage(name string) bool {
	folder, base := path.Split(name)
	inGit := strings.HasSuffix(folder, "/.git/") || strings.HasSuffix(path.Dir(path.Clean(folder)), "/.git/worktrees")
	return inGit && match.Any("*msg *msg.* *message *message.* *.md *.txt", base)
}

func holdsProtected(folder string) bool {
	return slices.Contains(settingsFolders, strings.ToLower(path.Base(folder)))
}
