package mask

import (
	"strings"
	"unicode"

	"proceed-mcp/state/policy/match"
)

// looksRandom tells generated text from names such as production-backups-2026.
func looksRandom(text string) bool {
	const stretchWithDigit, stretchOfLetters = 12, 20
	var all, inStretch class
	stretch := 0
	for _, c := range []byte(text) {
		if !is(c, alphanumeric) {
			stretch, inStretch = 0, 0
			continue
		}
		stretch++
		inStretch |= classes[c]
		all |= inStretch
		if stretch >= stretchOfLetters || stretch >= stretchWithDigit && inStretch.has(digit) {
			return true
		}
	}
	// An AWS key id can be all capitals.
	return len(text) >= minKey && all.has(upper) &&
		(all&(lower|digit) == lower|digit || !all.has(lower) && stretch == len(text))
}

// looksScrambled reports whether case and digits change more often than they do in words and identifiers.
func looksScrambled(text string) bool {
	const minChanges, bytesPerChange = 3, 7
	changes := countChanges(text)
	return changes >= minChanges && changes*bytesPerChange >= len(text) &&
		(classesIn(text).has(digit) || changes*5 >= len(text) && changes > 4)
}

// countChanges counts the steps from lower case to upper, and between letters and digits.
func countChanges(text string) (changes int) {
	var before class
	for _, c := range []byte(text) {
		now := classes[c]
		if before == lower && now == upper || before != now && (before|now).has(digit) && (before|now).has(letter) {
			changes++
		}
		before = now
	}
	return changes
}

// looksLikePassword reports whether a value mixes letters with digits or symbols, as hunter2 does and sha256 does not.
func looksLikePassword(value string) bool {
	const minLength = 7
	all := classesIn(value)
	return len(value) >= minLength && all.has(letter) && !all.has(blank) &&
		(all.has(digit) || strings.ContainsAny(value, "!@#^") || looksScrambled(value))
}

