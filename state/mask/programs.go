package mask

import "strings"

// program is a group of commands that take a password in the same way.
type program uint8

const (
	unknown    program = iota
	mysql              // -pSECRET; a word after -p or --password is the database
	mysqladmin         // the same, and password SECRET
	rabbitmq           // add_user name SECRET
	postgres           // --password takes no value
	login              // -p SECRET
	redis              // -a SECRET
	capitalP           // -P SECRET
	ldap               // -w SECRET
	nuget              // -k SECRET
	curl               // -u user:SECRET, -b cookies
	container          // -e 'NAME=all of this'
	sed                // a value ends at the delimiter
	netrc              // a line of a .netrc file
)

func (p program) takesMySQLFlags() bool { return p == mysql || p == mysqladmin }

// noteProgram remembers a word that changes what later flags of its command mean.
func (s *scanner) noteProgram(start, end int) {
	var p program
	switch s.text[start:end] {
	case "mysql", "mysqldump", "mysqlimport", "mysqlcheck", "mysqlshow", "mysqlpump", "mysqlsh", "mysqlbinlog",
		"mariadb", "mariadb-dump", "mycli", "7z", "7za", "rar", "unrar":
		p = mysql
	case "mysqladmin", "mariadb-admin":
		p = mysqladmin
	case "rabbitmqctl":
		p = rabbitmq
	case "psql", "pg_dump", "pg_restore", "createdb", "dropdb", "dropuser":
		p = postgres
	case "sshpass", "mongo", "mongosh", "mongodump", "mongorestore", "mongoexport", "mongoimport", "twine":
		p = login
	case "login":
		switch s.previous {
		case "docker", "podman", "buildah", "skopeo", "nerdctl", "oras", "registry", "az", "oc", "cf", "acr":
			p = login
		default:
			p = netrc
		}
	case "redis-cli", "valkey-cli":
		p = redis
	case "sqlcmd", "bcp", "zip", "unzip", "mosquitto_pub", "mosquitto_sub":
		p = capitalP
	case "nuget":
		p = nuget
	case "ldapsearch", "ldapadd", "ldapmodify", "ldapdelete":
		p = ldap
	case "curl", "http", "https", "xh":
		p = curl
	case "docker", "podman", "kubectl":
		p = container
	case "sed":
		p = sed
	case "ssh", "eval", "watch", "su", "iex", "Invoke-Expression": // these read their arguments again
		s.distrustQuotes = true
	case "scp", "sftp", "rsync", "find":
	default:
		return
	}
	if byteAt(s.text, start-1) == '/' && !strings.HasSuffix(s.text[:start], "bin/") || p == netrc && s.flagged {
		return
	}
	if p.takesMySQLFlags() && s.program != unknown && s.program != container { // the name of a user or a host
		return
	}
	s.program = p
}

// loginToken reads `cargo login SECRET`, given the end of login. Other programs take a host or a user there.
func (s *scanner) loginToken(end int) int {
	at := skip(s.text, end, blank)
	if v := s.valueAt(at, shellWord); at > end && byteAt(s.text, at) != '-' && looksRandom(s.textOf(v)) && !strings.Contains(s.textOf(v), "=") {
		return s.literal(tokenName, v)
	}
	return 0
}

// secureString reads the text that PowerShell is told to keep secret.
func (s *scanner) secureString(end int) int {
	at := skip(s.text, end, blank)
	if strings.HasPrefix(s.text[at:], "-String ") {
		at += len("-String ")
	}
	return s.stringLiteral(passwordName, at)
}
