package mask

import (
	"slices"
	"strings"
	"unicode/utf8"

	"proceed-mcp/state/policy/programs"
)

const (
	// reach is how many words away a secret's name still marks a value.
	reach = 12
	// joiningWords tie a name to its value in a sentence, and passingCalls hand a string on unchanged.
	joiningWords = "is was now set to as be will has been changed reset or ?? ?"
	passingCalls = ".fill .type .sendkeys .send_keys .setvalue .settext .presssequentially .entertext " +
		"string secretstr from new"
	userNames = "user username admin root"
)

// token is a word, or the content of a string.
type token struct {
	Range
	quoted bool
	// naming is how firmly it says that a secret is near: "DB_PASSWORD" and "Password field" do.
	naming naming
}

// phrase is the tokens of a statement, a sentence or an object, in any language.
type phrase struct {
	text   string
	tokens []token
	found  []Range
}

// findBeside returns the values that stand beside a secret's name, whatever joins the two.
// The looser the tie, the more the value must look like a secret.
func findBeside(text string) []Range {
	p := phrase{text: text}
	for at := 0; at < len(text); {
		c := text[at]
		if content, ok := stringAt(text, at); ok {
			p.add(content, true)
			at = content.End + 1
			continue
		}
		switch {
		case c == '\\':
			at += 2
		case c == '}' && endsItem(text, at), c == ';', c == '&' && byteAt(text, at+1) == '&', c == '\n' && !continuesLine(text, at):
			p.finish()
			at++
		case endsToken(c):
			at++
		default:
			end := endOfToken(text, at)
			p.add(Range{at, end}, false)
			at = end
		}
	}
	p.finish()
	return p.found
}

// endsItem reports whether a brace closes an object among others, and not an argument in the middle of a call.
func endsItem(text string, brace int) bool {
	next := skip(text, brace+1, blank)
	if byteAt(text, next) == ',' {
		next = skip(text, next+1, blank)
	}
	return byteAt(text, next) != '\''
}

func endsToken(c byte) bool {
	return !is(c, wordByte|dot) && (is(c, blank|control|operator|quote) || oneOf(c, "`,=:[]{}\\"))
}

func endOfToken(text string, at int) int {
	// Chinese and Japanese put no spaces around a value. UTF-8 has three bytes for each of their characters.
	first, _ := utf8.DecodeRuneInString(text[at:])
	for at < len(text) && !endsToken(text[at]) {
		c, size := utf8.DecodeRuneInString(text[at:])
		if (utf8.RuneLen(c) == 3) != (utf8.RuneLen(first) == 3) {
			return at
		}
		at += size
	}
	padded := at // base64 may end in two equals signs.
	for padded < at+2 && byteAt(text, padded) == '=' {
		padded++
	}
	if is(byteAt(text, padded), blank|control) {
		return padded
	}
	return at
}

// continuesLine reports whether a phrase goes on after a line break, as a list of arguments does, or a block that
// gives a name and then its value.
func continuesLine(text string, lineBreak int) bool {
	start := skip(text[:min(len(text), lineBreak+64)], lineBreak+1, blank|joiner|symbol)
	if byteAt(text, lineBreak-1) == '\r' {
		lineBreak--
	}
	return oneOf(byteAt(text, skipBack(text, lineBreak, blank)-1), ",([{:=|") ||
		strings.HasSuffix(text[:lineBreak], "</key>") ||
		isListed(text[start:skip(text, start, letter)], "value default type description sensitive")
}

func (p *phrase) add(r Range, quoted bool) {
	if !quoted && (p.text[r.Start] == '*' || oneOf(p.text[r.End-1], "*.")) {
		// Markdown's emphasis and a sentence's full stop are no part of a word.
		word := strings.TrimLeft(r.in(p.text), "*")
		r = Range{r.End - len(word), r.End - len(word) + len(strings.TrimRight(word, "*."))}
	}
	label := r.in(p.text)
	if label == "in" && isListed(p.word(len(p.tokens)-1), "log sign") {
		label = "login"
	}
	if label != "" {
		p.tokens = append(p.tokens, token{r, quoted, namingOfLabel(label)})
	}
}

