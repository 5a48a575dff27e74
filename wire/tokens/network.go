package tokens

import (
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// networkVariables decide how a chat service is reached. A service manager passes none of them on.
var networkVariables = [...]string{
	"PROCEED_TELEGRAM_API_URL", "PROCEED_SLACK_API_URL", "HTTPS_PROXY", "HTTP_PROXY", "NO_PROXY",
	"SSL_CERT_FILE", "SSL_CERT_DIR",
}

// IsNetworkVariable reports whether SaveNetwork stores the variable of this name.
func IsNetworkVariable(name string) bool { return slices.Contains(networkVariables[:], name) }

// lookUp reads a variable as net/http does, which also takes the proxy variables in lower case.
func lookUp(name string) (value string, set bool) {
	value, set = os.LookupEnv(name)
	if lower, ok := os.LookupEnv(strings.ToLower(name)); ok && value == "" && strings.HasSuffix(name, "_PROXY") {
		return lower, true
	}
	return value, set
}

// ExportNetwork is Export without the tokens.
func (s *Store) ExportNetwork() error {
	r, err := s.read()
	exportNetwork(r.Network)
	return err
}

// exportNetwork leaves a variable that is set to nothing, since that is how a person switches it off.
func exportNetwork(stored map[string]string) {
	for _, name := range networkVariables {
		if _, set := lookUp(name); !set && stored[name] != "" {
			_ = os.Setenv(name, stored[name]) // it came from an environment, so it fits in one
		}
	}
}

// anchorCertificates makes this process's paths of certificates absolute, since a service runs in another folder.
func anchorCertificates() {
	for _, name := range []string{"SSL_CERT_FILE", "SSL_CERT_DIR"} {
		paths := filepath.SplitList(os.Getenv(name))
		for i, path := range paths {
			if full, err := filepath.Abs(path); err == nil && path != "" {
				paths[i] = full
			}
		}
		if len(paths) > 0 {
			// It came from an environment, so it fits in one.
			_ = os.Setenv(name, strings.Join(paths, string(filepath.ListSeparator)))
		}
	}
}

// SaveNetwork stores the network variables of this process. One that is unset keeps its stored value, and an empty one
// loses it. It returns the names of those that are now stored.
func (s *Store) SaveNetwork() (names []string, err error) {
	r, err := s.read()
	if err != nil {
		return nil, err
	}
	anchorCertificates()
	before := maps.Clone(r.Network)
	for _, name := range networkVariables {
		if value, set := lookUp(name); value != "" {
			r.Network[name] = value
		} else if set {
			delete(r.Network, name)
		}
	}
	if !maps.Equal(before, r.Network) {
		err = s.write(r)
	}
	return slices.Sorted(maps.Keys(r.Network)), err
}
