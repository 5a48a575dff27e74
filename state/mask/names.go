package mask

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

// mayBeSecret is a quick test of a word's last two bytes. It passes the names that count without a = or : after them.
func mayBeSecret(word string) bool {
	if len(word) < 2 {
		return false
	}
	before := word[len(word)-2] | 0x20
	switch word[len(word)-1] | 0x20 {
	case 'd':
		return before == 'r' || before == 'w'
	case 'e':
		return len(word) >= len("cookie") && (before == 's' || before == 'i' || before == 'd' || before == 'r')
	case 'l', 't':
		return len(word) >= len("secret") && (before == 'a' || before == 'e')
	case 'n':
		return len(word) >= len("token") && (before == 'e' || before == 'o')
	case 's':
		return before == 's' || before == 'l'
	case 'y':
		return before == 'e' || before == 'b'
	}
	return false
}

// namingOfEnd looks only at the end of a name, which is not empty.
func namingOfEnd(name string) naming {
	switch name[len(name)-1] | 0x20 {
	case 'd':
		if hasSuffixFold(name, "password") || hasSuffixFold(name, "passwd") || hasSuffixFold(name, "pwd") && name != "PWD" && name != "OLDPWD" {
			return passwordName
		}
		if equalsFold(name, "appid") {
			return keyName
		}
	case 'e':
		switch {
		case hasSuffixFold(name, "passphrase"), hasSuffixFold(name, "passcode"):
			return passwordName
		case hasSuffixFold(name, "cookie"):
			return cookieName
		case hasSuffixFold(name, "signature"):
			return keyName
		}
	case 'g':
		if equalsFold(name, "sig") {
			return keyName
		}
	case 'h':
		if hasSuffixFold(name, "auth") {
			return hintName
		}
	case 'k':
		if equalsFold(lastPart(name), "psk") {
			return passwordName
		}
	case 'l':
		if hasSuffixFold(name, "credential") {
			return tokenName
		}
	case 'n':
		switch {
		case hasSuffixFold(name, "token") && !isOtherToken(qualifierOf(name, "token")):
			return tokenName
		case hasSuffixFold(name, "authorization"):
			return authorization
		}
	case 'r':
		if hasSuffixFold(name, "bearer") {
			return tokenName
		}
	case 's':
		switch {
		case hasSuffixFold(name, "pass"):
			return namingOfPass(name)
		case hasSuffixFold(name, "credentials"):
			return tokenName
		case hasSuffixFold(name, "cookies"), hasSuffixFold(name, "secrets"), hasSuffixFold(name, "passwords"), hasSuffixFold(name, "creds"):
			return hintName
		case hasSuffixFold(name, "tokens"), hasSuffixFold(name, "keys"):
			return keyName
		}
	case 't':
		switch {
		case name == "from_secret": // Drone and Woodpecker: the value only names a secret
		case hasSuffixFold(name, "secret") && namesStoredSecret(qualifierOf(name, "secret")):
			return secretName
		case hasSuffixFold(name, "secret"):
			return passwordName
		case hasSuffixFold(name, "pat") && len(lastPart(name)) == len("pat"):
			return keyName
		}
	case 'w':
		if hasSuffixFold(name, "pw") && len(lastPart(name)) == len("pw") {
			return hintName
		}
	case 'y':
		if hasSuffixFold(name, "key") {
			return namingOfKey(qualifierOf(name, "key"))
		}
	}
	return ordinary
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

func namingOfPass(name string) naming {
	var f folded
	switch string(f.of(lastPart(name))) {
	case "pass":
		if name[len(name)-1] == 'S' || len(name) > len("pass") && is(name[len(name)-len("pass")-1], joiner) {
			return passwordName
		}
		return hintName // firstPass, or the verdict of a test
	case "sshpass", "dbpass", "pgpass", "storepass", "keypass", "requirepass":
		return passwordName
	}
	return ordinary
}

func namingOfKey(qualifier string) naming {
	var f folded
	switch string(f.of(lastPart(qualifier))) {
	case "api", "access", "secret", "private", "auth", "signing", "encryption", "master", "license", "account", "client", "app", "subscription":
		return tokenName
	case "public", "pub", "cache", "idempotency", "object", "partition", "host", "gpg", "file", "row", "sort", "issue", "project":
		return ordinary
	}
	if hasSuffixFold(qualifier, "api") || hasSuffixFold(qualifier, "access") || hasSuffixFold(qualifier, "secret") {
		return tokenName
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
		"label pattern regex address region sha commit digest checksum branch tag bucket project namespace cluster "+
		"image database db symbol uuid sid container pod job revision")
}
