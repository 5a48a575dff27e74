// Package secretfile knows by their paths the files that hold secrets.
package secretfile

import (
	"path"
	"slices"
	"strings"

	"proceed-mcp/state/policy/match"
)

// All names are in lower case, since some disks ignore case.
var (
	// isSecretName is for files in any folder. In a name, * stands for any characters.
	isSecretName = match.Set([]string{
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
	})
	// parts are parts of a path. One that ends in a slash is a whole name, and all that is below it.
	parts = []string{
		"/.ssh/", "/.aws/", "/.gnupg/", "/.kube/", "/.azure/", "/.docker/config.json/", "/.config/gcloud/",
		"/.config/gh/", "/.envs/", "/.secrets/", "/.cargo/credentials", "/.gem/credentials", "/.m2/settings.xml/",
		"/.gradle/gradle.properties/",
	}
	// examples show settings without their values.
	examples = []string{
		"*.example", "*.sample", "*.template", "*.tmpl", "*.tpl", "*.dist", ".env.example.*", ".env.sample.*",
		".env.template.*", ".env-example", ".env_example", ".env-sample", ".env-template", ".env.schema",
		"example.env", "sample.env", "template.env",
	}
	// mixed are files whose other lines decide what runs, or who may log in.
	mixed = []string{
		".envrc", ".npmrc", "*.pub", "authorized_keys*", "known_hosts*", "config", "rc", "*.conf", "*.xml", "*.sh",
	}
)

// Is reports whether a file may hold secrets. An example such as .env.example holds none.
func Is(name string) bool {
	name = normalize(name)
	if HasSecretName(path.Base(name)) {
		return true
	}
	if !strings.Contains(name, "/.") {
		return false
	}
	return slices.ContainsFunc(parts, func(part string) bool { return strings.Contains(name+"/", part) })
}

// HasSecretName is Is for a name without its folder.
func HasSecretName(base string) bool { return isSecretName(strings.ToLower(base)) && !IsExample(base) }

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

// IsExample reports whether a name such as ".env.example" marks a file that shows settings without their values.
func IsExample(base string) bool { return matchesAny(examples, strings.ToLower(base)) }

func matchesAny(patterns []string, base string) bool {
	return slices.ContainsFunc(patterns, func(pattern string) bool { return match.Wildcard(pattern, base) })
}
