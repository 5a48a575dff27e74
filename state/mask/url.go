package mask

import "strings"

// endOfUser returns the end of the user's name that starts at an offset. It may be an address or a variable.
func endOfUser(text string, at int) int {
	const maxUser = 256
	end := min(len(text), at+maxUser)
	for at < end && (is(text[at], wordByte|dot|wide) || oneOf(text[at], `@+%~${}!*\`)) {
		at++
	}
	return at
}

// urlPassword masks the password in the user:password@host that starts at an offset, whatever its characters.
func (s *scanner) urlPassword(start int) int {
	text := s.text
	colon := endOfUser(text, start)
	if user := skip(text, start, alphanumeric); byteAt(text, user) == '@' && user-start >= 2*minKey &&
		looksScrambled(text[start:user]) {
		return s.add(start, user) // a token in the user's place
	}
	if byteAt(text, colon) != ':' {
		return 0
	}
	from := colon + 1
	// In example.com:443#@other.com the first name is the host, and a mask would pass it off as a user.
	port := skip(text, from, digit)
	if c := byteAt(text, port); port > from && (oneOf(c, "/?,;") || is(c, quote)) ||
		oneOf(c, `/?#\`) && classesIn(text[start:colon]).has(dot) {
		return 0
	}
	end := lastAt(text, from)
	if end <= from || isReference(text[from:end]) || text[from] == '/' && isPath(text[from:end]) {
		return 0
	}
	if key, ok := knownKey(text, start, max(start+1, skip(text, start, wordByte))); ok && key.End <= colon {
		s.add(key.Start, key.End)
	}
	// Operators are part of the password where the URL is a string of its own.
	if s.depth > 0 && s.role != script && !s.distrustQuotes && start <= len("jdbc:postgresql://") &&
		!strings.ContainsAny(text[:start], " =;&|") {
		return s.mask(s.enclosed(from, end, opaque))
	}
	password := text[from:end]
	for at := from; at < end; at++ {
		if is(text[at], dollar) && substitutes(text[:end], at, at == from, opaque) {
			password = text[from:at]
			break
		}
	}
	first := from + skip(password, 0, ^operator)
	s.add(from, first)
	if from+len(password) < end || first == end {
		return first
	}
	// The last piece is joined to the host, so it names no command.
	last := skipBack(text, end, ^operator)
	s.maskBetweenOperators(first, last)
	if classesIn(text[last:end]).has(slash) && isPath(text[last:end]) {
		return max(first, s.masked)
	}
	return s.add(last, end)
}

// lastAt returns the offset of the @ that ends a password, or 0.
func lastAt(text string, from int) (found int) {
	for at := from; at < len(text); at++ {
		switch c, next := text[at], byteAt(text, at+1); {
		case is(c, alphanumeric):
		case c == '@' && (is(next, alphanumeric|dollar|wide) || oneOf(next, "[{/%<")):
			found = at
		case is(c, blank|control), c == '"', c == '\'' && !is(next, alphanumeric),
			c == ':' && strings.HasPrefix(text[at:], "://"),
			found > 0 && (oneOf(c, "/?#,;&|") || c == '\\') && endsHost(text, found, at):
			return found
		}
	}
	return found
}

// endsHost reports whether text[sign+1:at] is the host after all, and not more of a password that has an @.
func endsHost(text string, sign, at int) bool {
	const minHost = 8
	host := text[sign+1 : min(at, sign+1+minHost)]
	return len(host) == minHost || strings.ContainsAny(host, ".:") || oneOf(byteAt(text, at+1), "@ \n")
}

// dataSource masks the password in Go's user:password@tcp(host), given where tcp starts.
func (s *scanner) dataSource(at int) {
	if byteAt(s.text, at-1) != '@' {
		return
	}
	start := skipBack(s.text, at, ^(blank | control | operator | quote))
	if colon := strings.IndexByte(s.text[start:at], ':'); colon >= 0 {
		s.password(s.enclosed(start+colon+1, at-1, opaque))
	}
}

// slashLogin masks the password in Oracle's user/password@database, given where it starts.
func (s *scanner) slashLogin(start int) int {
	end := skip(s.text, start, wordByte|symbol)
	if sign := strings.LastIndexByte(s.text[start:end], '@'); sign > 0 {
		return s.password(s.enclosed(start, start+sign, shellWord))
	}
	return 0
}

// webhook masks the generated parts of the path, if the word text[start:end] is in the host of a webhook.
func (s *scanner) webhook(start, end int) int {
	text := s.text
	var hosts []string
	switch text[start:end] {
	case "hooks":
		hosts = []string{".slack.com/", ".zapier.com/"}
	case "discord", "discordapp":
		hosts = []string{".com/api/webhooks/", ".com/api/v9/webhooks/", ".com/api/v10/webhooks/"}
	case "office", "office365":
		hosts = []string{".com/webhook"}
	}
	for _, host := range hosts {
		if strings.HasPrefix(text[end:], host) {
			return s.webhookPath(end+len(host), host == ".zapier.com/" || host == ".slack.com/")
		}
	}
	return 0
}

// webhookPath leaves the ids of the workspace and the channel. Where they take three segments, the rest is secret.
func (s *scanner) webhookPath(at int, threeIDs bool) (resume int) {
	for segment := 0; ; segment++ {
		end := skip(s.text, at, wordByte)
		part := s.text[at:end]
		if byteAt(s.text, end) == '@' { // the group and the tenant in Teams
			end = skip(s.text, end+1, wordByte)
		} else if !classesIn(part).only(digit) && (threeIDs && segment >= 3 || len(part) >= minKey) {
			resume = s.add(at, end)
		}
		if byteAt(s.text, end) != '/' {
			return resume
		}
		at = end + 1
	}
}
