package mask

import (
	"encoding/base64"
	"net/url"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
)

const (
	// minKnown is the length below which a value turns up by chance.
	minKnown = 8
	// maxKnown bounds the work that one caller can ask for. Among leaves only those that a text holds.
	maxKnown = 2048

	// commonWords are what people put in place of a password. They also name things that a person must see.
	commonWords = "production development staging localhost password postgres postgresql changeme database " +
		"default example disabled required mongodb rabbitmq minioadmin wordpress keycloak"
)

// Settings collects the variables of an environment and the entries of secret files, to tell which are secrets.
// The zero value is empty.
type Settings struct {
	secrets []string
	// public are the values of names such as DB_USER. A password that repeats one is no secret.
	public []string
}

// AddFile takes in the entries of a secret file.
func (s *Settings) AddFile(text string) {
	for line := range linesIn(text) {
		for _, e := range entriesOf(text, line) {
			if e.name == "" && line.Start == 0 && skip(text, line.End, control) == len(text) { // It is all of the file.
				e.name = "password"
			}
			s.add(e.name, e.value.in(text))
		}
	}
	for _, secret := range findNamed(text) {
		s.secrets = append(s.secrets, secret.in(text))
	}
}

// AddVariable takes in one variable of an environment.
func (s *Settings) AddVariable(name, value string) {
	if len(value) >= minKnown {
		s.add(name, value)
	}
	if strings.Contains(value, "://") { // a password in an address
		for _, secret := range findNamed(value) {
			s.secrets = append(s.secrets, secret.in(value))
		}
	}
}

func (s *Settings) add(name, value string) {
	all, n := classesIn(value), namingOf(name)
	isWord := !all.has(blank|control) && !strings.Contains(value, "://")
	switch {
	case len(value) < minKnown || isPlain(value, all) && all != digit || readsLikeCommand(value):
	case n == secretName && isResourceName(value):
	case n >= tokenName, n > ordinary && looksLikePassword(value):
		s.secrets = append(s.secrets, value)
	case describesSecret(lastPart(name)) || isListed(lastPart(name), "session instance hostname logname account"),
		isIdentifier(value):
		s.public = append(s.public, value)
	case isWord && !strings.ContainsAny(value, ":;,") && (looksGenerated(value) || looksChosen(value)):
		s.secrets = append(s.secrets, value)
	}
}

// isIdentifier reports whether a random value has the shape of a thing's id: a UUID, or i-0a1b2c3d4e5f67890.
func isIdentifier(value string) bool {
	const uuid, maxCloudID = 36, 17
	kind, id, _ := strings.Cut(value, "-")
	return len(value) == uuid && strings.Count(value, "-") == 4 ||
		classesIn(kind) == lower && id != "" && len(id) <= maxCloudID && strings.Trim(id, "0123456789abcdef") == ""
}

// Secrets returns the values that are named as secrets or look random, in each spelling that a call may give them.
func (s *Settings) Secrets() (spellings []string) {
	for _, secret := range s.secrets {
		if len(secret) < minKnown || isListed(secret, commonWords) || slices.Contains(s.public, secret) {
			continue
		}
		quoted, _ := jsontext.AppendQuote(nil, secret) // What is not UTF-8 is in no question either.
		decoded, _ := url.PathUnescape(secret)         // It is empty if the secret was not in an address.
		encoded := base64.RawStdEncoding.EncodeToString([]byte(secret))
		spellings = append(spellings, secret, string(quoted[1:len(quoted)-1]),
			url.QueryEscape(secret), decoded, encoded)
	}
	slices.Sort(spellings)
	return slices.DeleteFunc(slices.Compact(spellings), func(spelling string) bool { return len(spelling) < minKnown })
}

// Among returns the secrets that the texts hold, whole or cut short. They are Hints.Known for those texts.
func Among(secrets []string, texts ...string) (held []string) {
	for _, secret := range secrets {
		holds := func(text string) bool { return strings.Contains(text, secret) || len(cutShort(text, secret)) > 0 }
		if slices.ContainsFunc(texts, holds) {
			held = append(held, secret)
		}
	}
	return held
}

