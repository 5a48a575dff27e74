package mask

import (
	"strings"

	"proceed-mcp/state/secretfile"
)

// entry is one value of a secret file. The only line of a key file has no name.
type entry struct {
	name  string
	value Range
}

// findInSecretFile returns every value of a file that is known to be secret. Its names stay in sight.
func findInSecretFile(text string) (found []Range) {
	file := secretLines(text)
	for line := range linesIn(text) {
		found = append(found, file.values(line)...)
	}
	return found
}

// fileLines is a text with lines of a secret file.
type fileLines struct {
	text string
	// assigns says that the file sets variables, so that a shell may read it. What would then run stays in sight.
	assigns bool
}

func secretLines(text string) fileLines { return fileLines{text, strings.Contains(text, "=")} }

// values returns what to mask in a line.
func (f fileLines) values(line Range) (found []Range) {
	for _, e := range entriesOf(f.text, line) {
		value := e.value.in(f.text)
		for _, substitution := range [...]string{"$(", "${", "`", "\r"} {
			value, _, _ = strings.Cut(value, substitution)
		}
		first, _, hasMore := strings.Cut(value, " ")
		if hasMore && f.assigns && !is(byteAt(f.text, e.value.Start-1), quote) {
			if e.name == "" { // make deploy
				continue
			}
			if looksGenerated(first) { // TOKEN=Xk9mP2vL8q make deploy
				value = first
			}
		}
		isVariable := strings.HasPrefix(value, "$") && classesIn(value[1:]).only(upper|digit|joiner)
		if classesIn(value).has(alphanumeric|wide) && !isVariable && !readsLikeCommand(value) {
			found = append(found, Range{e.value.Start, e.value.Start + len(value)})
		}
	}
	return found
}

// entriesOf reads a line of a .env, YAML, TOML, INI or JSON file, or of a file that is all one secret.
func entriesOf(text string, line Range) []entry {
	line = trim(text, line)
	isComment := strings.HasPrefix(line.in(text), "#")
	for _, lead := range [...]string{"\uFEFF", "#", "- ", "export "} {
		if strings.HasPrefix(line.in(text), lead) {
			line = trim(text, Range{line.Start + len(lead), line.End})
		}
	}
	content := line.in(text)
	if strings.HasPrefix(content, "{") || strings.HasPrefix(content, `"`) && strings.Contains(content, `":`) {
		return membersOf(text, line)
	}
	nameEnd := skip(content, 0, wordByte|dot)
	sign := skip(content, nameEnd, blank)
	rest := content[min(sign+1, len(content)):]
	const pgpassFields = 5
	switch c := byteAt(content, sign); {
	case c == '=' && strings.Trim(rest, "=") == "" && looksScrambled(content): // base64 with its padding
	case c == '=' && nameEnd > 0, c == ':' && is(byteAt(rest, 0), blank|control) && !isComment:
		return []entry{{content[:nameEnd], unquoted(text, Range{line.End - len(rest), line.End})}}
	case isComment, strings.HasPrefix(content, "---"),
		strings.HasPrefix(content, "[") && strings.HasSuffix(content, "]"):
		return nil
	case strings.HasPrefix(content, "password "): // .netrc
		return []entry{{"password", unquoted(text, Range{line.Start + len("password "), line.End})}}
	case !classesIn(content).has(blank) && strings.Count(content, ":") >= pgpassFields-1 &&
		!strings.Contains(content, "://"):
		password := strings.SplitN(content, ":", pgpassFields)[pgpassFields-1]
		return []entry{{"password", Range{line.End - len(password), line.End}}}
	}
	return []entry{{value: unquoted(text, line)}}
}

// membersOf reads the names and strings of JSON on one line.
func membersOf(text string, line Range) (entries []entry) {
	content, name := line.in(text), ""
	for r := range stringsIn(content) {
		if byteAt(content, skip(content, r.End+1, blank)) == ':' {
			name = r.in(content)
		} else {
			entries = append(entries, entry{name, Range{line.Start + r.Start, line.Start + r.End}})
		}
	}
	return entries
}

// unquoted leaves out the blanks and quotes around a value, and a comment after it.
func unquoted(text string, value Range) Range {
	value = trim(text, value)
	spelled := value.in(text)
	if is(byteAt(spelled, 0), quote) {
		if end := strings.LastIndexByte(spelled, spelled[0]); end > 0 {
			return Range{value.Start + 1, value.Start + end}
		}
	}
	spelled, _, _ = strings.Cut(spelled, " # ")
	return trim(text, Range{value.Start, value.Start + len(spelled)})
}

// findInDocument returns the values in the secret parts of a text that does not run.
// file is set if the text is a diff of that one file.
func findInDocument(text, file string) []Range {
	return append(findInDiff(text, file), findInManifests(text)...)
}

// findInDiff returns the values in the lines of secret files. Without a file, the diff's own headers name them.
func findInDiff(text, file string) (found []Range) {
	secret, previous, lines := file != "" && secretfile.HoldsOnlySecrets(file), "", secretLines(text)
	for line := range linesIn(text) {
		content := line.in(text)
		_, patched, _ := strings.Cut(content, " File: ")
		switch {
		case file == "" && strings.HasPrefix(content, "*** ") && patched != "":
			secret = secretfile.HoldsOnlySecrets(strings.TrimSpace(patched))
		case file == "" && strings.HasPrefix(content, "--- "):
		case file == "" && strings.HasPrefix(content, "+++ ") && strings.HasPrefix(previous, "--- "):
			secret = isSecretHeader(previous) || isSecretHeader(content)
		case secret && oneOf(byteAt(content, 0), "+- "):
			found = append(found, lines.values(Range{line.Start + 1, line.End})...)
		}
		previous = content
	}
	return found
}

func isSecretHeader(header string) bool {
	name, _, _ := strings.Cut(header[len("+++ "):], "\t")
	return secretfile.HoldsOnlySecrets(name)
}

// findInManifests returns the data of each Kubernetes Secret, in YAML or in a diff of it.
func findInManifests(text string) (found []Range) {
	if !strings.Contains(text, "Secret") && !strings.Contains(text, "stringData:") {
		return nil
	}
	var data []Range // of this document, whose kind may come last
	isSecret, dataIndent := false, -1
	for line := range linesIn(text) {
		start := line.Start
		if oneOf(byteAt(text, start), "+-") && !strings.HasPrefix(line.in(text), "--- ") && line.in(text) != "---" {
			line.Start++
		}
		line = trim(text, line)
		content, indent := line.in(text), line.Start-start
		switch {
		case content == "":
		case dataIndent >= 0 && indent > dataIndent:
			data = append(data, fileLines{text: text}.values(line)...)
		case content == "data:" || content == "stringData:":
			isSecret, dataIndent = isSecret || content == "stringData:", indent
		case strings.HasPrefix(content, "---") || strings.HasPrefix(content, "*** "):
			isSecret, dataIndent, data = false, -1, nil
		default:
			kind, isKind := strings.CutPrefix(content, "kind:")
			isSecret, dataIndent = isSecret || isKind && strings.Trim(kind, ` "'`) == "Secret", -1
		}
		if isSecret {
			found, data = append(found, data...), nil
		}
	}
	return found
}
