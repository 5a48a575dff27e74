package judge

import (
	"path"
	"slices"
	"strings"

	"proceed-mcp/state/policy"
	"proceed-mcp/state/policy/match"
	"proceed-mcp/state/policy/programs"
	"proceed-mcp/state/policy/shell"
)

const (
	// workflowPaths are the protected files that a CI service runs, in lower case.
	workflowPaths = "*/.github/workflows/* */.github/actions/* */.gitea/workflows/* */.forgejo/workflows/* " +
		"*/.gitlab/ci/* */.circleci/* */.buildkite/* */.woodpecker/* */.gitlab-ci.y*ml */.travis.yml */.drone.yml " +
		"*/.woodpecker.yml */jenkinsfile */azure-pipelines.yml */bitbucket-pipelines.yml */cloudbuild.y*ml " +
		"*/appveyor.yml"
	envNames = ".env .env.* *.env"
	// deletingWords in the name of an MCP tool, or of a GraphQL mutation, make it sensitive.
	deletingWords = "delete destroy drop purge wipe truncate terminate erase remove"
)

// markSensitive records what the command itself does.
func (r *programRun) markSensitive(kind policy.Sensitivity, target string) {
	if r.host != "" && kind != policy.ReadsHostAsRoot {
		kind, target = policy.ChangesHost, r.host
	}
	r.isSensitive = true
	r.limit(policy.OpenEnded)
	r.addSensitive(sensitive(kind, target))
}

func (r *programRun) addSensitive(all ...policy.Sensitive) {
	for _, one := range all {
		if len(r.act.Sensitive) >= maxActs {
			r.markRisky(policy.Unchecked)
		} else if !slices.Contains(r.act.Sensitive, one) {
			r.act.Sensitive = append(r.act.Sensitive, one)
		}
	}
}

// sensitive shortens a long target, and still tells it from all others.
func sensitive(kind policy.Sensitivity, target string) policy.Sensitive {
	if short := policy.Clip(strings.ToValidUTF8(target, "?"), maxHeadline); short != target {
		target = short + " " + policy.Digest(target)[:16]
	}
	return policy.Sensitive{Kind: kind, Target: target}
}

// doesOnlySensitive reports whether the grants for the command's sensitive acts say all that it does.
func (r *programRun) doesOnlySensitive() bool {
	const hides = policy.UnsafeOption | policy.UnknownEffect | policy.InlineCode | policy.NamedVariable | policy.UnreadScript
	onlyWrites := r.program.Kind == programs.Writer || r.program.Kind == programs.Reader
	onlyWrites = onlyWrites && r.act.Limits&(policy.OutsideProject|policy.UnknownWord) == 0
	return len(r.act.Sensitive) > 0 && (r.isSensitive || onlyWrites) && !r.causesOthers && r.act.Limits&hides == 0
}

// sensitiveWrite softens the writing of a protected file, if that is a workflow or a .env file of the project.
func (j *Judge) sensitiveWrite(act *policy.Act) {
	if act.Risk != policy.EditsProtected || act.File.Within != "" || act.File.Relative == "" || act.File.Tree {
		return
	}
	name := "/" + strings.ToLower(act.File.Relative)
	kind := policy.WritesWorkflow
	if !match.Any(workflowPaths, name) {
		folder := j.disk.Locate(act.File.Path, "..", true)
		kind = policy.WritesEnv
		if !match.Any(envNames, path.Base(name)) || folder.Protected {
			return
		}
	}
	act.Risk, act.Sensitive, act.OnlySensitive = "", []policy.Sensitive{sensitive(kind, act.File.Relative)}, true
}

// checkSensitive applies an entry of the program's file. End is the number of arguments up to the end of its words.
func (r *programRun) checkSensitive(use *programs.Use, end int, parsed arguments) {
	switch {
	case r.isDryRun(parsed), use.OverSSH && r.host == "":
		return
	case use.UnknownOperands && !slices.ContainsFunc(r.args[end:], isGivenByCommand):
		return
	}
	named := r.args[:end]
	if use.NamesTarget || use.UnknownOperands {
		named = r.args
	}
	// These may send the command to another system, as in "DOCKER_HOST=prod docker" or "gh -R acme/other".
	target := r.base + " " + joined(slices.Concat(named, parsed.values(r.program.Unsafe+" "+r.program.Target)))
	for _, v := range r.environment() {
		if !isSwitch(v) && match.Any("*HOST *CONTEXT *REPO *PROFILE *PROJECT *URL *SERIAL", v.Name) {
			target = v.Name + "=" + v.Value.Text + " " + target
		}
	}
	r.markSensitive(use.Kind, strings.TrimSpace(target))
}

// isGivenByCommand reports whether a word is what a substitution or xargs gives.
func isGivenByCommand(word shell.Word) bool {
	return word.Unknown && (!word.Quoted || strings.Contains(word.Text, "(")) || word.Text == foundFile
}

// environment holds the exported variables of the commands that run this one, and then its own.
func (r *programRun) environment() (all []shell.Variable) {
	if r.outer != nil {
		all = r.outer.environment()
	}
	for _, v := range r.Variables {
		if v.Exported {
			all = append(slices.DeleteFunc(all, func(old shell.Variable) bool { return old.Name == v.Name }), v)
		}
	}
	return all
}

func namesDeleting(name string) bool {
	words := tokens(splitCamelCase(name))
	reads := len(words) > 0 && match.Listed("get list search describe find read check", words[0])
	resetsData := mentions(name, "reset empty clear flush") && mentions(name, "database db branch table bucket trash")
	return !reads && (mentions(name, deletingWords) || resetsData)
}

// mentions reports whether a name such as "volumeDelete" or "shop_test" has one of some words.
func mentions(name, list string) bool {
	return slices.ContainsFunc(tokens(splitCamelCase(name)), func(word string) bool { return match.Listed(list, word) })
}

// mutationDeletes reports whether a request's body is a GraphQL mutation such as "mutation { volumeDelete(id: 1) }".
func mutationDeletes(body string) bool {
	_, mutation, _ := strings.Cut(body, "mutation")
	_, fields, _ := strings.Cut(mutation, "{")
	name, _, _ := strings.Cut(fields, "(")
	return namesDeleting(name) && !strings.HasPrefix(strings.TrimSpace(name), "remove")
}
