package mask

import "strings"

// endOfLabel is past the colon and the marks that close a label such as **Password:** or `token`:, or else 0.
func endOfLabel(text string, at int) int {
	if !oneOf(byteAt(text, at), ":*`") {
		return 0
	}
	for _, closing := range [...]string{":** ", "**: ", "`: ", "`:** ", "`**: "} {
		if strings.HasPrefix(text[at:], closing) {
			return at + len(closing)
		}
	}
	return 0
}

// labelled reads the value of a Markdown label, whose last word is text[start:end].
func (s *scanner) labelled(start, end int) int {
	n := name{Range: Range{start, end}, naming: namingOf(s.text[start:end])}
	if strings.EqualFold(s.text[start:end], "key") {
		n.naming = namingOfKey(s.previous) // API key
	}
	at := skip(s.text, endOfLabel(s.text, end), blank)
	if n.naming == ordinary || n.naming == keyName && byteAt(s.text, at) == '`' { // most such keys are names in code
		return 0
	}
	return s.setting(n, at, ':')
}
