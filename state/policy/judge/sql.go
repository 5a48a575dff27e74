package judge

import (
	"cmp"
	"slices"
	"strings"

	"proceed-mcp/state/policy"
	"proceed-mcp/state/policy/match"
	"proceed-mcp/state/policy/shell"
)

// droppedWithoutData are what ALTER TABLE can drop and lose no rows. Any other word after DROP is taken for a column.
const droppedWithoutData = "constraint index key foreign primary unique check default not identity expression trigger"

// database judges a client such as psql.
func (r *programRun) database() {
	r.limit(policy.OpenEnded)
	r.act.Text = cmp.Or(r.Input.Pipeline, r.Text)
	r.checkArguments(r.program.Syntax, r.args)
	r.act.Interactive = r.awaitsTyping()
	r.checkSQL()
	if r.program.File == "sqlite" {
		r.losesDatabaseFile()
	}
}

// losesDatabaseFile takes a snapshot of a database that is a file, before statements that may lose rows.
func (r *programRun) losesDatabaseFile() {
	parsed := parse(r.program.Syntax, r.args)
	const losingWords = "update delete drop alter replace truncate read restore"
	mayLose := len(r.Input.Files) > 0 ||
		slices.ContainsFunc(tokens(joined(r.args)+" "+r.Input.Text), func(word string) bool {
			return match.Listed(losingWords, word)
		})
	if !mayLose || parsed.has("-readonly") {
		return
	}
	for _, file := range parsed.operands {
		// The newest rows may be only in the write-ahead log.
		r.replaces([]shell.Word{file, {Text: file.Text + "-wal"}})
	}
}

// checkSQL looks for risky statements in the command's arguments and input.
func (r *programRun) checkSQL() {
	for _, word := range r.args {
		r.markRisky(sqlRisk(word.Text))
		// The SQL may be attached to its option, as in -e"DROP TABLE x" and --command="DROP TABLE x".
		if _, value, _ := strings.Cut(word.Text, "="); strings.HasPrefix(word.Text, "--") {
			r.markRisky(sqlRisk(value))
		} else if match.IsOption(word.Text) {
			r.markRisky(sqlRisk(word.Text[2:]))
		}
	}
	if r.spend(len(r.Input.Text)) {
		r.markRisky(sqlRisk(r.Input.Text))
	}
	for _, file := range slices.Concat(r.Input.Files, r.sqlFiles()) {
		if name, text, found := r.readFile(file); found {
			r.readScript(func(j *Judge) { j.runsSQL(name, 1, text) })
		}
	}
}

// sqlFiles are the files that a client is told to run: "-f a", "--file=a.sql", ".read a.sql" or "@a.sql".
func (r *programRun) sqlFiles() (files []shell.Word) {
	for i, word := range r.args {
		name := strings.TrimSuffix(word.Text[strings.LastIndexAny(word.Text, "= @<")+1:], ";")
		switch before := r.args[max(i-1, 0)].Text; {
		case match.Listed("-o --output", before):
		case match.Listed("-f --file", before) && i > 0,
			match.Any("*.sql *.cql *.js", word.Text) && r.locate(r.Folders, word, true).Exists:
			files = append(files, word)
		case match.Any("*.sql *.cql", strings.ToLower(name)):
			files = append(files, shell.Word{Text: name, Unknown: word.Unknown})
		}
	}
	return files
}

// isSQL tells a statement from a search for "how to drop table rows".
func isSQL(text string) bool {
	text = strings.TrimSpace(text)
	words := tokens(policy.Clip(text, maxHeadline))
	return len(words) > 0 &&
		match.Listed("drop truncate delete alter begin with select insert update create set use start pragma",
			words[0]) ||
		strings.HasPrefix(text, "--") || strings.HasPrefix(text, "/*")
}

// sqlRisk is the risk of some statements, for SQL databases, Redis and MongoDB.
func sqlRisk(text string) policy.Risk {
	text = withoutComments(text)
	// A string may hold a statement that is run too, so drops are looked for in the whole text as well.
	switch outermost := outermostSQL(text); {
	case dropsTables(text), dropsTables(outermost), callsUnfiltered(text, ".drop( .deleteMany( .remove("):
		return policy.DropsData
	case updatesEveryRow(outermost), callsUnfiltered(text, ".updateMany("):
		return policy.OverwritesRows
	}
	return ""
}