// namingOfLabel judges a name, a selector or a few words by their end: process.env.JWT_SECRET, #password, "API key".
func namingOfLabel(label string) naming {
	const maxLabel = 64
	if label == "-u" || label == "-U" {
		return keyName
	}
	if len(label) > maxLabel || len(label) < len("pw") {
		return ordinary
	}
	if hasTranslation(label) || label == "passe" {
		return passwordName
	}
	label = label[:skipBack(label, len(label), ^alphanumeric)]
	if last := lastPart(label); len(last) < len(label) && isFormField(last) {
		label = label[:skipBack(label, len(label)-len(last), ^alphanumeric)]
	}
	start := skipBack(label, len(label), wordByte)
	name := label[start:]
	// A variable's value is elsewhere, and server.key is a file.
	if name == "" || byteAt(label, start-1) == '$' || name == "key" && byteAt(label, start-1) == '.' {
		return ordinary
	}
	switch {
	case strings.EqualFold(name, "key"):
		return namingOfKey(label[:skipBack(label, start, blank)])
	case isListed(name, "securestring pw bcrypt"):
		return passwordName
	case isListed(name, "signin authenticate bind hmac encrypt decrypt sign env basic "+userNames),
		isListed(lastPart(name), "login connect"):
		return keyName
	case isListed(name, "auth0 oauth oauth2"):
		return ordinary
	case namesCode(label):
		return hintName
	}
	switch n := namingOf(name); {
	case n > passwordName:
		return tokenName
	case n == ordinary && len(name) > len("auth") && (hasPrefixFold(name, "auth") && is(name[len("auth")], upper) ||
		hasPrefixFold(strings.TrimLeft(name, "-"), "password-")): // authPriv, --password-command
		return hintName
	default:
		return n
	}
}

// namesCode reports whether a label is that of a secret which is a number.
func namesCode(label string) bool {
	last := lastPart(label)
	kind := lastPart(label[:skipBack(label, len(label)-len(last), blank|joiner)])
	return isListed(last, "pin otp totp cvv cvc") ||
		isListed(last, "code") && isListed(kind, "time verification security recovery backup mfa 2fa sms")
}

func isFormField(word string) bool {
	return isListed(word, "field input") || hasSuffixFold(word, "box")
}

func (p *phrase) word(i int) string {
	if i < 0 || i >= len(p.tokens) {
		return ""
	}
	return p.tokens[i].in(p.text)
}

// gap is what stands between a token and the one before it, without blanks and quotes.
func (p *phrase) gap(i int) string {
	from := max(0, p.tokens[i].Start-2)
	if i > 0 {
		from = p.tokens[i-1].End
	}
	return strings.Trim(p.text[from:p.tokens[i].Start], " \t\r\n\"'`*")
}

func (p *phrase) finish() {
	first := len(p.found)
	for i, t := range p.tokens {
		if t.naming > ordinary {
			p.maskTied(i)
			p.maskNear(i)
		}
		p.maskByShape(i)
		if p.isLoneSecret(i) {
			p.found = append(p.found, t.Range)
		}
	}
	if len(p.found) > first {
		verb := p.firstDestructive()
		kept := slices.DeleteFunc(p.found[first:], func(r Range) bool { return r.Start > verb })
		p.found = p.found[:first+len(kept)]
	}
	p.tokens = p.tokens[:0]
}

// firstDestructive returns where a verb such as rm is, or else the end of the text. What follows it stays in sight.
func (p *phrase) firstDestructive() int {
	for i, t := range p.tokens {
		verb, _, _ := strings.Cut(p.word(i), "-") // as in delete-bucket
		if !t.quoted && (isListed(verb, destructiveVerbs) || isListed(p.word(i), destructiveVerbs)) && p.word(i-1) != "-X" {
			return t.Start
		}
	}
	return len(p.text)
}

