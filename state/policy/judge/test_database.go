package judge

import (
	"cmp"
	"path"
	"strings"

	"proceed-mcp/state/policy/match"
	"proceed-mcp/state/policy/programs"
)

// testDatabase returns the word by which the line says that the command's database is the test one, or "".
// That is a setting such as RAILS_ENV=test, or a name such as shop_test, with nothing that says otherwise.
func (r *programRun) testDatabase() (said string) {
	isClient := r.isDatabaseClient()
	var names []string
	for _, v := range r.environment() {
		name := strings.ToUpper(v.Name)
		if match.Any("*DATABASE* DB* *_DB", name) || !isClient && strings.HasSuffix(name, "ENV") {
			names = append(names, v.Name+"="+databaseName(v.Value.Text))
		}
	}
	for run := r; run != nil && (run == r || !isClient); run = run.outer {
		names = append(names, run.databaseNames()...)
	}
	for _, name := range names {
		_, value, assigns := strings.Cut(name, "=")
		if !assigns {
			value = name
		}
		switch {
		case mentions(value, "prod production live staging dev development"):
			return ""
		case mentions(value, "test testing testdb"):
			said = cmp.Or(said, strings.TrimPrefix(name, "DATABASE="))
		case assigns && match.Any("*DATABASE* DB_NAME*", name) && !strings.Contains(name, "$"):
			return ""
		}
	}
	return said
}

// isDatabaseClient reports whether the command goes to the database that it is given, whatever the
// app's environment is.
func (r *programRun) isDatabaseClient() bool {
	return r.program.Kind == programs.Database || r.program.File == "dropdb"
}

// databaseNames are the command's words that may name a database or an environment.
// The name of a file, a user or a table says nothing of the database, and nor does the task "test".
func (r *programRun) databaseNames() (names []string) {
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
		case match.IsOption(word.Text),
			match.IsOption(option) && (attached || !match.Listed("--if-exists --force --", option)):
		case r.isDatabaseClient():
			if !match.Listed(fileExtensions, path.Ext(value)) {
				names = append(names, databaseName(value))
			}
		case strings.ContainsAny(value, ":-_") && mayBeSubcommand(value) && mentions(value, "db"):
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
