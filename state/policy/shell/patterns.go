package shell

import (
	"slices"
	"strconv"
	"strings"

	"proceed-mcp/state/policy/match"

	"github.com/bmatcuk/doublestar/v4"
	"mvdan.cc/sh/v3/syntax"
)

const (
	maxPatternBytes = 1024
	maxAlternatives = 128
)

// braces expands a{b,c} and {1..3}. Where that is too much it returns the word as it is, and false.
func (w *Walker) braces(word *syntax.Word) (alternatives [][]syntax.WordPart, followed bool) {
	whole := [][]syntax.WordPart{word.Parts}
	if !slices.ContainsFunc(word.Parts, func(part syntax.WordPart) bool {
		literal, ok := part.(*syntax.Lit)
		return ok && strings.Contains(literal.Value, "{")
	}) {
		return whole, true
	}
	typed := w.text(word)
	if !strings.Contains(typed, ",") && !strings.Contains(typed, "..") {
		return whole, true
	}
	// Bash expands braces before it reads "$", and has its own ways with a brace that is escaped or left over.
	_, braced, _ := strings.Cut(typed, "{")
	if len(typed) > maxPatternBytes || !w.afford(len(typed)) || strings.ContainsAny(typed, "`\\") ||
		strings.Contains(braced, "$") {
		w.judge.GiveUp()
		return whole, false
	}
	split := &syntax.Word{Parts: slices.Clone(word.Parts)}
	syntax.SplitBraces(split)
	alternatives = product(split.Parts)
	if alternatives == nil || !w.afford(len(alternatives)*len(typed)) {
		w.judge.GiveUp()
		return whole, false
	}
	return alternatives, true
}

// product returns nil if there are too many alternatives, or a brace that is not understood.
func product(parts []syntax.WordPart) [][]syntax.WordPart {
	results := [][]syntax.WordPart{nil}
	for _, part := range parts {
		endings := [][]syntax.WordPart{{part}}
		switch part := part.(type) {
		case *syntax.Lit:
			if strings.ContainsAny(part.Value, "{}") {
				return nil
			}
		case *syntax.BraceExp:
			endings = choices(part)
		case *syntax.ParamExp:
			// In $a{b,c} the braces would finish the variable's name.
			if i := slices.Index(parts, syntax.WordPart(part)); part.Short && i+1 < len(parts) {
				if _, braced := parts[i+1].(*syntax.BraceExp); braced {
					return nil
				}
			}
		}
		if endings == nil || len(results)*len(endings) > maxAlternatives {
			return nil
		}
		var longer [][]syntax.WordPart
		for _, start := range results {
			for _, ending := range endings {
				longer = append(longer, join(start, ending))
			}
		}
		results = longer
	}
	return results
}

// join merges literals that meet, so that a leading ~ is seen with its slash.
func join(start, ending []syntax.WordPart) []syntax.WordPart {
	if len(start) > 0 && len(ending) > 0 {
		left, leftOK := start[len(start)-1].(*syntax.Lit)
		if right, rightOK := ending[0].(*syntax.Lit); leftOK && rightOK {
			return slices.Concat(start[:len(start)-1], []syntax.WordPart{
				&syntax.Lit{Value: left.Value + right.Value},
			}, ending[1:])
		}
	}
	return slices.Concat(start, ending)
}

func choices(braces *syntax.BraceExp) (all [][]syntax.WordPart) {
	if !braces.Sequence {
		for _, element := range braces.Elems {
			some := product(element.Parts)
			all = append(all, some...)
			if some == nil || len(all) > maxAlternatives {
				return nil
			}
		}
		return all
	}
	from, errFrom := strconv.ParseUint(braces.Elems[0].Lit(), 10, 16)
	to, errTo := strconv.ParseUint(braces.Elems[1].Lit(), 10, 16)
	padded := slices.ContainsFunc(braces.Elems, func(end *syntax.Word) bool {
		return len(end.Lit()) > 1 && end.Lit()[0] == '0'
	})
	if len(braces.Elems) != 2 || errFrom != nil || errTo != nil || padded || to < from || to-from >= maxAlternatives {
		return nil
	}
	for n := from; n <= to; n++ {
		all = append(all, []syntax.WordPart{&syntax.Lit{Value: strconv.FormatUint(n, 10)}})
	}
	return all
}

// glob returns the names that a pattern matches now, or the pattern itself if there are none.
func (w *Walker) glob(f *field, s state) (words []Word) {
	word, pattern := f.word(), string(f.pattern)
	word.Pattern = word.Text
	unknown := word
	unknown.Unknown = true
	// In zsh ** goes through folders, and the matcher lacks [:alpha:] and its like.
	isUnsupported := strings.Contains(pattern, "**/") || match.Any("*[[* *[:* *[=* *[.*", pattern)
	if len(pattern) > maxPatternBytes || isUnsupported || !doublestar.ValidatePattern(pattern) {
		w.unknowns++
		return []Word{unknown}
	}
	for _, folder := range s.folders {
		matches, known := w.matches(folder, strings.Split(pattern, "/"))
		if !known {
			w.unknowns++
			return []Word{unknown}
		}
		if len(matches) == 0 {
			matches = []string{word.Text}
		}
		for _, name := range matches {
			words = append(words, Word{Text: name, Pattern: word.Pattern})
		}
	}
	return words
}

func (w *Walker) matches(folder string, segments []string) (paths []string, known bool) {
	paths = []string{""}
	for i, segment := range segments {
		separator := "/"
		if i == len(segments)-1 {
			separator = ""
		}
		var longer []string
		for _, start := range paths {
			if !strings.ContainsAny(segment, `*?[\`) {
				if separator != "" || w.disk.Locate(folder, start+segment, false).Exists {
					longer = append(longer, start+segment+separator)
				}
				continue
			}
			place := w.disk.Locate(folder, start+".", true)
			names, listed := w.disk.List(place.Path)
			if place.Path == "" || !listed {
				return nil, false
			}
			// Before version 5.2, bash lets ".*" match "..".
			for _, name := range append([]string{".."}, names...) {
				if (name[0] != '.' || segment[0] == '.') && doublestar.MatchUnvalidated(segment, name) {
					longer = append(longer, start+name+separator)
				}
			}
		}
		paths = longer
		if !w.afford(len(paths) * len(segment)) {
			return nil, false
		}
	}
	return paths, true
}