// maskTied masks the value that belongs to a name, even if it is a plain word.
func (p *phrase) maskTied(name int) {
	n, label := p.tokens[name].naming, p.word(name)
	// login("ana", S) and auth=("ana", S)
	if password := name + 2; !p.isQuoted(name) && isListed(lastPart(label), "login auth credential credentials") && p.isUser(name+1) && p.endsCall(password) {
		p.maskLiteral(password, passwordName)
	}
	// {user: "ana", pass: S} and connect("shop", "root", S)
	if p.isQuoted(name+1) && (label == "pass" && p.gap(name+1) == ":" && isListed(p.word(name-2), "user username") ||
		label == "root" && p.isQuoted(name) && p.isQuoted(name-1) && p.gap(name) == "," && p.gap(name+1) == ",") {
		p.maskLiteral(name+1, passwordName)
	}
	// SET PASSWORD FOR 'ana'@'%' = S, and IDENTIFIED WITH mysql_native_password BY S
	isSQL := label == "PASSWORD" && p.word(name+1) == "FOR" || p.word(name+1) == "BY"
	for i := name + 2; isSQL && i < min(len(p.tokens), name+reach); i++ {
		if p.isQuoted(i) && (p.gap(i) == "=" || p.word(i-1) == "BY") {
			p.maskLiteral(i, n)
		}
	}
	// {"name": "DB_PASSWORD", "value": S} and {"element": "Password field", "text": S}
	const describing = "name key element selector locator target label field placeholder type id variable"
	if isListed(lastPart(p.word(name-1)), describing) && !strings.Contains(label, "button") {
		for i := max(0, name-reach); i < min(len(p.tokens)-1, name+reach); i++ {
			if (isListed(p.word(i), "text default") || hasSuffixFold(p.word(i), "value")) && oneOf(byteAt(p.gap(i+1), 0), ":=") {
				p.maskLiteral(i+1, n)
				if namesCode(label) && classesIn(p.word(i+1)) == digit {
					p.found = append(p.found, p.tokens[i+1].Range)
				}
			}
		}
	}
	// -u ana -p S
	isLogin := isListed(label, "-u --user --username") && isListed(p.word(name+2), "-p")
	if isLogin && name+3 < len(p.tokens) && len(p.word(name+3)) > len("warning") && p.mayBeValue(name+3) &&
		!p.namesProgramWithPasswords() {
		p.found = append(p.found, literalIn(p.text, p.tokens[name+3].Range, passwordName)...)
	}
	if n < tokenName {
		return
	}
	p.maskDeclared(name)
	p.maskElement(name)
	next := name + 1
	for next < name+reach && !p.isQuoted(next) && isListed(p.word(next), joiningWords+" "+passingCalls) {
		next++
	}
	if next >= len(p.tokens) {
		return
	}
	gap, value := p.gap(next), p.word(next)
	isArgument := strings.HasSuffix(p.gap(name), "(") && p.isQuoted(name)
	// A variable or a selector, and no mere word.
	exact := !classesIn(label).has(lower) || strings.ContainsAny(label, "#[")
	var tied bool
	switch {
	case !p.isQuoted(next) && gap != "|": // The password is now: S
		tied = n == passwordName && gap == ":" && next > name+1 && !isCode(value)
	case strings.HasSuffix(gap, "||"), p.word(next-1) == "??", p.word(next-1) == "?" && gap == ":": // TOKEN || 'S'
		tied = true
	case p.word(next-1) == "or", gap == ",", gap == ") {": // define('DB_PASSWORD', 'S')
		isSymbol := p.gap(name) == ":" && p.word(name-1) == "set" // set :db_password, 'S'
		tied = (exact && (isArgument || gap == "") || isSymbol) && !classesIn(value).only(upper|joiner)
	case gap == "(" && next > name+1: // getByLabel('Password').fill('S')
		tied = isListed(p.word(next-1), passingCalls)
	case gap == "(": // user.set_password('S')
		tied = n == passwordName && !p.isQuoted(name) && isSetter(label[skipBack(label, len(label), wordByte):])
	case gap == "|": // | Password | S |
		end := p.tokens[next].End
		tied = n == passwordName && strings.HasSuffix(p.gap(name), "|") && strings.HasPrefix(strings.TrimLeft(p.text[end:], "`"), " |")
	case gap == "" && next == name+1: // #define WIFI_PASSWORD "S"
		isName := !p.isCommand() // The word itself, in a sentence.
		if lastPart(label) != label {
			isName = classesIn(label).has(upper) // A constant, and no program such as wpa_passphrase.
		}
		isString := p.text[p.tokens[next].End] == '"' || !isCode(value) // Backticks may hold either.
		tied = n == passwordName && isName && !p.isQuoted(name) && isString
	case gap == "": // The password is `S`
		tied = n == passwordName && (!p.isQuoted(name) || exact) && !isCode(value)
	}
	if tied {
		p.maskLiteral(next, n)
	}
}

