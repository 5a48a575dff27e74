package judge

import (
	"slices"
	"strings"

	"proceed-mcp/state/policy"
	"proceed-mcp/state/policy/match"
	"proceed-mcp/state/policy/programs"
	"proceed-mcp/state/policy/shell"
)

// usePlace notes why a grant cannot cover the command's use of a place.
func (r *programRun) usePlace(place policy.Place) {
	switch {
	case r.reads, r.idle, r.onlyRecords && place.Inside:
		r.limit(place.LimitsToRead())
	default:
		r.limit(place.Limits())
	}
}

// checkFolders notes a command that runs outside the project, or in a protected folder.
func (r *programRun) checkFolders() {
	place := r.locate(r.Folders, shell.Word{Text: "."}, true)
	r.usePlace(place)
	r.limitIf(policy.UnknownWord, place.Path == "" && r.call.Project != "")
	if !place.Inside || place.Nested {
		r.act.Folder = place.Path
	}
}

// enter moves the command to the folder that an option such as -C names.
func (r *programRun) enter(folder shell.Word) {
	folders := make([]string, len(r.Folders))
	for i := range folders {
		folders[i] = r.locate(r.Folders[i:i+1], folder, true).Path
	}
	r.Folders = folders
}

// checkPath notes a word that names something outside the project, or a protected file.
func (r *programRun) checkPath(word shell.Word) {
	switch {
	case word.Unknown:
		r.limit(r.unknownLimits(word))
	case word.Text != "" && word.Text != "-" && !isDevice(word):
		place := r.locate(r.Folders, word, true)
		r.usePlace(place)
		r.output.Protected = r.output.Protected || place.Protected
	}
}

// checkWord is checkPath for a word that may be prose or a URL, or hold a path after "=", ":", "," or "@".
func (r *programRun) checkWord(word shell.Word) {
	if word.Unknown {
		r.checkPath(word)
		if host := r.hostIn(word); host != "" {
			r.add(policy.Act{Text: r.Text, Host: knownHost(host)})
		}
		return
	}
	if host := r.hostIn(word); host != "" {
		r.add(policy.Act{Text: r.Text, Host: host})
		r.limitIf(policy.OtherHost, r.program.Kind != programs.Fetcher && !isLoopback(host))
		return
	}
	if strings.ContainsAny(word.Text, " \t\n") {
		// A sentence such as "/users is slow" is no path outside the project.
		// Other prose is checked as a name in the folder, and so passes.
		const maxPath = 4096
		start := strings.Fields(policy.Clip(word.Text, maxHeadline))
		isSentence := len(start) >= 3 && strings.LastIndex(start[0], "/") == 0
		if len(word.Text) < maxPath && (!isSentence || r.locate(r.Folders, word, true).Exists) {
			r.checkPath(word)
		}
		return
	}
	// MSBuild spells its options as /p:Name=value.
	if name, value, found := strings.Cut(word.Text, ":"); found && match.Listed("/p /t /v /m /property /target", name) {
		word.Text = value
	}
	r.checkPath(word)
	if separators := "=:,@"; strings.ContainsAny(word.Text, separators) {
		for _, piece := range splitPaths(word.Text, separators) {
			// "//" follows a URL's scheme, or starts a Bazel label.
			if !strings.HasPrefix(piece, "//") || strings.HasPrefix(piece, "///") {
				r.checkPath(shell.Word{Text: piece})
			}
		}
	}
}

// splitPaths cuts a text at each separator but a drive's colon: "out=C:/src:lib" is "out", "C:/src" and "lib".
func splitPaths(text, separators string) (pieces []string) {
	start := 0
	for i := range len(text) {
		endsDrive := i == start+1 && match.IsLetter(rune(text[start])) && strings.HasPrefix(text[i:], ":/")
		if strings.IndexByte(separators, text[i]) >= 0 && !endsDrive {
			pieces, start = append(pieces, text[start:i]), i+1
		}
	}
	return slices.DeleteFunc(append(pieces, text[start:]), func(piece string) bool { return piece == "" })
}

// checkArguments looks for paths in all but the values of text options.
func (r *programRun) checkArguments(s programs.Syntax, words []shell.Word) {
	parsed := parse(s, words)
	for _, operand := range parsed.operands {
		r.checkWord(operand)
	}
	r.checkOptions(s, parsed, words)
}

func (r *programRun) checkOptions(s programs.Syntax, parsed arguments, words []shell.Word) {
	for _, o := range parsed.options {
		if !match.Listed(s.Text, o.name) && o.value.Text != "" {
			r.checkWord(o.value)
		}
	}
	for _, word := range words {
		// An unknown word may become several, and so hold any option.
		if word.Unknown {
			r.checkPath(word)
		}
		// In -ofile and -xofile, any letter may be the one that takes the rest as its value.
		const maxBundle = 5
		for i := 2; match.IsOption(word.Text) && i < min(len(word.Text), maxBundle) &&
			match.IsLetter(rune(word.Text[i-1])); i++ {
			if match.Listed(s.Text, "-"+word.Text[i-1:i]) {
				break
			}
			if !s.OneDash || !match.MadeOf(word.Text[i:i+1], "") {
				r.checkPath(shell.Word{Text: strings.TrimPrefix(word.Text[i:], "=")})
			}
		}
	}
}
