package mask

import (
	"slices"
	"strings"
)

// naming is how firmly a name says that its value is a secret.
type naming uint8

const (
	ordinary      naming = iota
	keyName              // STRIPE_KEY, sig: the value must look generated
	hintName             // TOKEN_STAGING, auth: the value must not look like a word
	tokenName            // a program made the value
	secretName           // --secret, "secret": the value is one, or else the name of one
	passwordName         // a person may have chosen it, so it can be any word
	cookieName           // the value is a list of cookies
	authorization        // the value may start with a scheme
)

// namingOf judges a name by its parts: DB_PASSWORD, db-password, dbPassword.
func namingOf(name string) naming {
	name = name[:skipBack(name, len(name), digit|joiner)]
	if len(name) < len("key") {
		return ordinary
	}
	if n := namingOfEnd(name); n != ordinary {
		return n
	}
	// A name such as TOKEN_STAGING has the secret's name in an earlier part.
	const maxLaterParts = 2
	last := lastPart(name)
	for rest, i := name, 0; i < maxLaterParts; i++ {
		rest = rest[:skipBack(rest, len(rest)-len(lastPart(rest)), joiner)]
		if len(rest) < len("key") {
			break
		}
		if namingOfEnd(rest) >= tokenName && !describesSecret(last) {
			return hintName
		}
	}
	return ordinary
}

// endings are the words that secrets' names end in. One that isPart does not count at the end of a longer word:
// WIFI_PSK is a password, but "compat" is no personal access token.
var endings = [...]struct {
	word   string
	naming naming
	isPart bool
}{
	{"password", passwordName, false}, {"passwd", passwordName, false}, {"pwd", passwordName, false},
	{"passphrase", passwordName, false}, {"passcode", passwordName, false}, {"mnemonic", passwordName, false},
	{"psk", passwordName, true}, {"cookie", cookieName, false}, {"authorization", authorization, false},
	{"credential", tokenName, false}, {"credentials", tokenName, false}, {"bearer", tokenName, false},
	{"auth", hintName, false}, {"creds", hintName, false}, {"pw", hintName, true}, {"salt", keyName, true},
	{"pepper", hintName, true}, {"cookies", hintName, false}, {"secrets", hintName, false},
	{"passwords", hintName, false}, {"signature", keyName, false}, {"sig", keyName, true}, {"pat", keyName, true},
	{"appid", keyName, true}, {"seed", keyName, true}, {"tokens", keyName, false}, {"keys", keyName, false},
}

// namingOfEnd looks only at the end of a name.
func namingOfEnd(name string) naming {
	switch {
	case name == "PWD", name == "OLDPWD":
		return ordinary
	case name == "from_secret": // Drone and Woodpecker: the value only names a secret
		return ordinary
	case hasSuffixFold(name, "token") && !isOtherToken(qualifierOf(name, "token")):
		return tokenName
	case hasSuffixFold(name, "secret") && namesStoredSecret(qualifierOf(name, "secret")):
		return secretName
	case hasSuffixFold(name, "secret"):
		return passwordName
	case hasSuffixFold(name, "pass"):
		return namingOfPass(name)
	case hasSuffixFold(name, "key"):
		return namingOfKey(qualifierOf(name, "key"))
	}
	for i := range endings {
		if e := &endings[i]; hasSuffixFold(name, e.word) && (!e.isPart || len(lastPart(name)) == len(e.word)) {
			return e.naming
		}
	}
	return ordinary
}

// translations are the word "password" in other languages.
var translations = [...]string{
	"passwort", "kennwort", "de passe", "contraseña", "senha", "wachtwoord", "hasło", "lösenord", "şifre",
	"пароль", "密码", "密碼", "パスワード", "비밀번호",
}

func hasTranslation(text string) bool {
	text = strings.ToLower(text)
	return slices.ContainsFunc(translations[:], func(word string) bool { return strings.Contains(text, word) })
}

// qualifierOf returns what comes before the last part of a name: for next_page_token it is next_page.
func qualifierOf(name, last string) string {
	return name[:skipBack(name, len(name)-len(last), joiner)]
}

// isOtherToken reports whether a token is a cursor, a coin or a piece of text, and so no credential.
func isOtherToken(qualifier string) bool {
	return isListed(lastPart(qualifier), "page next continuation pagination sync idempotency cancellation "+
		"from to sell buy base quote eos bos pad unk sep stop design color")
}

// namesStoredSecret reports whether the value of a name such as existingSecret may say which secret is meant.
func namesStoredSecret(qualifier string) bool {
	return qualifier == "" || isListed(lastPart(qualifier), "existing pull tls ssl cert source target")
}

// namingOfPass tells DB_PASS and srcstorepass from firstPass and bypass.
func namingOfPass(name string) naming {
	qualifier, last := qualifierOf(name, "pass"), lastPart(name)
	switch {
	case isListed(lastPart(qualifier), "render first second last next must all"):
		return hintName
	case last == "PASS", len(qualifier) < len(name)-len("pass"):
		return passwordName
	case len(last) == len("pass"):
		return hintName // the verdict of a test
	case isListed(last, "bypass compass encompass surpass trespass overpass underpass askpass getpass "+
		"lowpass highpass bandpass multipass renderpass subpass prepass"):
		return ordinary
	}
	return passwordName
}

func namingOfKey(qualifier string) naming {
	switch last := lastPart(qualifier); {
	case isListed(last, "private auth signing encryption master license account client app subscription"),
		hasSuffixFold(last, "api"), hasSuffixFold(last, "access"), hasSuffixFold(last, "secret"):
		return tokenName
	case isListed(last, "public pub cache idempotency object partition host gpg file row sort issue project"):
		return ordinary
	}
	return keyName
}

func lastPart(name string) string {
	at := skipBack(name, len(name), lower|digit)
	switch {
	case at == 0 || !is(name[at-1], upper):
	case is(byteAt(name, at), lower):
		at--
	default:
		at = skipBack(name, at, upper|digit)
	}
	return name[at:]
}

// describesSecret reports whether the last part of a name, as in TOKEN_URL, makes its value a fact about a secret.
func describesSecret(part string) bool {
	return isListed(part, "id ids name names file path dir url uri endpoint host domain type kind ref arn env var "+
		"header field prefix format encoding algorithm method mode version ttl expiry expires at timeout lifetime "+
		"length size count limit stdin command cmd helper process provider store source user username error message "+
		"label pref pattern regex address region sha commit digest checksum branch tag bucket project "+
		"namespace cluster image database db symbol uuid sid container pod job revision")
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