// maskDeclared masks the string that a declaration gives a name, whatever type stands between the two:
// `password: Optional[str] = "S"`, `char password[] = "S"`, `Dim password As String = "S"`, `password <- "S"`.
func (p *phrase) maskDeclared(name int) {
	const maxTypeWords = 3
	for i := name + 1; i < min(len(p.tokens), name+maxTypeWords+2) && !p.isQuoted(name); i++ {
		gap := p.gap(i)
		if p.isQuoted(i) {
			isAssigned := strings.HasSuffix(strings.TrimRight(p.text[:p.tokens[i].Start-1], "brfu@"), " = ")
			if isAssigned && i > name+1 || gap == "[] =" || p.word(i-1) == "-" && p.gap(i-1) == "<" {
				p.maskLiteral(i, p.tokens[name].naming)
			}
			return
		}
		isStringPrefix := len(p.word(i)) == 1 && is(byteAt(p.text, p.tokens[i].End), quote)
		if strings.ContainsAny(gap, ",(){") || strings.Contains(gap, "=") && !isStringPrefix {
			return
		}
	}
}

// maskElement masks the text of the XML element that a name belongs to: `<password>S</password>`,
// `<string name="token">S</string>`, `<key>Token</key><string>S</string>`.
func (p *phrase) maskElement(name int) {
	const inPropertyList = 3
	i, t := name+1, p.tokens[name]
	if strings.HasPrefix(p.text[t.End:], "</key>") {
		i = name + inPropertyList
	}
	isClosingTag := strings.HasPrefix(p.word(name), "/")
	if i >= len(p.tokens) || p.gap(i) != ">" || isClosingTag || t.quoted && !isListed(p.word(name-1), "name key") {
		return
	}
	start := p.tokens[i].Start
	content, _, closed := strings.Cut(p.text[start:min(len(p.text), start+maxKey)], "</")
	if !closed || classesIn(content).has(control|blank|bracket) {
		return
	}
	// A shell reads the tags as redirections, so what follows an operator stays in sight if it could be a command.
	s := scanner{frame: frame{text: p.text}}
	first := start + skip(content, 0, ^operator)
	if s.literal(t.naming, s.enclosed(start, first, opaque)) > 0 {
		s.maskBetweenOperators(first, start+len(content))
	}
	p.found = append(p.found, s.found...)
}

func (p *phrase) endsCall(i int) bool {
	return p.isQuoted(i) && byteAt(p.text, p.tokens[i].End+1) == ')'
}

func (p *phrase) isQuoted(i int) bool { return i >= 0 && i < len(p.tokens) && p.tokens[i].quoted }

