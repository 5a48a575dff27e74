package mask

import (
	"slices"
	"strings"

	"proceed-mcp/state/policy/programs"
)

// maskNear masks the words around a name that look like secrets, as in auth=("admin", "Xk9mP2vL8q").
func (p *phrase) maskNear(name int) {
	n, label := p.tokens[name].naming, p.word(name)
	isUser := n == keyName && isListed(lastPart(label), "u "+userNames)
	for i := max(0, name-reach); i < min(len(p.tokens), name+reach); i++ {
		t, word := p.tokens[i], p.word(i)
		if i == name || isUser && i < name || hasSuffixFold(word, "auth") || !p.mayBeValue(i) {
			continue
		}
		all := classesIn(word)
		isMixed := all&letter == letter
		isWord := all.only(alphanumeric|symbol) || all.only(wordByte|symbol) && isMixed && !isConstant(word)
		// admin / S, and -u admin -p S
		afterUser := isUser && (p.word(i-1) == "/" || p.word(i-1) == "-p" && !p.namesProgramWithPasswords())
		// Beside a weak name, a generated word in one case is more often a hash or an id.
		isKey := n > keyName || isMixed && !isUser || i == name+1 && hasSuffixFold(label, "login") ||
			t.quoted && i > name && p.gap(i) == "(" && hasSuffixFold(label, "key")
		switch {
		// A word such as hunter22 is a password only where nothing else is likely.
		case looksLikePassword(word) && isWord && !strings.Contains(word, "@") &&
			(afterUser || p.isPasswordsPlace(name, i)),
			t.quoted && !isUser && strings.HasSuffix(p.gap(i), ",") && spellsSecret(word),
			looksChosen(word),
			looksGenerated(word) && isKey:
			p.found = append(p.found, t.Range)
		}
	}
}

// isPasswordsPlace reports whether a token stands where the password that a name speaks of would.
func (p *phrase) isPasswordsPlace(name, i int) bool {
	n, label, word, before := p.tokens[name].naming, p.word(name), p.word(i), p.word(i-1)
	hasUpper := classesIn(word).has(upper)
	logsIn := !p.isQuoted(name) && isListed(lastPart(label), "in login connect")
	isCamelCase := is(word[0], lower) && hasUpper && looksLikeIdentifier(word)
	switch {
	case n != passwordName && n != hintName && !logsIn, i < name, isCamelCase, p.isUser(i):
		return false
	case p.isQuoted(i), p.gap(i) == ":", isListed(before, "is was to / password"):
		return true
	case p.gap(i) != "":
		return false
	case before == "echo", len(p.tokens) == 2 && classesIn(label) == lower: // a line of settings
		return true
	case p.isCommand(): // its last word, or the value of a short option
		return hasUpper && i == len(p.tokens)-1 || isShortOption(before) && (hasUpper || n == passwordName)
	}
	// In any language, a sentence has it within a word or two.
	return n == passwordName && i <= name+2 && !p.isQuoted(name) && !classesIn(label).has(joiner|dot)
}

// isConstant reports whether a word with a joiner is a name in code, as Build_V2 is, and Teal-Otter-73 is not.
func isConstant(word string) bool { return strings.Contains(word, "_") && looksLikeIdentifier(word) }

// namesProgramWithPasswords reports whether a program's file says what its options mean:
// after mysql's -p is a database.
func (p *phrase) namesProgramWithPasswords() bool {
	return slices.ContainsFunc(p.tokens[:min(len(p.tokens), 2*reach)], func(t token) bool {
		program := programs.Named(t.in(p.text))
		return program != nil && program.PromptOptions != ""
	})
}

func isShortOption(word string) bool { return len(word) == len("-p") && word[0] == '-' }

// spellsSecret reports whether a word is one that people make up for a secret, such as supersecret.
func spellsSecret(word string) bool {
	return classesIn(word).only(lower|digit) && strings.Contains(word[2:], "secret")
}

