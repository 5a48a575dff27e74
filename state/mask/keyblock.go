package mask

import "strings"

// keyBlock is the state of reading a private key. Each line is masked apart, and only if it is base64,
// so a command between BEGIN and END stays in sight. The state outlives a string, since code joins a key from many.
type keyBlock struct {
	open    bool
	midLine bool // this line has a word that is not part of the key
	started bool // a line of the key was seen
	misses  int  // words in a row that were not
}

// beginKey reads the label after -----BEGIN.
func (s *scanner) beginKey(at int) int {
	end := skip(s.text, at, upper|digit|blank)
	if !strings.Contains(s.text[at:end], "PRIVATE KEY") || !strings.HasPrefix(s.text[end:], "-----") {
		return 0
	}
	s.block = keyBlock{open: true}
	return end + len("-----")
}

// keyLine reads the word at an offset of an open block.
func (s *scanner) keyLine(start int) int {
	const maxMisses = 16 // enough for the headers of an encrypted key
	text := s.text
	if text[start] == '-' {
		if byteAt(text, start+1) != '-' { // a removed line of a diff
			return start + 1
		}
		return s.word(start, skip(text, start, wordByte))
	}
	// The sign of a diff, or one between strings.
	if text[start] == '+' && (byteAt(text, start-1) == '\n' || !isBase64(byteAt(text, start+1))) {
		return start + 1
	}
	end := start
	for !s.block.midLine && end < len(text) && isBase64(text[end]) {
		end++
	}
	for end > start && byteAt(text, end) == '=' {
		end++
	}
	if end > start && s.isKeyLine(start, end) {
		s.block.started, s.block.misses = true, 0
		return s.add(start, end)
	}
	if end > start && skip(text, start, digit) == end { // a line number
		return end
	}
	s.block.midLine = true
	s.block.misses++
	if s.block.misses > maxMisses {
		s.block.open = false
	}
	if !is(text[start], wordByte) {
		return start + 1
	}
	return s.word(start, skip(text, start, wordByte))
}

func (s *scanner) isKeyLine(start, end int) bool {
	const fullLine = 40
	line, next := s.text[start:end], byteAt(s.text, end)
	if !is(next, blank|control|quote) && !oneOf(next, "\\`") && !strings.HasPrefix(s.text[end:], "-----END") {
		return false
	}
	all := classesIn(line)
	if len(line) >= minKey {
		isFull := len(line) >= fullLine && (!all.has(slash) || strings.Contains(line, "AAAA"))
		return isFull || all.has(upper) && looksScrambled(line) || strings.HasPrefix(line, "MII")
	}
	// The short line that ends a key.
	return s.block.started && (line[len(line)-1] == '=' ||
		len(line)%4 == 0 && all.has(upper) && classesIn(line[1:]).has(upper|digit))
}

func isBase64(c byte) bool { return is(c, alphanumeric) || c == '+' || c == '/' }
