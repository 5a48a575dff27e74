package tasks

import (
	"path"
	"slices"
	"strconv"
	"strings"
)

// expand replaces make's variables and functions in a text. What it returns is for the shell: "$$x" becomes "$x".
func (m *makefile) expand(text string) string {
	defer m.nest()()
	var expanded strings.Builder
	for {
		before, after, found := strings.Cut(text, "$")
		expanded.WriteString(before)
		if !found || after == "" {
			return expanded.String()
		}
		reference, end := after[:1], 1
		if reference == "(" || reference == "{" {
			end = indexOutside(after[1:], ")}") + 2
			reference = after[1:max(end-1, 1)]
		}
		text = after[end:]
		if !m.step(after[:end]) || end == 1 && reference == "" {
			return expanded.String() + unknown
		}
		value := m.reference(reference)
		_, defined := m.variables[reference]
		// The environment may set it, and "$(OUT)/x" is not known to be "/x".
		if value == "" && !defined && strings.HasPrefix(text, "/") {
			value = unknown
		}
		if m.step(value) {
			expanded.WriteString(value)
		}
	}
}

// reference is the value of what stands between "$(" and ")".
func (m *makefile) reference(text string) string {
	if text == "$" {
		return "$"
	}
	if space := indexOutside(text, " \t"); space > 0 && indexOutside(text[:space], ":") < 0 {
		return m.function(text[:space], strings.TrimSpace(text[space:]))
	}
	name, substitution, _ := strings.Cut(m.expand(text), ":")
	if name == "@D" {
		return path.Dir(m.variables["@"].value)
	}
	v := m.variables[name]
	if !v.expanded {
		v.value = m.expand(v.value)
	}
	from, to, substitutes := strings.Cut(substitution, "=")
	if !substitutes {
		return v.value
	}
	if !strings.Contains(from, "%") {
		from, to = "%"+from, "%"+to
	}
	return m.substitute(from, to, v.value)
}

func (m *makefile) function(name, text string) string {
	arguments := splitOutside(text)
	argument := func(i int) string {
		if i >= len(arguments) {
			return ""
		}
		return strings.TrimSpace(m.expand(arguments[i]))
	}
	switch name {
	case "shell":
		return "$(" + m.expand(text) + ")"
	case "info", "warning", "error", "eval":
		return ""
	case "wildcard", "strip", "sort":
		return argument(0)
	case "abspath", "realpath":
		return m.eachWord(argument(0), func(word string) string { return join(m.folder, word) })
	case "dir":
		return m.eachWord(argument(0), func(word string) string { return path.Dir(word) + "/" })
	case "notdir":
		return m.eachWord(argument(0), path.Base)
	case "firstword":
		return append(strings.Fields(argument(0)), "")[0]
	case "lastword":
		words := argument(0)
		return words[strings.LastIndex(words, " ")+1:]
	case "subst":
		from, to := argument(0), argument(1)
		return m.eachWord(argument(2), func(word string) string {
			if from == "" || !m.step(word) || len(word)*len(to) > maxSteps*stepBytes {
				return unknown
			}
			return strings.ReplaceAll(word, from, to)
		})
	case "patsubst":
		return m.substitute(argument(0), argument(1), argument(2))
	case "addprefix":
		return m.substitute("%", argument(0)+"%", argument(1))
	case "addsuffix":
		return m.substitute("%", "%"+argument(0), argument(1))
	case "filter", "filter-out":
		patterns := strings.Fields(argument(0))
		return m.eachWord(argument(1), func(word string) string {
			matched := slices.ContainsFunc(patterns, func(pattern string) bool {
				_, ok := stemOf(pattern, word)
				return ok || !m.step("")
			})
			if matched != (name == "filter") && !strings.Contains(word, "$") {
				return ""
			}
			return word
		})
	case "if":
		if argument(0) != "" {
			return argument(1)
		}
		return argument(2)
	case "or":
		if first := argument(0); first != "" || len(arguments) == 1 {
			return first
		}
		return m.function(name, strings.Join(arguments[1:], ","))
	case "foreach":
		each := argument(0)
		defer m.restore(each)()
		return m.eachWord(argument(1), func(word string) string {
			m.variables[each] = variable{value: word, expanded: true}
			return argument(2)
		})
	case "call":
		values := make([]string, len(arguments))
		for i := range values {
			values[i] = argument(i)
		}
		for i, value := range values {
			defer m.restore(strconv.Itoa(i))()
			m.variables[strconv.Itoa(i)] = variable{value: value, expanded: true}
		}
		return m.expand("$(" + values[0] + ")")
	}
	return unknown
}

// eachWord changes each word of a list. The words that a command prints are one unknown word.
func (m *makefile) eachWord(list string, change func(string) string) string {
	if strings.Contains(list, "$(") {
		list = unknown
	}
	var changed []string
	for word := range strings.FieldsSeq(list) {
		word = change(word)
		if !m.step(word) {
			break
		} else if word != "" {
			changed = append(changed, word)
		}
	}
	return strings.Join(changed, " ")
}

// substitute is patsubst: from "%.c" to "%.o", "a.c" becomes "a.o".
func (m *makefile) substitute(from, to, list string) string {
	return m.eachWord(list, func(word string) string {
		stem, ok := stemOf(from, word)
		if !ok && word != unknown {
			return word
		} else if !ok {
			stem = unknown
		}
		return strings.Replace(to, "%", stem, 1)
	})
}

// stemOf returns what the "%" of a pattern stands for in a word.
func stemOf(pattern, word string) (stem string, ok bool) {
	prefix, suffix, found := strings.Cut(pattern, "%")
	if !found {
		return "", pattern == word
	}
	stem, starts := strings.CutPrefix(word, prefix)
	stem, ends := strings.CutSuffix(stem, suffix)
	return stem, starts && ends
}

// indexOutside is the index of the first of some marks that is not within brackets, or -1.
func indexOutside(text, marks string) int {
	depth := 0
	for i := range len(text) {
		switch c := text[i]; {
		case depth == 0 && strings.IndexByte(marks, c) >= 0:
			return i
		case c == '(' || c == '{':
			depth++
		case c == ')' || c == '}':
			depth--
		}
	}
	return -1
}

// splitOutside splits a function's arguments.
func splitOutside(text string) (parts []string) {
	for {
		comma := indexOutside(text, ",")
		if comma < 0 {
			return append(parts, text)
		}
		parts, text = append(parts, text[:comma]), text[comma+1:]
	}
}
