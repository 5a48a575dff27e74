package judge

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"proceed-mcp/state/policy"
	"proceed-mcp/state/policy/match"
	"proceed-mcp/state/policy/shell"

	"github.com/bmatcuk/doublestar/v4"
)

// search notes a search of whole folders that would print a line of a secret file.
func (r *programRun) search(parsed arguments, patterns, folders []shell.Word) {
	if len(patterns) > 0 && len(folders) <= maxDepth && parsed.hasExactly("-l --files-with-matches") {
		for _, found := range folders {
			found.FoundBelow = r.locate(r.Folders, found, true).Folder
			if found.FoundBelow {
				found.Text += "/" + foundFile
			}
			r.output.Listing = append(r.output.Listing, shell.Word{
				Text: found.Text, Unknown: found.Unknown, FoundBelow: found.FoundBelow,
			})
		}
	}
	if r.act.Limits&policy.SecretFile != 0 ||
		len(patterns) > 0 && parsed.hasExactly("-l -q --files-with-matches --files") {
		return
	}
	if len(patterns) > 0 && r.lacksOption(parsed) {
		// The option's value may have been taken for the pattern, and the pattern for a folder.
		patterns = slices.Clone(patterns)
		for len(folders) > 0 && !r.locate(r.Folders, folders[0], true).Exists {
			patterns, folders = append(patterns, folders[0]), folders[1:]
		}
	}
	if len(folders) == 0 {
		folders = []shell.Word{{Text: "."}}
	}
	includes := texts(parsed.values("--include -g --glob --iglob"))
	skipsHidden := r.base == "rg" && len(includes) == 0 && !parsed.has("--hidden -. -u --unrestricted")
	if parsed.has("-v --invert-match -f --file --passthru") {
		patterns = nil
	}
	for _, folder := range folders {
		// What is outside the project is never granted by name, so it need not be read.
		place := r.locate(r.Folders, folder, true)
		r.limitIf(policy.SecretFile, (place.Inside || place.OrdinaryToRead()) &&
			r.printsSecret(place, texts(patterns), includes, skipsHidden))
	}
}

// Search judges a host's own tool that prints matching lines. Such a tool may search hidden files too.
func (j *Judge) Search(c shell.Command, folder shell.Word, pattern string, includes []string) {
	if j.printsSecret(j.locate(c.Folders, folder, true), []string{pattern}, includes, false) {
		j.add(policy.Act{Text: c.Text, Limits: policy.SecretFile})
	}
}

// printsSecret reports whether a search below a place may print from a secret file.
// Without patterns, it prints any line.
func (j *Judge) printsSecret(place policy.Place, patterns, includes []string, skipsHidden bool) bool {
	if !place.Folder {
		return false
	}
	secrets := slices.DeleteFunc(slices.Clone(j.disk.Secrets(place.Path)), func(secret Secret) bool {
		included := slices.ContainsFunc(includes, func(glob string) bool { return mayInclude(glob, secret.Name) })
		return skipsHidden && secret.Hidden || len(includes) > 0 && secret.Name != "" && !included
	})
	return j.anyPrinted(secrets, patterns)
}

// anyPrinted reports whether a pattern may match in one of some secret files. What is too much to try may.
func (j *Judge) anyPrinted(secrets []Secret, patterns []string) bool {
	const maxSearchedBytes = 4 << 20
	searched := 0
	return slices.ContainsFunc(secrets, func(secret Secret) bool {
		searched += len(secret.Text) * len(patterns)
		if secret.Unread || len(patterns) == 0 || searched > maxSearchedBytes ||
			!j.spend(len(secret.Text)*len(patterns)/16) {
			return true
		}
		return slices.ContainsFunc(patterns, func(pattern string) bool { return mayMatch(pattern, secret.Text) })
	})
}

// mayInclude reports whether a search's glob may take in a file of this name, in any folder.
func mayInclude(glob, name string) bool {
	// Searches differ in negations, brackets and lists of globs.
	if strings.ContainsAny(glob, "![ ") || strings.Contains(glob, ",") && !strings.Contains(glob, "{") ||
		strings.Count(glob, "{") > 1 {
		return true
	}
	last := strings.ToLower(path.Base(glob))
	return !doublestar.ValidatePattern(last) || doublestar.MatchUnvalidated(last, strings.ToLower(name))
}

// searchSwitches take no value in grep or rg.
const searchSwitches = "-r -n -i -v -w -x -c -o -l -q -h -H -I -F -P -s -a -u -U --recursive --line-number " +
	"--ignore-case --hidden --no-ignore --no-heading"

// lacksOption reports whether a search has an option that may take a value without its file saying so.
func (r *programRun) lacksOption(parsed arguments) bool {
	return slices.ContainsFunc(parsed.options, func(o option) bool {
		// In rg, -E takes an encoding.
		return o.value.Text == "" && !match.Listed(searchSwitches, o.name) && (o.name != "-E" || r.base == "rg")
	})
}

// mayMatch tries a pattern as plain text, and as a basic and an extended regular expression.
func mayMatch(pattern, text string) bool {
	const maxPattern = 1000
	if len(pattern) > maxPattern || strings.Contains(pattern, "\n") ||
		strings.Contains(strings.ToLower(text), strings.ToLower(pattern)) {
		return true
	}
	extended := strings.NewReplacer(`\\`, `\\`, `\<`, `\b`, `\>`, `\b`).Replace(pattern)
	swaps := []string{`\\`, `\\`}
	for _, mark := range strings.Split("|(){}+?", "") {
		swaps = append(swaps, `\`+mark, mark, mark, `\`+mark)
	}
	understood := false
	for _, spelling := range []string{extended, strings.NewReplacer(swaps...).Replace(extended)} {
		expression, err := regexp.Compile("(?im)" + spelling)
		if err == nil && expression.MatchString(text) {
			return true
		}
		understood = understood || err == nil
	}
	// Go lacks the look-arounds and back-references of other dialects.
	return !understood || strings.Contains(pattern, "(?") || strings.Contains(pattern, `\1`) ||
		strings.Contains(pattern, `\K`)
}
