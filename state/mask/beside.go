package mask

import (
	"slices"
	"strings"
	"unicode/utf8"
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
		case c == '}' && endsItem(text, at), c == ';', c == '&' && byteAt(text, at+1) == '&',
			c == '\n' && !continuesLine(text, at):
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
		if !t.quoted && (isListed(verb, destructiveVerbs) || isListed(p.word(i), destructiveVerbs)) &&
			p.word(i-1) != "-X" {
			return t.Start
		}
	}
	return len(p.text)
}

func (p *phrase) endsCall(i int) bool {
	return p.isQuoted(i) && byteAt(p.text, p.tokens[i].End+1) == ')'
}

func (p *phrase) isQuoted(i int) bool { return i >= 0 && i < len(p.tokens) && p.tokens[i].quoted }

// isCommand reports whether the phrase has a flag or an address, and so is no sentence.
func (p *phrase) isCommand() bool {
	return slices.ContainsFunc(p.tokens[:min(len(p.tokens), 2*reach)], func(t token) bool {
		return p.text[t.Start] == '-' || strings.HasPrefix(t.in(p.text), "//")
	})
}

// isUser reports whether a token is the first of a pair of strings, as in login("user2026", "hunter22").
func (p *phrase) isUser(i int) bool {
	return i+1 < len(p.tokens) && p.tokens[i+1].quoted && p.gap(i+1) == "," && strings.HasSuffix(p.gap(i), "(")
}
