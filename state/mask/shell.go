package mask

import (
	"path"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"proceed-mcp/state/secretfile"
)

// maxScript bounds the parser's stack.
const maxScript = 64 << 10

// sink is where the output of a command ends up.
type sink uint8

const (
	elsewhere sink = iota
	secretFile
	secretStore
	loginList // lines of user:password
)

// shellText is a text that parses as a shell script. Only a parser can tell a here-document from the commands after it.
type shellText struct {
	text  string
	found []Range
}

// findInShell returns what a command line puts into a secret file or a secret store.
func findInShell(text string) []Range {
	if len(text) > maxScript || !mayStore(text) {
		return nil
	}
	script, err := syntax.NewParser().Parse(strings.NewReader(text), "")
	if err != nil {
		return nil
	}
	s := shellText{text: text}
	s.statements(script.Stmts, elsewhere)
	return s.found
}

// mayStore spares most strings the parser.
func mayStore(text string) bool {
	if classesIn(text).has(operator) && strings.ContainsAny(text, "<>|") || strings.Contains(text, "-Content ") {
		return true
	}
	// These are in the nouns that isStore knows.
	for _, part := range [...]string{"ecret", "ecureString", "vault", "keyring", "keychain"} {
		if strings.Contains(text, part) {
			return strings.Contains(text, " ")
		}
	}
	return false
}

// isStore reports whether the words of a command, or of a tool's name, give a value to a store of secrets.
func isStore(words []string) bool {
	var noun, verb bool
	for _, word := range words {
		parts := strings.FieldsFunc(word, func(c rune) bool { return c == '-' || c == '=' })
		for _, part := range parts {
			noun = noun || isListed(part, "secret secrets user-secrets securestring vault keyvault keyring keychain")
			verb = verb || isListed(part, "set put create add write update insert upsert store patch")
		}
	}
	return noun && verb
}

func (s *shellText) statements(statements []*syntax.Stmt, to sink) {
	for _, statement := range statements {
		s.statement(statement, to)
	}
}

// statement reads a statement whose output goes to a sink, and returns the sink that its own input goes to.
func (s *shellText) statement(statement *syntax.Stmt, to sink) (input sink) {
	for _, redirect := range statement.Redirs {
		writes := redirect.Op == syntax.RdrOut || redirect.Op == syntax.AppOut
		if writes && s.isSecretFile(redirect.Word) {
			to = secretFile
		}
	}
	switch command := statement.Cmd.(type) {
	case *syntax.CallExpr:
		return s.call(command.Args, statement.Redirs, to)
	case *syntax.BinaryCmd:
		next := s.statement(command.Y, to)
		if command.Op != syntax.Pipe {
			next = to
		}
		s.statement(command.X, next)
	case *syntax.Block:
		s.statements(command.Stmts, to)
	case *syntax.Subshell:
		s.statements(command.Stmts, to)
	case nil:
	default:
		syntax.Walk(command, func(node syntax.Node) bool {
			inner, isStatement := node.(*syntax.Stmt)
			if isStatement {
				s.statement(inner, to)
			}
			return !isStatement
		})
	}
	return elsewhere
}

func (s *shellText) call(args []*syntax.Word, redirects []*syntax.Redirect, to sink) (input sink) {
	words := make([]string, len(args))
	for i, arg := range args {
		words[i] = s.rangeOf(arg).in(s.text)
	}
	// A card's own "Run:" may lead, or a Dockerfile's RUN.
	for len(words) > 1 && (strings.HasSuffix(words[0], ":") || words[0] == "RUN" ||
		words[0] == "sudo" && words[1] != "-S") {
		args, words = args[1:], words[1:]
	}
	if len(words) == 0 {
		return elsewhere
	}
	program := strings.ToLower(path.Base(words[0]))
	switch {
	case isListed(program, destructiveVerbs):
	case isListed(program, "echo printf write-output"):
		s.printed(args[1:], to)
	case len(args) == 1 && is(words[0][0], quote): // PowerShell prints a string.
		s.printed(args, to)
	case isListed(program, "cat base64 tr envsubst"):
		input = to
	case isListed(program, "tee out-file set-content add-content") && slices.ContainsFunc(args, s.isSecretFile):
		input = secretFile
		s.printed(slices.DeleteFunc(slices.Clone(args[1:]), s.isSecretFile), input)
	case program == "chpasswd":
		input = loginList
	case isStore(words) || readsPassword(words):
		input = secretStore
		s.stored(args, words)
	}
	for _, redirect := range redirects {
		switch {
		case redirect.Op == syntax.WordHdoc:
			s.printed([]*syntax.Word{redirect.Word}, input)
		case redirect.Hdoc != nil &&
			(input != elsewhere || isListed(program, "cat tee kubectl oc git patch apply_patch")):
			s.document(redirect, input)
		}
	}
	return input
}

