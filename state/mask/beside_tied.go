package mask

import "strings"

// maskTied masks the value that belongs to a name, even if it is a plain word.
func (p *phrase) maskTied(name int) {
	p.maskAfterUser(name)
	p.maskInSQL(name)
	p.maskField(name)
	if p.tokens[name].naming >= tokenName {
		p.maskDeclared(name)
		p.maskElement(name)
		p.maskJoined(name)
	}
}

// maskAfterUser masks the password that follows a user's name.
func (p *phrase) maskAfterUser(name int) {
	switch label, next := p.word(name), name+1; {
	// login("ana", S) and auth=("ana", S)
	case !p.isQuoted(name) && isListed(lastPart(label), "login auth credential credentials"):
		if p.isUser(next) && p.endsCall(next+1) {
			p.maskLiteral(next+1, passwordName)
		}
	// {user: "ana", pass: S} and connect("shop", "root", S)
	case label == "pass" && p.isQuoted(next) && p.gap(next) == ":" && isListed(p.word(name-2), "user username"),
		label == "root" && p.isQuoted(name-1) && p.isQuoted(next) && p.gap(name) == "," && p.gap(next) == ",":
		p.maskLiteral(next, passwordName)
	// -u ana -p S, but not journalctl -u web -p warning
	case isListed(label, "-u --user --username") && isListed(p.word(name+2), "-p"):
		if at := name + 3; len(p.word(at)) > len("warning") && p.mayBeValue(at) && !p.namesProgramWithPasswords() {
			p.found = append(p.found, literalIn(p.text, p.tokens[at].Range, passwordName)...)
		}
	}
}

// maskInSQL reads `SET PASSWORD FOR 'ana'@'%' = S` and `IDENTIFIED WITH mysql_native_password BY S`.
func (p *phrase) maskInSQL(name int) {
	isSQL := p.word(name) == "PASSWORD" && p.word(name+1) == "FOR" || p.word(name+1) == "BY"
	for i := name + 2; isSQL && i < name+reach; i++ {
		if p.isQuoted(i) && (p.gap(i) == "=" || p.word(i-1) == "BY") {
			p.maskLiteral(i, p.tokens[name].naming)
		}
	}
}

// maskField reads an object that has the name in one member and the value in another:
// {"name": "DB_PASSWORD", "value": S} and {"element": "Password field", "text": S}.
func (p *phrase) maskField(name int) {
	const describing = "name key element selector locator target label field placeholder type id variable"
	label := p.word(name)
	if !isListed(lastPart(p.word(name-1)), describing) || strings.Contains(label, "button") {
		return
	}
	for i := max(1, name-reach); i < min(len(p.tokens), name+reach+1); i++ {
		member := p.word(i - 1)
		switch isValue := isListed(member, "text default") || hasSuffixFold(member, "value"); {
		case !isValue || !oneOf(byteAt(p.gap(i), 0), ":="):
		case namesCode(label) && classesIn(p.word(i)) == digit:
			p.found = append(p.found, p.tokens[i].Range)
		default:
			p.maskLiteral(i, p.tokens[name].naming)
		}
	}
}

// maskJoined masks the value that follows a name, with at most some joining words between them.
func (p *phrase) maskJoined(name int) {
	n, label := p.tokens[name].naming, p.word(name)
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
	case gap == ":": // **Password:** `S`
		isBold := strings.Contains(p.text[p.tokens[name].Start:p.tokens[next].Start], "**")
		tied = n == passwordName && isBold && !isCode(value)
	case gap == "|": // | Password | S |
		end := p.tokens[next].End
		tied = n == passwordName && strings.HasSuffix(p.gap(name), "|") &&
			strings.HasPrefix(strings.TrimLeft(p.text[end:], "`"), " |")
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

func isSetter(function string) bool { return isListed(function[:skip(function, 1, lower)], "set with") }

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
