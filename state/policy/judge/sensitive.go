package judge

import (
	"cmp"
	"iter"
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
		"*/.woodpecker.yml */jenkinsfile */azure-pipelines.yml */bitbucket-pipelines.yml */cloudbuild.y*ml */appveyor.yml"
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
		if kind = policy.WritesEnv; !match.Any(envNames, path.Base(name)) || folder.Protected {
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
	for v := range r.variables() {
		if v.Exported && !isSwitch(v) && match.Any("*HOST *CONTEXT *REPO *PROFILE *PROJECT *URL *SERIAL", v.Name) {
			target = v.Name + "=" + v.Value.Text + " " + target
		}
	}
	r.markSensitive(use.Kind, strings.TrimSpace(target))
}

// isGivenByCommand reports whether a word is what a substitution or xargs gives.
func isGivenByCommand(word shell.Word) bool {
	return word.Unknown && (!word.Quoted || strings.Contains(word.Text, "(")) || word.Text == foundFile
}

// variables yields those of the command, and of the commands that run it.
func (r *programRun) variables() iter.Seq[shell.Variable] {
	return func(yield func(shell.Variable) bool) {
		for run := r; run != nil; run = run.outer {
			for _, v := range run.Variables {
				if (run == r || !slices.Contains(r.Variables, v)) && !yield(v) {
					return
				}
			}
		}
	}
}

// kills judges the ending of processes by name. A pattern that holds a file or a port picks few, as in "pkill -f ./server.js".
func (r *programRun) kills(parsed arguments) {
	name := joined(parsed.operands)
	switch {
	case r.base == "kill", name == "$ITEM":
		line := r.Text
		if r.outer != nil {
			line = cmp.Or(r.outer.Input.Pipeline, line)
		}
		listing := processListing(line)
		if listing != "" && !parsed.hasExactly("-0") && !isNarrow(listing) {
			r.markSensitive(policy.KillsByName, listing)
		}
	case r.base == "taskkill":
		if at := slices.IndexFunc(r.args, func(w shell.Word) bool { return match.Any("*/im -im */fi", strings.ToLower(w.Text)) }); at >= 0 {
			r.markSensitive(policy.KillsByName, joined(r.args[at+1:min(at+2, len(r.args))]))
		}
	default:
		name = cmp.Or(name, joined(parsed.values("-u -U --user")))
		if name != "" && !parsed.hasExactly("-0 -P --parent -F --pidfile -l --list") && (!parsed.has("-f --full") || !isNarrow(name)) {
			r.markSensitive(policy.KillsByName, name)
		}
	}
}

// processListing is the part of a line that finds processes by name: "pgrep node" in "kill $(pgrep node)".
func processListing(line string) string {
	line = strings.ToLower(line)
	for _, start := range []string{"pgrep ", "pidof ", "get-process ", "ps "} {
		if at := strings.Index(line, start); at >= 0 {
			listing, _, _ := strings.Cut(strings.ReplaceAll(line[at:], "/dev/null", ""), "xargs")
			return strings.TrimRight(listing, ")`| ")
		}
	}
	return ""
}

func isNarrow(pattern string) bool {
	return strings.Contains(pattern, "/") || strings.Contains(pattern, " -id ") ||
		slices.ContainsFunc(strings.Fields(pattern), func(word string) bool { return match.Listed(fileExtensions, path.Ext(strings.Trim(word, `"')`))) }) ||
		slices.ContainsFunc(tokens(pattern), func(word string) bool { return len(word) >= 4 && match.IsNumber(word) })
}

func namesDeleting(name string) bool {
	words := tokens(splitCamelCase(name))
	reads := len(words) > 0 && match.Listed("get list search describe find read check", words[0])
	return !reads && slices.ContainsFunc(words, func(word string) bool { return match.Listed(deletingWords, word) })
}

// mutationDeletes reports whether a request's body is a GraphQL mutation such as "mutation { volumeDelete(id: 1) }".
func mutationDeletes(body string) bool {
	_, mutation, _ := strings.Cut(body, "mutation")
	_, fields, _ := strings.Cut(mutation, "{")
	name, _, _ := strings.Cut(fields, "(")
	return namesDeleting(name) && !strings.HasPrefix(strings.TrimSpace(name), "remove")
}

// testDatabase returns the word by which the line says that the command's database is the test one, or "".
// That is a setting such as RAILS_ENV=test, or a name such as shop_test, with nothing that says otherwise.
func (r *programRun) testDatabase() (said string) {
	// A client goes to the database that it is given, whatever the app's environment is.
	isClient := r.program.Kind == programs.Database || r.program.File == "dropdb"
	var names []string
	for v := range r.variables() {
		if name := strings.ToUpper(v.Name); match.Any("*DATABASE* DB* *_DB", name) || !isClient && strings.HasSuffix(name, "ENV") {
			names = append(names, v.Name+"="+databaseName(v.Value.Text))
		}
	}
	for run := r; run != nil && (run == r || !isClient); run = run.outer {
		names = append(names, run.databaseNames(run == r)...)
	}
	for _, name := range names {
		_, value, assigns := strings.Cut(name, "=")
		if !assigns {
			value = name
		}
		words := tokens(splitCamelCase(value))
		switch {
		case slices.ContainsFunc(words, func(w string) bool { return match.Listed("prod production live staging dev development", w) }):
			return ""
		case slices.ContainsFunc(words, func(w string) bool { return match.Listed("test testing testdb", w) }):
			said = cmp.Or(said, strings.TrimPrefix(name, "DATABASE="))
		case assigns && match.Any("*DATABASE* DB_NAME*", name) && !strings.Contains(name, "$"):
			return ""
		}
	}
	return said
}

// databaseNames are the command's words that may name a database or an environment.
// The name of a file, a user or a table says nothing of the database, and nor does the task "test".
func (r *programRun) databaseNames(isOwn bool) (names []string) {
	for i, word := range r.args {
		option, value, attached := strings.Cut(word.Text, "=")
		if !attached || strings.Contains(option, "://") {
			option, value = r.Words[len(r.Words)-len(r.args)+i-1].Text, word.Text
		}
		statement := strings.Fields(strings.ToLower(word.Text))
		switch {
		case len(statement) > 1:
			// A statement may drop another database than the one that the client is connected to.
			for i := 2; i < len(statement); i++ {
				if statement[i-2] == "drop" && statement[i-1] == "database" {
					name := strings.TrimPrefix(strings.Join(statement[i:min(i+3, len(statement))], " "), "if exists ")
					names = append(names, "DATABASE="+strings.TrimSuffix(strings.Fields(name)[0], ";"))
				}
			}
		case match.Any("-e --env --environment --env-file -d --db* --database *_ENV --settings", option):
			names = append(names, databaseName(value))
		case match.IsOption(word.Text), match.IsOption(option) && (attached || !match.Listed("--if-exists --force --", option)):
		case isOwn && (r.program.Kind == programs.Database || r.program.File == "dropdb"):
			if !match.Listed(fileExtensions, path.Ext(value)) {
				names = append(names, databaseName(value))
			}
		case strings.ContainsAny(value, ":-_") && mayBeSubcommand(value) && slices.Contains(tokens(value), "db"):
			names = append(names, value)
		}
	}
	return names
}

// databaseName is the end of an address, without its user and its host: "shop" in "postgres://test@db/shop?ssl=1".
func databaseName(address string) string {
	address, _, _ = strings.Cut(address, "?")
	return path.Base(address)
}
