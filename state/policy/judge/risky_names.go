package judge

import (
	"path"
	"slices"
	"strings"

	"proceed-mcp/state/policy"
	"proceed-mcp/state/policy/match"
	"proceed-mcp/state/policy/programs"
)

// riskByName reads the names of a subcommand, task or script, such as "deploy:prod" or "db:drop".
func riskByName(p *programs.Program, names []string, parsed arguments) policy.Risk {
	aboutData := false
	for _, name := range names {
		words := tokens(path.Base(name))
		if p.Kind == programs.Tasks {
			words = taskWords(name)
		}
		if match.IsOption(name) || strings.Contains(name, " ") || len(words) == 0 || match.Listed(p.Harmless, name) {
			continue
		}
		if slices.Contains(words, "test") && slices.Contains(words, "db") {
			// "db:reset:test" runs no test, but names a database.
			words = slices.DeleteFunc(words, func(word string) bool { return word == "test" })
		}
		// "test:deploy" and "deploy-status" deploy nothing, but "build:deploy" does.
		inspects := match.Listed(inspectingWords, words[0]) || match.Listed(inspectingWords, words[len(words)-1])
		if p.IsReadOnlyVerb(name) || inspects && !p.Cloud {
			if p.Kind == programs.Tasks {
				continue
			}
			return ""
		}
		about := func(list string) bool {
			return slices.ContainsFunc(words, func(w string) bool { return match.Listed(list, w) })
		}
		aboutData = aboutData || about("db database tables")
		for _, word := range words {
			aboutData = aboutData || match.Listed("ecto schema migrate migration", word)
			switch {
			case word == "deploy", word == "apply" && about("tf terraform tofu k8s infra"):
				return policy.Deploys
			case match.Listed("clean drop", word) && about("flyway liquibase"):
				return policy.DropsData
			case match.Listed("publish unpublish", word) && !about("local m2"), word == "push" &&
				about("docker image images"), word == "release" && p.Releases && (len(words) == 1 || words[0] == word):
				return policy.Publishes
			case match.Listed("destroy teardown undeploy", word):
				return policy.Destroys
			case aboutData && match.Listed("drop reset wipe purge fresh refresh truncate nuke recreate", word),
				match.Listed("dropdb resetdb", word):
				return policy.DropsData
			case p.Cloud && match.Listed(destroyingVerbs, word),
				match.Any("remove-az* remove-ec2* remove-s3* remove-rds*", name):
				return policy.Destroys
			}
		}
	}
	if p.Kind == programs.Unlisted && parsed.hasExactly("--prod") && len(parsed.operands) == 0 {
		return policy.Deploys
	}
	return ""
}

// taskWords splits the name of a task. In Gradle's ":app:deployProd" only the last part is the task,
// and "compileDeployKotlin" compiles.
func taskWords(name string) []string {
	name = path.Base(name)
	if strings.HasPrefix(name, ":") {
		name = name[strings.LastIndex(name, ":")+1:]
	}
	words := tokens(splitCamelCase(name))
	if len(words) > 1 && len(tokens(name)) == 1 && match.Listed("compile generate process assemble prepare", words[0]) {
		return words[:1]
	}
	return words
}

// tokens splits a name such as "db:drop" or some SQL into lower-case words.
func tokens(text string) []string {
	return strings.FieldsFunc(strings.ToLower(text), func(c rune) bool {
		return !match.IsLetter(c) && !match.IsDigit(c)
	})
}

func splitCamelCase(name string) string {
	shouted := name == strings.ToUpper(name)
	var split strings.Builder
	for _, c := range name {
		if 'A' <= c && c <= 'Z' && !shouted {
			split.WriteByte('_')
		}
		split.WriteRune(c)
	}
	return split.String()
}