// isLoneSecret reports whether an argument that has no name can hardly be anything but a secret.
// An id is what is being approved, so one with a kind before it, as in cus_Nffr, or an address stays in sight.
func (p *phrase) isLoneSecret(i int) bool {
	const minLength, minGenerated, minAnywhere, hexKey = 8, 20, 36, 32
	t, word := p.tokens[i], p.word(i)
	if i == 0 || len(word) < minLength {
		return false
	}
	all := classesIn(word)
	if !all.has(digit) || !all.has(letter) {
		return false
	}
	gap := p.gap(i)
	// As in connect(url, "shop", S): a password comes after a user.
	afterUser := gap == "," && p.isQuoted(i-1) && p.endsCall(i)
	unnamed := t.quoted && (gap == "," || gap == "(") || gap == "" && !strings.HasPrefix(p.word(i-1), "--") &&
		(p.isCommand() || len(word) >= minAnywhere)
	var secret bool
	switch mixed := all&letter == letter; {
	case mixed && all.only(alphanumeric|symbol) && strings.ContainsAny(word, "!$^*"):
		// Sheet1!A2 is a cell, and A1*b2 a product.
		_, cell, _ := strings.Cut(word, "!")
		secret = looksChosen(word) && (cell == "" || classesIn(cell).has(lower)) &&
			(t.quoted || p.isCommand() || gap == ":" || p.word(i-1) == "/")
	case mixed && all.only(alphanumeric) && isListed(p.word(i-1), "-p /p -w"):
		secret = !looksLikeIdentifier(word) && !p.namesProgramWithPasswords()
	case afterUser && mixed && all.only(alphanumeric|symbol):
		secret = looksChosen(word) || countChanges(word) >= 2 && !looksLikeIdentifier(word)
	case afterUser && len(word) == hexKey:
		secret = looksGenerated(word)
	case unnamed && mixed:
		isAddress := len(word) >= hexKey && !strings.ContainsAny(word, "0OIl+/=") || strings.HasPrefix(word, "0x")
		secret = len(word) >= minGenerated && (!all.has(joiner|dot) || strings.HasSuffix(word, "=")) &&
			looksGenerated(word) && !isAddress
	}
	return secret && p.mayBeValue(i)
}

// looksLikeIdentifier reports whether each digit of a word ends a part of it, as in OAuth2Client.
func looksLikeIdentifier(word string) bool {
	for at := range len(word) - 1 {
		if is(word[at], digit) && is(word[at+1], lower) {
			return false
		}
	}
	return !looksGenerated(word)
}

// mayBeValue rules out a word that something else explains: a path, an address, code, or a value with its own name.
func (p *phrase) mayBeValue(i int) bool {
	const minLength = 7
	t, word := p.tokens[i], p.word(i)
	if len(word) < minLength || len(word) > maxKey {
		return false
	}
	all, after := classesIn(word), byteAt(p.text, t.End)
	if t.quoted {
		after = byteAt(p.text, t.End+1)
	}
	switch {
	case all.has(blank|control|quote) || !is(word[0], alphanumeric) || isPlain(word, all),
		isTechnical(word) && !looksRandom(word),
		strings.ContainsAny(strings.TrimRight(word, "="), "=:,`{[") || strings.Contains(word, "$("),
		all.has(operator) && mayAct(word, all),
		all.has(dot) && (strings.Contains(word, "@") || !looksChosen(word) && !looksRandom(word)),
		all.has(slash) && (all.has(dot|joiner) || strings.HasSuffix(word, "/")),           // a path
		all == upper|digit|joiner,                                                         // a constant or a ticket
		oneOf(after, "(=") || after == ':' && !is(byteAt(p.text, t.End+1), blank|control), // a function or a name
		isCoin(word) || hasKnownShape(p.text, t.Range):
		return false
	}
	before := p.word(i - 1)
	if p.gap(i) == "(" {
		return !isListed(lastPart(before), "id ids")
	}
	return !describesSecret(lastPart(before)) && !isListed(before, "-u -n -h -d -i for in of from")
}

// hasKnownShape reports whether a word is masked for its shape, which leaves its prefix in sight.
func hasKnownShape(text string, r Range) bool {
	_, known := knownKey(text, r.Start, max(r.Start+1, skip(text, r.Start, wordByte)))
	return known
}
