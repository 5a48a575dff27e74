// Package secretfile knows by their paths the files that hold secrets.
package secretfile

import (
	"path"
	"slices"
	"strings"
)

// All names are in lower case, since some disks ignore case.
var (
	// names are files in any folder. In a name, * stands for any characters.
	names = []string{
		".env*", "*.env", "*.env.local", ".dev.vars", ".flaskenv", "local.settings.json",
		"*.pem", "*.key", "*.p8", "*.p12", "*.pfx", "*.jks", "*.keystore", "*.ppk", "*.kdbx",
		"id_rsa*", "id_ed25519*", "id_ecdsa*", "id_dsa*", "key.properties", "keystore.properties",
		".netrc", "_netrc", ".npmrc", ".pypirc", ".pgpass", "pgpass.conf", ".my.cnf", ".git-credentials", ".htpasswd",
		"credentials.json", ".credentials.json", "credentials.toml", ".vault-token", ".vault_pass*", ".sentryclirc",
		"secrets.json", "secrets.yml", "secrets.yaml", "secrets.toml", ".secrets",
		"*.tfstate", "*.tfstate.backup", "terraform.tfvars", "secret*.tfvars", ".terraformrc",
		"kubeconfig", "kubeconfig.y*ml", "*.kubeconfig", ".s3cfg", ".boto", ".dockercfg",
		"client_secret*.json", "service-account*.json", "service_account*.json", "serviceaccount*.json",
		"*firebase-adminsdk*.json",
	}
	// parts are parts of a path. One that ends in a slash is a whole name, and all that is below it.
	parts = []string{
		"/.ssh/", "/.aws/", "/.gnupg/", "/.kube/", "/.azure/", "/.docker/config.json/", "/.config/gcloud/",
		"/.config/gh/", "/.envs/", "/.secrets/", "/.cargo/credentials", "/.gem/credentials", "/.m2/settings.xml/",
		"/.gradle/gradle.properties/", "/.codex/auth.json/", "/.gemini/oauth",
	}
	// examples are the words that mark a copy without the secrets, as in .env.example and .env.sample.local.
	examples = []string{"example", "sample", "template", "dist", "tpl", "tmpl", "defaults", "schema"}
	// mixed are files whose other lines decide what runs, or who may log in.
	mixed = []string{
		".envrc", ".npmrc", "*.pub", "authorized_keys*", "known_hosts*", "config", "rc", "*.conf", "*.xml", "*.sh",
	}
)

// Is reports whether a file may hold secrets. An example such as .env.example holds none.
func Is(name string) bool {
	name = normalize(name)
	base := path.Base(name)
	if matchesAny(names, base) {
		return !isExample(base)
	}
	if !strings.Contains(name, "/.") {
		return false
	}
	return slices.ContainsFunc(parts, func(part string) bool { return strings.Contains(name+"/", part) })
}

// HoldsOnlySecrets reports whether a change to a file can be judged without its values.
// That is so for .env, but not for .ssh/authorized_keys, where the key is what is being approved.
func HoldsOnlySecrets(name string) bool {
	base := path.Base(normalize(name))
	return Is(name) && (base == "pgpass.conf" || !matchesAny(mixed, base))
}

func normalize(name string) string {
	name = strings.ToLower(strings.ReplaceAll(name, `\`, "/"))
	if !strings.HasPrefix(name, "/") && strings.Contains(name, "/") {
		return "/" + name
	}
	return name
}

func isExample(base string) bool {
	words := strings.FieldsFunc(base, func(c rune) bool { return c == '.' || c == '-' || c == '_' })
	// In example.com.key, the word is part of a host's name.
	if !slices.Contains(words, "env") {
		words = words[len(words)-1:]
	}
	return slices.ContainsFunc(words, func(word string) bool { return slices.Contains(examples, word) })
}

func matchesAny(patterns []string, base string) bool {
	for _, pattern := range patterns {
		// Most patterns fail at their first or last byte.
		first, last := pattern[0], pattern[len(pattern)-1]
		if first != '*' && first != base[0] || last != '*' && last != base[len(base)-1] {
			continue
		}
		if matched, _ := path.Match(pattern, base); matched { // The patterns are well formed.
			return true
		}
	}
	return false
}