// isCode reports whether a word in a sentence is more likely to name something in a program than to be a password.
func isCode(word string) bool {
	return strings.HasSuffix(word, ")") || strings.Contains(word, `:"`) ||
		!classesIn(word).has(digit) && isExpression(word) && !classesIn(word).only(lower) ||
		isTechnical(word) || isListed(word, "hashed encrypted empty missing wrong invalid unchanged bcrypt scrypt")
}

func (p *phrase) maskLiteral(i int, n naming) {
	t := p.tokens[i]
	if !t.quoted && !endsLine(p.text, t.End) && p.gap(i) != "|" { // an expression
		return
	}
	if byteAt(p.text, t.Start-1) == '`' && classesIn(p.word(i)).has(blank|operator) { // a command, to a shell
		return
	}
	p.found = append(p.found, literalIn(p.text, t.Range, n)...)
}

// literalIn returns what may be masked of a value that a name of this kind is given.
func literalIn(text string, r Range, n naming) []Range {
	s := scanner{frame: frame{text: text}}
	g := opaque
	if byteAt(text, r.Start-1) == '\'' {
		g = verbatim
	}
	if !readsLikeCommand(r.in(text)) {
		s.literal(n, s.enclosed(r.Start, r.End, g))
	}
	return s.found
}

// maskNear masks the words around a name that look like secrets, as in auth=("admin", "Xk9mP2vL8q").
func (p *phrase) maskNear(name int) {
	n, label := p.tokens[name].naming, p.word(name)
	isUser := n == keyName && isListed(lastPart(label), "u "+userNames)
	wantsPassword := n == passwordName || n == hintName || !p.isQuoted(name) && isListed(lastPart(label), "in login connect")
	for i := max(0, name-reach); i < min(len(p.tokens), name+reach); i++ {
		t, word := p.tokens[i], p.word(i)
		if i == name || isUser && i < name || hasSuffixFold(word, "auth") || !p.mayBeValue(i) {
			continue
		}
		// A word such as hunter22 is a password only where nothing else is likely.
		all := classesIn(word)
		// In a command or a line of settings, it is the last word or the value of a short option.
		isArgument := p.gap(i) == "" && ((all.has(upper) && i == len(p.tokens)-1 ||
			isShortOption(p.word(i-1)) && (all.has(upper) || n == passwordName)) && p.isCommand() ||
			len(p.tokens) == 2 && classesIn(label) == lower || p.word(i-1) == "echo")
		// In any language, a sentence has it within a word or two.
		inSentence := n == passwordName && i <= name+2 && p.gap(i) == "" && !p.isQuoted(name) &&
			!classesIn(label).has(joiner|dot) && !p.isCommand()
		isCamelCase := is(word[0], lower) && all.has(upper) && looksLikeIdentifier(word)
		follows := i > name && !isCamelCase && (t.quoted || isArgument || isListed(p.word(i-1), "is was to / password") || p.gap(i) == ":" || inSentence)
		likely := wantsPassword && follows && !p.isUser(i) || isUser && (p.word(i-1) == "/" || p.word(i-1) == "-p" && !p.namesProgramWithPasswords())
		isWord := all.only(alphanumeric|symbol) || all.only(wordByte|symbol) && all&letter == letter && !isConstant(word)
		isKey := all&letter == letter && !isUser || t.quoted && i > name && p.gap(i) == "(" && hasSuffixFold(label, "key") ||
			i == name+1 && hasSuffixFold(label, "login")
		switch {
		case likely && looksLikePassword(word) && isWord && !strings.Contains(word, "@"),
			t.quoted && !isUser && strings.HasSuffix(p.gap(i), ",") && spellsSecret(word),
			looksChosen(word),
			looksGenerated(word) && (n > keyName || isKey):
			p.found = append(p.found, t.Range)
		}
	}
}

