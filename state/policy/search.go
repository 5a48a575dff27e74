package policy

import (
	"path"
	"regexp"
	"slices"
	"strings"
)

// search notes a search of whole folders that would print a line of a secret file.
func (r *programRun) search(parsed arguments, patterns, folders []Word) {
	if len(patterns) > 0 && len(folders) <= maxDepth && parsed.hasExactly("-l --files-with-matches") {
		for _, found := range folders {
			if found.foundBelow = r.locate(r.Folders, found, true).Folder; found.foundBelow {
				found.Text += "/" + foundFile
			}
			r.output.listing = append(r.output.listing, Word{Text: found.Text, Unknown: found.Unknown, foundBelow: found.foundBelow})
		}
	}
	if r.act.Strays || len(patterns) > 0 && parsed.hasExactly("-l -q --files-with-matches --files") {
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
		folders = []Word{{Text: "."}}
	}
	includes := texts(parsed.values("--include -g --glob --iglob"))
	narrowed := len(includes) > 0 && !slices.ContainsFunc(includes, func(glob string) bool { return strings.ContainsAny(glob, "!{/[") })
	skipsHidden := r.base == "rg" && len(includes) == 0 && !parsed.has("--hidden -. -u --unrestricted")
	for _, folder := range folders {
		place := r.locate(r.Folders, folder, true)
		if !place.Folder {
			continue
		}
		for _, secret := range r.files.Secrets(place.Path) {
			if skipsHidden && secret.Hidden || narrowed && !slices.ContainsFunc(includes, func(glob string) bool {
				matches, _ := path.Match(strings.ToLower(glob), strings.ToLower(secret.Name)) // Without brackets it is well formed.
				return matches
			}) {
				continue
			}
			if len(patterns) == 0 || parsed.has("-v --invert-match -f --file --passthru") || !r.spend(len(secret.Text)*len(patterns)) ||
				slices.ContainsFunc(patterns, func(w Word) bool { return mayMatch(w.Text, secret.Text) }) {
				r.act.Strays = true
				return
			}
		}
	}
}

// searchSwitches take no value in grep or rg.
const searchSwitches = "-r -n -i -v -w -x -c -o -l -q -h -H -I -F -P -s -a -u -U --recursive --line-number --ignore-case --hidden --no-ignore --no-heading"

// lacksOption reports whether a search has an option that may take a value without the table's knowing.
func (r *programRun) lacksOption(parsed arguments) bool {
	return slices.ContainsFunc(parsed.options, func(o option) bool {
		// In rg, -E takes an encoding.
		return o.value.Text == "" && !listed(searchSwitches, o.name) && (o.name != "-E" || r.base == "rg")
	})
}

// mayMatch tries a pattern as plain text, and as a basic and an extended regular expression.
func mayMatch(pattern, text string) bool {
	const maxPattern = 1000
	if len(pattern) > maxPattern || strings.Contains(pattern, "\n") || strings.Contains(strings.ToLower(text), strings.ToLower(pattern)) {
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
	return !understood || strings.Contains(pattern, "(?") || strings.Contains(pattern, `\1`) || strings.Contains(pattern, `\K`)
}
