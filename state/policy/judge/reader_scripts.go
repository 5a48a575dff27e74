package judge

import (
	"slices"
	"strings"

	"proceed-mcp/state/policy/match"
)

// sedOnlyPrints reports whether a sed script is made of commands that neither run, read nor write anything else.
func sedOnlyPrints(script string) bool {
	for script != "" {
		ok := true
		switch command, rest := script[0], script[1:]; {
		case strings.IndexByte("0123456789,$~+!{}; \t\npPdDnNgGhHxlqQ=I", command) >= 0:
			script = rest
		case command == '/':
			script, ok = skipDelimited(rest, '/', true)
		case (command == 's' || command == 'y') && rest != "" && strings.IndexByte("/|#,:@!%_~", rest[0]) >= 0:
			script, ok = skipDelimited(rest[1:], rest[0], command == 's')
			if ok {
				script, ok = skipDelimited(script, rest[0], false)
			}
			script = strings.TrimLeft(script, "gpiImM0123456789 \t")
		case command == 'a' || command == 'i' || command == 'c':
			// The rest of the line is text. A backslash may continue it, which the dialects do differently.
			var line string
			line, script, _ = strings.Cut(rest, "\n")
			ok = script == "" || !strings.HasSuffix(line, `\`)
		default:
			ok = false
		}
		if !ok {
			return false
		}
	}
	return true
}

// skipDelimited returns what follows the closing delimiter.
// It gives up on a delimiter between brackets, where the dialects disagree.
func skipDelimited(text string, delimiter byte, expression bool) (rest string, ok bool) {
	opened, depth := 0, 0
	for i := 0; i < len(text); i++ {
		switch c := text[i]; {
		case c == delimiter:
			return text[i+1:], depth == 0
		case c == '\n':
			return "", false
		case c == '\\' && depth == 0:
			i++
		case c == '[' && expression && (depth == 0 || i+1 < len(text) && strings.IndexByte(":.=", text[i+1]) >= 0):
			depth++
			if depth == 1 {
				opened = i
			}
		case c == ']' && depth > 0 && i > opened+1 && text[opened:i] != "[^":
			depth--
		}
	}
	return "", false
}

// awkOnlyPrints reports whether an awk program has none of the ways to run, read or write anything else.
func awkOnlyPrints(script string) bool {
	if strings.Contains(script, "@") || strings.Contains(script, "\\\n") {
		return false
	}
	// Before the first print, ">" compares and "|" is in a pattern. After it, they may redirect.
	if _, printed, _ := strings.Cut(script,
		"print"); strings.ContainsAny(strings.NewReplacer(">=", "", "||", "").Replace(printed), ">|") {
		return false
	}
	return !slices.ContainsFunc([]string{"system", "getline", "ENVIRON", "ARGV", "SYMTAB"}, func(name string) bool {
		return strings.Contains(script, name)
	})
}

// jqOnlyPrints reports whether a jq filter reads neither the environment nor other files.
func jqOnlyPrints(script string) bool {
	return !slices.ContainsFunc(strings.FieldsFunc(script, func(c rune) bool {
		return !match.IsLetter(c) && c != '.' && c != '_'
	}), func(name string) bool {
		return match.Any("env env.* ENV ENV.* import include", name)
	})
}