// isPlain reports whether a value is something that a person must see: a number, a keyword, a path, a reference.
func isPlain(value string, all class) bool {
	switch {
	case !all.has(alphanumeric | wide):
		return true
	case all.only(letter | joiner):
		isPlaceholder := strings.EqualFold(value[:skip(value, 0, letter)], "your")
		isVariable := all == upper|joiner && namingOf(value) != ordinary
		return isKeyword(value) || isPlaceholder || isVariable
	}
	rule, _, isRules := strings.Cut(value, "|") // required|min:12
	return isNumber(value) || isReference(value) || isRules && isKeyword(rule) ||
		all.has(slash|dot) && (isPath(value) || strings.HasSuffix(value, "...")) ||
		all.has(symbol) && (strings.Contains(value, `[\`) || strings.Contains(value, `[^\`)) // a regular expression
}

func isColour(value string) bool {
	return len(value) == len("#ffffff") && value[0] == '#' && strings.Trim(value[1:], "0123456789abcdefABCDEF") == ""
}

func isKeyword(word string) bool {
	return isListed(word, "true false yes no on off null nil none undefined required optional enabled disabled "+
		"read write include omit same-origin inherit auto default always never redacted "+
		"string str text bytes bool boolean int integer number any unknown object bearer")
}

// isNumber also accepts versions, durations and sizes.
func isNumber(value string) bool {
	at := 0
	for oneOf(byteAt(value, at), "+-^~>= ") {
		at++
	}
	end := skip(value, at, digit|dot)
	if end == at {
		return false
	}
	switch value[end:] {
	case "", "ms", "s", "m", "h", "d", "k", "K", "M", "%", "x", "seconds", "minutes", "hours", "days":
		return true
	}
	const maxHex = len("0xFFFFFFFF")
	return strings.HasPrefix(value, "0x") && len(value) <= maxHex
}

// isReference reports whether a value stands for another: a variable, a template, a format verb, a placeholder.
func isReference(value string) bool {
	last := value[len(value)-1]
	switch value[0] {
	case '$':
		name := value[1:skip(value, 1, wordByte)]
		if len(name) > 0 && is(name[0], digit) {
			return len(value) <= len("$10") // a longer one is a hash: $2b$10$...
		}
		return byteAt(value, 1) != '$' && !looksScrambled(name) || classesIn(value[1:]).only(upper|digit|joiner|dollar)
	case '%':
		return len(value) <= len("%-10s") || last == '%' || oneOf(value[1], "({") ||
			is(value[1], lower) && !is(value[2], alphanumeric)
	case '{', '<', '[':
		return strings.HasPrefix(value, "{{") || oneOf(last, "}>]") && !looksScrambled(value)
	case '#':
		return byteAt(value, 1) == '{'
	case '\\':
		return oneOf(byteAt(value, 1), "$x")
	case '@':
		return len(value) > 1 && (value == "@-" || isPath(value[1:]))
	}
	source, _, found := strings.Cut(value, ":")
	return found && (source == "env" || source == "file" || source == "arn" ||
		strings.HasPrefix(value[len(source):], "://"))
}

// isPath tells a path or a file name from base64, which has slashes too.
func isPath(value string) bool {
	for _, root := range [...]string{"./", "../", "~/", `.\`, `..\`, `\\`} {
		if value[0] == root[0] && strings.HasPrefix(value, root) {
			return true
		}
	}
	if len(value) > 2 && value[1] == ':' && is(value[0], letter) && is(value[2], slash) {
		return true
	}
	if at := strings.LastIndexByte(value, '.'); at >= 0 && isExtension(value[at+1:]) {
		return true
	}
	all := classesIn(value)
	if !all.has(slash) {
		return false
	}
	if top := skip(value, 1, letter); value[0] == '/' && top >= len("/tmp") && byteAt(value, top) == '/' &&
		classesIn(value[2:top]) == lower {
		const minBase64 = 40
		return len(value) < minBase64 || all.has(dot|joiner) || !looksScrambled(value)
	}
	return (value[0] == '/' || !strings.ContainsAny(value, `!#^?=+%@&;|"`)) &&
		(!all.has(upper) || !looksScrambled(value))
}

func isExtension(extension string) bool {
	return match.Listed("json txt pem key env yaml yml toml ini conf cfg xml csv crt p12 pfx jks gpg enc "+
		"sh py js ts go rb exe db sql log jar md html", extension)
}

// isSentence reports whether a value with spaces is a message or a label, and not a passphrase.
func isSentence(value string) bool {
	if oneOf(value[len(value)-1], ".:") && !classesIn(value).has(digit) {
		return true
	}
	if !is(value[0], upper) && !strings.Contains(value, " not ") {
		return false
	}
	for word := range strings.SplitSeq(value, " ") {
		if isProse(word) {
			return true
		}
	}
	return false
}

func isProse(word string) bool {
	return isListed(word, "the a an your is are was to of for in or and if with not must can "+
		"invalid missing required expired enter confirm forgot flag flags option options argument instead")
}

// looksLikeCommand reports whether a quoted value has a flag, a path or a command after a space.
// Such a value acts if something reads it again.
func looksLikeCommand(value string) bool {
	for at := 1; at+1 < len(value); at++ {
		if !is(value[at], blank) {
			continue
		}
		before, rest := value[at-1], value[at+1:]
		switch {
		case rest[0] == '-' && (is(byteAt(rest, 1), letter) || byteAt(rest, 1) == '-'),
			rest[0] == '/' || oneOf(rest[0], ".~") && oneOf(byteAt(rest, 1), "./\n"),
			is(rest[0], letter) && is(byteAt(rest, 1), lower) &&
				(oneOf(before, ";|>") || before == '&' && byteAt(value, at-2) == '&'):
			return true
		}
	}
	return false
}

// isMorePassword reports whether what follows an operator cannot be a command or a file, and so is more of a password.
func isMorePassword(piece string) bool {
	all := classesIn(piece)
	if piece == "" || all.has(blank|slash) || piece[0] == '$' || strings.Contains(piece[:len(piece)-1], "=") ||
		all.has(dot) && isPath(piece) {
		return false
	}
	return all.has(upper) && all.has(digit) || all.has(alphanumeric) && strings.ContainsAny(piece, "!@#^") ||
		looksScrambled(piece)
}

// isLabel reports whether a value is only the word for a secret, as a form, a translation or a column has it.
func isLabel(value string) bool {
	const words = "password passphrase passcode token secret key credentials"
	all := classesIn(value)
	if first, last, found := strings.Cut(value, "_"); found && all == lower|joiner {
		return describesSecret(first) && isListed(last, words) // pref_password
	}
	last := value[strings.LastIndexByte(value, ' ')+1:]
	return !all.has(digit) && hasTranslation(value) && !isLowerCaseWord(value) ||
		is(value[0], upper) && all.only(letter|blank) && all.has(lower) && isListed(last, words)
}

// isResourceName reports whether a value is words that say which thing is meant, as stripe-live and db-2026 do.
func isResourceName(value string) bool {
	parts := strings.FieldsFunc(value, func(c rune) bool { return strings.ContainsRune("-_/.:", c) })
	for _, part := range parts {
		const maxShort = len("east1")
		if all := classesIn(part); all != lower && (len(part) > maxShort || !all.only(lower|digit)) {
			return false
		}
	}
	return len(parts) > 1 && classesIn(parts[0]).has(lower)
}

// isCoin reports whether a value is a currency's name or symbol, such as Ether or stETH, or the
// address of its contract.
func isCoin(value string) bool {
	const maxPrefix, maxSymbol, address = 2, 6, len("0x") + 40
	symbol := value[min(skip(value, 0, lower), maxPrefix):]
	return is(value[0], upper) && classesIn(value[1:]) == lower ||
		classesIn(symbol) == upper && len(symbol) >= len("ETH") && len(symbol) <= maxSymbol ||
		len(value) == address && strings.HasPrefix(value, "0x")
}

// looksGenerated is for a word that nothing but its neighbourhood marks. It passes what a generator makes,
// and no identifier, such as getOAuth2Token, and no short hash of a commit.
func looksGenerated(word string) bool {
	const minMixed, minLong, minHex = 8, 20, 24
	all, changes := classesIn(word), countChanges(word)
	switch {
	case isCapitalizedWords(word[:skipBack(word, len(word), digit)]):
		return false
	case all&letter == letter && all.has(digit):
		return len(word) >= minMixed && changes*4 >= len(word) && changes > 2 ||
			len(word) >= minLong && changes*6 >= len(word)
	case all&letter == letter:
		return len(word) >= minKey && changes*9 >= len(word)*2
	case strings.Trim(word, "0123456789abcdefABCDEF-") == "":
		return len(word) >= minHex && all.has(letter)
	default:
		return looksRandom(word) && changes*5 >= len(word)
	}
}

// isCapitalizedWords reports whether a text is words of three letters or more, each with a capital: AddApiKeys.
func isCapitalizedWords(text string) bool {
	for at := 0; at < len(text); {
		end := skip(text, at+1, lower)
		if !is(text[at], upper) || end-at < len("Api") {
			return false
		}
		at = end
	}
	return text != ""
}

// looksChosen reports whether a word has what the rules for passwords demand, as Winter2026! does.
func looksChosen(word string) bool {
	const minLength = 8
	all := classesIn(word)
	if len(word) < minLength || !all.has(letter) || !all.has(digit) || !is(word[0], alphanumeric) {
		return false
	}
	// After an @ may come a host or a version, and after a # the number of an issue.
	_, domain, _ := strings.Cut(word, "@")
	return strings.ContainsAny(word, "!$%^*&?") ||
		strings.ContainsAny(word, "@#") && all.has(upper) && !strings.Contains(domain, ".")
}

// isTechnical reports whether a word with digits is the name of an algorithm or a format, as in pbkdf2_sha256,
// or that of a version, as HasherV2 is.
func isTechnical(word string) bool {
	stem := word[:skip(word, 0, letter)]
	if name, isVersion := strings.CutSuffix(stem, "V"); isVersion && len(word) == len(stem)+1 {
		return isCapitalizedWords(name)
	}
	return isListed(stem, "sha base utf argon pbkdf aes oauth ed x ecdsa rsa hs rs es md pkcs chacha blake uint int "+
		"float http ipv python win iso rfc cve ssh tls tlsv secp prime curve")
}

// destructiveVerbs are the words after which a person must see what follows.
const destructiveVerbs = "rm rmdir del rd shred unlink remove-item delete drop destroy truncate terminate uninstall " +
	"purge kill reboot shutdown"

// readsLikeCommand reports whether a value has a command's flags, paths or verbs.
func readsLikeCommand(value string) bool {
	if looksLikeCommand(value) {
		return true
	}
	for word := range strings.FieldsFuncSeq(value, func(c rune) bool { return strings.ContainsRune(" \t;&|", c) }) {
		if isListed(word, destructiveVerbs) {
			return true
		}
	}
	return false
}

// isLowerCaseWord reports whether a value is one word in small letters, which a label rarely is.
func isLowerCaseWord(value string) bool {
	return !strings.ContainsFunc(value, func(c rune) bool { return !unicode.IsLower(c) })
}

// isFingerprint reports whether a value has the shape by which GnuPG names a public key.
func isFingerprint(value string) bool {
	const id, fingerprint = 16, 40
	return (len(value) == id || len(value) == fingerprint) && strings.Trim(value, "0123456789ABCDEF") == ""
}

// isCardNumber reports whether digits, with or without gaps, are those of a payment card: its last one checks the rest.
func isCardNumber(value string) bool {
	const shortest, longest = 14, 19
	if !classesIn(value).only(digit | blank | joiner) {
		return false
	}
	digits := strings.NewReplacer(" ", "", "-", "").Replace(value)
	sum := 0
	for i := range len(digits) {
		n := int(digits[len(digits)-1-i]-'0') * (1 + i%2)
		sum += n/10 + n%10
	}
	return len(digits) >= shortest && len(digits) <= longest && oneOf(digits[0], "23456") && sum%10 == 0
}