// callsUnfiltered reports whether text calls one of MongoDB's methods with an empty filter or none.
func callsUnfiltered(text, methods string) bool {
	const space = " \t\r\n"
	for method := range strings.FieldsSeq(methods) {
		for _, rest, found := strings.Cut(text, method); found; _, rest, found = strings.Cut(rest, method) {
			filter, opened := strings.CutPrefix(strings.TrimLeft(rest, space), "{")
			filter = strings.TrimLeft(filter, space)
			if opened && strings.HasPrefix(filter, "}") || strings.HasPrefix(filter, ")") {
				return true
			}
		}
	}
	return false
}

// withoutComments removes the lines of SQL that are comments.
func withoutComments(text string) string {
	var kept strings.Builder
	for line := range strings.Lines(text) {
		if !strings.HasPrefix(strings.TrimSpace(line), "-- ") {
			kept.WriteString(line)
		}
	}
	return kept.String()
}

// hasCondition reports whether a statement has a WHERE that is not always true.
func hasCondition(words []string) bool {
	where := slices.Index(words, "where")
	return where >= 0 && !match.Listed("true 1 1=1", strings.Join(words[where+1:], "="))
}

// dropsTables reports whether text holds a statement that drops or empties a table or a database.
func dropsTables(text string) bool {
	for statement := range strings.SplitSeq(text, ";") {
		words := tokens(statement)
		narrowed := hasCondition(words)
		for i, word := range words {
			next := ""
			if i+1 < len(words) {
				next = words[i+1]
			}
			switch {
			case word == "drop" && match.Listed("table database schema column keyspace collection owned", next),
				word == "drop" && i > 2 && words[0] == "alter" && words[1] == "table" &&
					next != "" && !match.Listed(droppedWithoutData, next),
				word == "replace" && next == "table" && words[0] == "create",
				word == "truncate" && next != "" && (i == 0 || next == "table"),
				word == "delete" && next == "from" && !narrowed,
				word == "detach" && next == "delete" && !narrowed && !strings.Contains(statement, "{"),
				match.Listed("flushall flushdb dropdatabase", word):
				return true
			}
		}
	}
	return false
}

// updatesEveryRow reports whether the result of outermostSQL holds an UPDATE that nothing narrows.
func updatesEveryRow(outermost string) bool {
	for statement := range strings.SplitSeq(outermost, ";") {
		words := tokens(statement)
		if len(words) == 0 || !match.Listed("update with", words[0]) || !strings.Contains(statement, "=") {
			continue
		}
		// In an upsert or a merge, SET follows UPDATE at once, with no table between them.
		update, set := slices.Index(words, "update"), slices.Index(words, "set")
		if update >= 0 && set > update+1 && !hasCondition(words) && !slices.Contains(words, "join") &&
			!slices.Contains(words, "limit") {
			return true
		}
	}
	return false
}

// outermostSQL removes strings, comments and what is in parentheses, where a ";" or a WHERE is not the statement's own.
// It also removes the client's own commands, such as \c and .mode, which end without a ";".
func outermostSQL(text string) string {
	var kept strings.Builder
	var quoted byte
	depth := 0
	for i := 0; i < len(text); i++ {
		switch c := text[i]; {
		case quoted != 0 && c == '\\':
			i++
		case quoted != 0:
			if c == quoted {
				quoted = 0
			}
		case c == '\'' || c == '"' || c == '`':
			quoted = c
			if c != '\'' && depth == 0 {
				kept.WriteString(" name ")
			}
		case strings.HasPrefix(text[i:], "--"), (c == '\\' || c == '.') && (i == 0 || text[i-1] == '\n'):
			comment, _, _ := strings.Cut(text[i:], "\n")
			i += len(comment) - 1
		case strings.HasPrefix(text[i:], "/*"):
			comment, _, _ := strings.Cut(text[i:], "*/")
			i += len(comment) + 1
		case c == '(':
			depth++
		case c == ')' && depth > 0:
			depth--
			kept.WriteByte(' ')
		case depth == 0:
			kept.WriteByte(c)
		}
	}
	return kept.String()
}
