package mask

import (
	"slices"
	"strings"
)

// reach is how many words away a secret's name still marks a value.
const reach = 12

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
		case c == ';', c == '}', c == '&' && byteAt(text, at+1) == '&', c == '\n' && !continuesLine(text, at):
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

func endsToken(c byte) bool {
	return !is(c, wordByte|dot) && (is(c, blank|control|operator|quote) || oneOf(c, "`,=:[]{}\\"))
}

func endOfToken(text string, at int) int {
	for at < len(text) && !endsToken(text[at]) {
		at++
	}
	if padded := at + len(text[at:]) - len(strings.TrimLeft(text[at:], "=")); padded-at <= 2 && !is(byteAt(text, padded), ^(blank|control)) {
		return padded // base64
	}
	return at
}

// continuesLine reports whether a phrase goes on after a line break, as a list of arguments or a YAML pair does.
func continuesLine(text string, lineBreak int) bool {
	next := text[skip(text, lineBreak+1, blank|joiner):]
	next = strings.TrimLeft(next[:min(len(next), 64)], "+ \t")
	return oneOf(byteAt(text, skipBack(text, lineBreak, blank|control)-1), ",([{:=|") ||
		strings.HasPrefix(next, "value") || strings.HasPrefix(next, "Value")
}

func (p *phrase) add(r Range, quoted bool) {
	if !quoted {
		// Markdown's emphasis and a sentence's full stop are no part of a word.
		word := strings.TrimLeft(r.in(p.text), "*")
		r = Range{r.End - len(word), r.End - len(word) + len(strings.TrimRight(word, "*."))}
	}
	if r.Start < r.End {
		p.tokens = append(p.tokens, token{r, quoted, namingOfLabel(r.in(p.text))})
	}
}

// namingOfLabel judges a name, a selector or a few words by their end: process.env.JWT_SECRET, #password, "API key".
func namingOfLabel(label string) naming {
	const maxLabel = 64
	if len(label) > maxLabel || len(label) < len("key") {
		return ordinary
	}
	label = label[:skipBack(label, len(label), ^alphanumeric)]
	if last := lastPart(label); len(last) < len(label) && isFormField(last) {
		label = label[:skipBack(label, len(label)-len(last), ^alphanumeric)]
	}
	start := skipBack(label, len(label), wordByte)
	name := label[start:]
	if name == "" || byteAt(label, start-1) == '$' {
		return ordinary
	}
	var f folded
	switch string(f.of(name)) {
	case "key":
		return namingOfKey(label[:skipBack(label, start, blank)])
	case "securestring":
		return passwordName
	case "login", "signin", "authenticate", "connect", "bind", "hmac", "encrypt", "decrypt", "sign", "env":
		return keyName
	}
	if n := namingOf(name); n <= passwordName {
		return n
	}
	return tokenName
}

func isFormField(word string) bool {
	return equalsFold(word, "field") || equalsFold(word, "input") || hasSuffixFold(word, "box")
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
	p.tokens = p.tokens[:p.firstDestructive()]
	for i, t := range p.tokens {
		if t.naming > ordinary {
			p.maskTied(i)
			p.maskNear(i)
		}
	}
	p.tokens = p.tokens[:0]
}

// firstDestructive returns the place of a verb such as rm, or the number of tokens. What follows it stays in sight.
func (p *phrase) firstDestructive() int {
	if slices.ContainsFunc(p.tokens, func(t token) bool { return t.naming > ordinary }) {
		for i, t := range p.tokens {
			if !t.quoted && isListed(p.word(i), destructiveVerbs) && p.word(i-1) != "-X" {
				return i
			}
		}
	}
	return len(p.tokens)
}

// maskTied masks the value that belongs to a name, even if it is a plain word.
func (p *phrase) maskTied(name int) {
	n, label := p.tokens[name].naming, p.word(name)
	if n < tokenName {
		return
	}
	// {"name": "DB_PASSWORD", "value": S} and {"element": "Password field", "text": S}
	if isListed(lastPart(p.word(name-1)), "name key element selector locator label field placeholder type id") {
		for i := max(0, name-reach); i < min(len(p.tokens)-1, name+reach); i++ {
			if isListed(lastPart(p.word(i)), "value text") && oneOf(byteAt(p.gap(i+1), 0), ":=") {
				p.maskLiteral(i+1, n)
			}
		}
	}
	next := name + 1
	for next < name+reach && isListed(p.word(next), "is was now set to as be will has been changed reset or") {
		next++
	}
	if next >= len(p.tokens) || !p.tokens[next].quoted && p.gap(next) != "|" {
		return
	}
	gap, inCall := p.gap(next), strings.HasSuffix(p.gap(name), "(") && p.tokens[name].quoted
	exact := !classesIn(label).has(lower) || strings.ContainsAny(label, "#[") // a variable or a selector, and no mere word
	switch value := p.word(next); {
	case strings.HasSuffix(gap, "||"), strings.HasSuffix(gap, "??"), strings.HasSuffix(gap, "?:"), // TOKEN || 'S'
		p.word(next-1) == "or" && exact,
		gap == "," && inCall && exact && !classesIn(value).only(upper|joiner): // define('DB_PASSWORD', 'S')
		p.maskLiteral(next, n)
	case n == passwordName && gap == "" && next > name+1 && !p.tokens[name].quoted && !isCode(value), // password is `S`
		n == passwordName && gap == "|" && p.gap(name) == "|" && byteAt(p.text, skip(p.text, p.tokens[next].End, blank|dollar)) == '|':
		p.maskLiteral(next, n)
	}
}

// isCode reports whether a word in a sentence is more likely to name something in a program than to be a password.
func isCode(word string) bool {
	return strings.HasSuffix(word, ")") || !classesIn(word).has(digit) && isExpression(word) && !classesIn(word).only(lower) ||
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
	n := p.tokens[name].naming
	for i := max(0, name-reach); i < min(len(p.tokens), name+reach); i++ {
		t, word := p.tokens[i], p.word(i)
		if i == name || !p.mayBeValue(i) {
			continue
		}
		// A word such as hunter22 is a password only where nothing else is likely.
		follows := i > name && (t.quoted || isListed(p.word(i-1), "is was to / password") || p.gap(i) == ":")
		weak := follows && (n == passwordName || n == hintName || strings.HasSuffix(strings.ToLower(p.word(name)), "login")) &&
			looksLikePassword(word) && classesIn(word).only(alphanumeric|symbol) && !strings.Contains(word, "@") && !p.isUser(i)
		if weak || looksChosen(word) || looksGenerated(word) && (n > keyName || classesIn(word)&letter == letter) {
			p.found = append(p.found, t.Range)
		}
	}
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
		all == upper|digit|joiner, // a constant or a ticket
		oneOf(after, "(=") || after == ':' && !is(byteAt(p.text, t.End+1), blank|control), // a function or a name
		hasKnownShape(p.text, t.Range):
		return false
	}
	before := p.word(i - 1)
	return !describesSecret(lastPart(before)) && !isListed(before, "-u -n -h -d -i for in of from")
}

// hasKnownShape reports whether a word is masked for its shape, which leaves its prefix in sight.
func hasKnownShape(text string, r Range) bool {
	_, known := knownKey(text, r.Start, max(r.Start+1, skip(text, r.Start, wordByte)))
	return known
}
