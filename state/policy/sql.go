package policy

import (
	"cmp"
	"slices"
	"strings"
)

// database judges a client such as psql.
func (r *programRun) database() {
	r.act.Open, r.act.Text = true, cmp.Or(r.Input.Pipeline, r.Text)
	r.checkArguments(r.program.syntax, r.args)
	r.checkSQL()
	if r.base == "mysqladmin" && slices.Contains(texts(r.args), "drop") {
		r.markRisky(dropsData)
	}
}

// checkSQL looks for risky statements in the command's arguments and input.
func (r *programRun) checkSQL() {
	for _, word := range r.args {
		r.markRisky(sqlRisk(word.Text))
		// The SQL may be attached to its option, as in -e"DROP TABLE x" and --command="DROP TABLE x".
		if _, value, _ := strings.Cut(word.Text, "="); strings.HasPrefix(word.Text, "--") {
			r.markRisky(sqlRisk(value))
		} else if isOption(word.Text) {
			r.markRisky(sqlRisk(word.Text[2:]))
		}
	}
	if r.spend(len(r.Input.Text)) {
		r.markRisky(sqlRisk(r.Input.Text))
	}
}

// isSQL tells a statement from a search for "how to drop table rows".
func isSQL(text string) bool {
	words := tokens(clip(text, maxHeadline))
	return len(words) > 0 && listed("drop truncate delete alter begin with select insert update create set use", words[0]) ||
		strings.HasPrefix(text, "--") || strings.HasPrefix(text, "/*")
}

// sqlRisk is the risk of some statements, for SQL databases, Redis and MongoDB.
func sqlRisk(text string) Risk {
	switch text = withoutComments(text); {
	case dropsTables(text):
		return dropsData
	case updatesEveryRow(text):
		return overwritesRows
	}
	return ""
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
	return where >= 0 && !listed("true 1 1=1", strings.Join(words[where+1:], "="))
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
			case word == "drop" && listed("table database schema column keyspace collection owned", next),
				word == "truncate" && next != "" && (i == 0 || next == "table"),
				word == "delete" && next == "from" && !narrowed,
				listed("flushall flushdb dropdatabase", word):
				return true
			}
		}
	}
	return strings.Contains(text, ".drop()") || strings.Contains(text, ".deleteMany({})")
}

// updatesEveryRow reports whether text holds an UPDATE that nothing narrows.
func updatesEveryRow(text string) bool {
	for statement := range strings.SplitSeq(outermostSQL(text), ";") {
		words := tokens(statement)
		if len(words) == 0 || !listed("update with", words[0]) || !strings.Contains(statement, "=") {
			continue
		}
		// In an upsert or a merge, SET follows UPDATE at once, with no table between them.
		update, set := slices.Index(words, "update"), slices.Index(words, "set")
		if update >= 0 && set > update+1 && !hasCondition(words) && !slices.Contains(words, "join") && !slices.Contains(words, "limit") {
			return true
		}
	}
	return strings.Contains(text, ".updateMany({},")
}

// outermostSQL removes strings, comments and what is in parentheses, where a ";" or a WHERE is not the statement's own.
func outermostSQL(text string) string {
	var kept strings.Builder
	inString, depth := false, 0
	for i := 0; i < len(text); i++ {
		switch c := text[i]; {
		case c == '\'':
			inString = !inString
		case inString && c == '\\':
			i++
		case inString:
		case strings.HasPrefix(text[i:], "--"):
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