// repeatable returns those of a text's secrets that no ordinary word could be mistaken for.
func repeatable(text string, found []Range) (secrets []string) {
	const most = 32
	for _, r := range found {
		value := r.in(text)
		if len(secrets) == most {
			break
		}
		if (looksGenerated(value) || looksChosen(value)) && !classesIn(value).has(blank) &&
			!slices.Contains(secrets, value) {
			secrets = append(secrets, value)
		}
	}
	return secrets
}

func (h Hints) findKnown(text string) (found []Range) {
	for _, secret := range h.Known[:min(len(h.Known), maxKnown)] {
		if len(secret) < minKnown || strings.ContainsAny(secret, "\r\n") {
			continue
		}
		found = append(found, cutShort(text, secret)...)
		for from := 0; ; {
			at := strings.Index(text[from:], secret)
			if at < 0 {
				break
			}
			r := Range{from + at, from + at + len(secret)}
			from = r.End
			if h.Message {
				found = append(found, r)
			} else if !mayBeAct(text, r) {
				found = append(found, inertParts(text, r)...)
			}
		}
	}
	return found
}

// cutShort returns the start of a secret before an ellipsis, as a summary of a call has it.
func cutShort(text, secret string) (found []Range) {
	const minStart, maxSummary = 4, 8 << 10
	text = text[:min(len(text), maxSummary)]
	for from := 0; ; from += len("…") {
		at := strings.Index(text[from:], "…")
		if at < 0 {
			return found
		}
		from += at
		for length := min(len(secret), from); length >= minStart; length-- {
			if text[from-length:from] == secret[:length] {
				found = append(found, Range{from - length, from})
				break
			}
		}
	}
}

// mayBeAct reports whether a known value may be a program, a file or what a command destroys, where it now stands.
// An agent can write .env, so being known must not be a way to hide these.
func mayBeAct(text string, r Range) bool {
	const lookBack = 200
	value := r.in(text)
	statement := text[max(0, r.Start-lookBack):r.Start]
	statement = statement[strings.LastIndexAny(statement, "\n;&|")+1:]
	words := strings.FieldsFunc(statement, func(c rune) bool { return strings.ContainsRune(" \t\"'(`", c) })
	for len(words) > 0 && isListed(words[0], "run: sudo") {
		words = words[1:]
	}
	isWords := !looksGenerated(value) && !looksChosen(value)
	for i, word := range words {
		verb, _, _ := strings.Cut(word, "-") // as in delete-bucket
		isObject := i == len(words)-1 || describesSecret(lastPart(words[len(words)-1]))
		if isListed(word, "rm rmdir del shred remove-item") ||
			isListed(verb, destructiveVerbs) && (isWords || isObject) {
			return true
		}
	}
	switch all, before := classesIn(value), byteAt(text, r.Start-1); {
	case !isWords:
		startsCommand := len(words) == 0 && strings.HasSuffix(statement, " ") &&
			strings.Contains(text[max(0, r.Start-lookBack):r.Start], "Run: ")
		return startsCommand || strings.HasSuffix(statement, " ./")
	case readsLikeCommand(value):
		return true
	case is(before, wordByte) && byteAt(text, r.Start-2) != '-' && byteAt(text, r.Start-2) != '\\',
		is(byteAt(text, r.End), wordByte):
		return true // part of a longer name
	case all.has(digit|upper) || oneOf(before, "=:+") ||
		is(before, quote) && byteAt(text, r.End) == before && len(words) > 0 && words[len(words)-1] != "-c":
		return false
	default:
		return len(words) == 0 || words[len(words)-1] == "-c" || len(words) == 1 && all.has(blank) && words[0] != "echo"
	}
}

// inertParts returns a known value, less its substitutions and any part after an operator that could be a command.
func inertParts(text string, r Range) []Range {
	value := r.in(text)
	s := scanner{frame: frame{text: text}}
	switch all := classesIn(value); {
	case strings.Contains(value, "$(") || strings.Contains(value, "`"):
		return nil
	case all.has(operator) && mayAct(value, all) && !looksGenerated(value):
		first := r.Start + skip(value, 0, ^operator)
		s.add(r.Start, first)
		s.maskBetweenOperators(first, r.End)
		return s.found
	}
	return []Range{r}
}