// maskByShape masks the secrets that look like nothing but numbers or words, after the word that introduces them.
func (p *phrase) maskByShape(name int) {
	const minPIN, shownDigits, seedWords = 4, 4, 12
	label := lastPart(p.word(name))
	following := p.tokens[name+1 : min(len(p.tokens), name+1+2*seedWords)]
	switch {
	case namesCode(p.word(name)), label == "code" && namesCode(p.word(name-1)+" code"):
		for _, t := range following[:min(len(following), 2)] { // "The PIN is 4829"
			code := t.in(p.text)
			if classesIn(code) == digit && (len(code) >= minPIN || hasPrefixFold(label, "cv")) {
				p.found = append(p.found, t.Range)
			}
			if !isListed(code, joiningWords) {
				return
			}
		}
	case hasPrefixFold(p.word(name), "card"), isListed(label, "card cc pan"):
		for _, t := range following {
			if isCardNumber(t.in(p.text)) {
				p.found = append(p.found, Range{t.Start, t.End - shownDigits})
			}
		}
	case isListed(label, "mnemonic phrase seed") && len(following) > 0:
		// A wallet's words are masked one by one, since no mask spans the words of a command.
		var words []Range
		for at := following[0].Start; len(words) < 2*seedWords; {
			end := skip(p.text, at, lower)
			if end-at < len("act") || isProse(p.text[at:end]) {
				break
			}
			words = append(words, Range{at, end})
			at = skip(p.text, end, blank)
		}
		if len(words) >= seedWords {
			p.found = append(p.found, words...)
		}
	}
}

// isConstant reports whether a word with a joiner is a name in code, as Build_V2 is, and Teal-Otter-73 is not.
func isConstant(word string) bool { return strings.Contains(word, "_") && looksLikeIdentifier(word) }

// namesProgramWithPasswords reports whether a program's file says what its options mean: after mysql's -p is a database.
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
		secret = looksChosen(word) && (cell == "" || classesIn(cell).has(lower)) && (t.quoted || p.isCommand() || gap == ":" || p.word(i-1) == "/")
	case mixed && all.only(alphanumeric) && isListed(p.word(i-1), "-p /p -w"):
		secret = !looksLikeIdentifier(word) && !p.namesProgramWithPasswords()
	case afterUser && mixed && all.only(alphanumeric|symbol):
		secret = looksChosen(word) || countChanges(word) >= 2 && !looksLikeIdentifier(word)
	case afterUser && len(word) == hexKey:
		secret = looksGenerated(word)
	case unnamed && mixed:
		isAddress := len(word) >= hexKey && !strings.ContainsAny(word, "0OIl+/=") || strings.HasPrefix(word, "0x")
		secret = len(word) >= minGenerated && (!all.has(joiner|dot) || strings.HasSuffix(word, "=")) && looksGenerated(word) && !isAddress
	}
	return secret && p.mayBeValue(i)
}

// isCommand reports whether the phrase has a flag or an address, and so is no sentence.
func (p *phrase) isCommand() bool {
	return slices.ContainsFunc(p.tokens[:min(len(p.tokens), 2*reach)], func(t token) bool {
		return p.text[t.Start] == '-' || strings.HasPrefix(t.in(p.text), "//")
	})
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

// isUser reports whether a token is the first of a pair of strings, as in login("user2026", "hunter22").
func (p *phrase) isUser(i int) bool {
	return i+1 < len(p.tokens) && p.tokens[i+1].quoted && p.gap(i+1) == "," && strings.HasSuffix(p.gap(i), "(")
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
	case all.has(blank|control|quote) || !is(word[0], alphanumeric) || isPlain(word, all) || isTechnical(word) && !looksRandom(word),
		strings.ContainsAny(strings.TrimRight(word, "="), "=:,`{[") || strings.Contains(word, "$("),
		all.has(operator) && mayAct(word, all),
		all.has(dot) && (strings.Contains(word, "@") || !looksChosen(word) && !looksRandom(word)),
		all.has(slash) && (all.has(dot|joiner) || strings.HasSuffix(word, "/")), // a path
		all == upper|digit|joiner, // a constant or a ticket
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
