package policy

import (
	"path"
	"slices"
	"strings"
)

// riskByName reads the names of a subcommand, task or script, such as "deploy:prod" or "db:drop".
func riskByName(p *program, names []string, parsed arguments) Risk {
	aboutData := false
	for _, name := range names {
		words := tokens(path.Base(name))
		if p.kind == tasks {
			words = taskWords(name)
		}
		if isOption(name) || strings.Contains(name, " ") || len(words) == 0 || listed(p.harmless, name) {
			continue
		}
		// "test:deploy" and "deploy-status" deploy nothing, but "build:deploy" does.
		if p.isReadOnlyVerb(name) || listed(inspectingWords, words[0]) && !p.cloud || len(words) > 1 && !p.cloud && listed(inspectingWords, words[len(words)-1]) {
			if p.kind == tasks {
				continue
			}
			return ""
		}
		about := func(list string) bool {
			return slices.ContainsFunc(words, func(w string) bool { return listed(list, w) })
		}
		aboutData = aboutData || about("db database tables")
		ofInfrastructure, ofImages, ofMigrations, local := about("tf terraform tofu k8s infra"), about("docker image images"), about("flyway liquibase"), about("local m2")
		for _, word := range words {
			aboutData = aboutData || listed("ecto schema migrate migration", word)
			switch {
			case word == "deploy", word == "apply" && ofInfrastructure:
				return deploys
			case listed("clean drop", word) && ofMigrations:
				return dropsData
			case listed("publish unpublish", word) && !local, word == "push" && ofImages, word == "release" && p.releases && (len(words) == 1 || words[0] == word):
				return publishes
			case listed("destroy teardown undeploy", word):
				return destroys
			case aboutData && listed("drop reset wipe purge fresh refresh truncate", word), listed("dropdb resetdb", word):
				return dropsData
			case p.cloud && listed(destroyingVerbs, word):
				return destroys
			}
		}
	}
	if p.kind == unlisted && parsed.hasExactly("--prod") && len(parsed.operands) == 0 {
		return deploys
	}
	return ""
}

// taskWords splits the name of a task. In Gradle's ":app:deployProd" only the last part is the task,
// and "compileDeployKotlin" compiles.
func taskWords(name string) []string {
	if name = path.Base(name); strings.HasPrefix(name, ":") {
		name = name[strings.LastIndex(name, ":")+1:]
	}
	words := tokens(splitCamelCase(name))
	if len(words) > 1 && len(tokens(name)) == 1 && listed("compile generate process assemble prepare", words[0]) {
		return words[:1]
	}
	return words
}