// readsPassword reports whether a command says that its input is a secret, or names one as `env add API_KEY` does.
func readsPassword(words []string) bool {
	for i, word := range words {
		switch {
		case isListed(word, "--password-stdin --with-token --passphrase-fd"),
			word == "-S" && words[0] == "sudo",
			word == "--stdin" && words[0] == "passwd",
			i > 0 && isListed(words[i-1], "add set put") && namingOf(word) > ordinary:
			return true
		}
	}
	return false
}

// stored masks the values among the arguments of a store: --value S, --from-literal=key=S and key=S.
func (s *shellText) stored(args []*syntax.Word, words []string) {
	if !isStore(words) {
		return
	}
	for i := 1; i < len(args); i++ {
		value, option := s.rangeOf(args[i]), words[i-1]
		if strings.HasPrefix(words[i], "-") {
			name, _, joined := strings.Cut(words[i], "=")
			if !joined {
				continue
			}
			value.Start, option = value.Start+len(name)+1, name
		}
		value = unquoted(s.text, value)
		name, _, isPair := strings.Cut(value.in(s.text), "=")
		isOperand := !strings.HasPrefix(option, "--") || strings.Contains(option, "=")
		switch {
		case isListed(option, "--value --body -b --secret-string --plaintext --data"):
			s.secret(value)
		case i == len(args)-1 && i > 2 && !isPair && words[i][0] != '-' && option[0] != '-' &&
			isListed(words[i-2], "set --secret") && slices.Contains(words, "set"): // set NAME S
			s.secret(value)
		case isPair && classesIn(name).only(wordByte|dot) && (isOperand || option == "--from-literal"):
			s.secret(unquoted(s.text, Range{value.Start + len(name) + 1, value.End}))
		}
	}
}

func (s *shellText) secret(value Range) {
	if strings.HasPrefix(value.in(s.text), "{") {
		s.found = append(s.found, within(s.text, value, findInSecretFile)...)
	} else {
		s.found = append(s.found, literalIn(s.text, value, passwordName)...)
	}
}

// printed masks the words that a command prints into a sink.
func (s *shellText) printed(args []*syntax.Word, to sink) {
	for _, arg := range args {
		value := unquoted(s.text, s.rangeOf(arg))
		user, _, _ := strings.Cut(value.in(s.text), ":")
		switch printed := value.in(s.text); {
		case to == elsewhere, len(printed) <= len("-ne") && strings.HasPrefix(printed, "-"),
			strings.HasPrefix(printed, "%"), isListed(printed, "-path -value -append -encoding utf8 ascii -nonewline"):
		case to == secretFile:
			s.found = append(s.found, within(s.text, value, findInSecretFile)...)
		case to == loginList:
			s.secret(Range{min(value.Start+len(user)+1, value.End), value.End})
		default:
			s.secret(value)
		}
	}
}

// document masks the body of a here-document.
func (s *shellText) document(redirect *syntax.Redirect, to sink) {
	body := s.rangeOf(redirect.Hdoc)
	// The parser counts the closing line as part of it.
	body.End = body.Start + strings.LastIndexByte(body.in(s.text), '\n') + 1
	found := findInDocument(body.in(s.text), "")
	if to != elsewhere {
		found = findInSecretFile(body.in(s.text))
	}
	place(found, "", body.Start, false)
	s.found = append(s.found, found...)
}

func (s *shellText) isSecretFile(word *syntax.Word) bool {
	return secretfile.HoldsOnlySecrets(strings.Trim(s.rangeOf(word).in(s.text), `"'`))
}

func (s *shellText) rangeOf(word *syntax.Word) Range {
	end := min(int(word.End().Offset()), len(s.text))
	return Range{min(int(word.Pos().Offset()), end), end}
}
