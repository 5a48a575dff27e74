package servers

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"os"
	"slices"
	"strings"
	"unicode"

	"proceed-mcp/state/fault"
	"proceed-mcp/state/home"
)

// Target is a server that is ready to be started or dialled. It holds secrets.
type Target struct {
	Label  string
	Policy Policy

	// Command and Environ are set for a child process.
	Command, Environ []string
	// ownVariables are the entries of Environ that the servers file sets.
	ownVariables []string

	// URL and Header are set for a Streamable HTTP server.
	URL    *url.URL
	Header http.Header
	// Secrets are the parts of those two that an error must not echo.
	Secrets []string
	// Login is nil unless the requests to URL may carry OAuth tokens.
	Login Login
}

// CommandTarget is a server that was given on the command line.
func CommandTarget(label string, command []string, policy Policy) *Target {
	return &Target{Label: label, Policy: policy, Command: command, Environ: home.ChildEnviron()}
}

// Resolve expands one server's variables and looks up its connection.
func (f *File) Resolve(server *Server) (*Target, error) {
	target := &Target{Label: server.Label, Policy: server.Policy}
	resolve := f.resolveCommand
	if server.URL != "" {
		resolve = f.resolveURL
	}
	if err := resolve(server, target); err != nil {
		return nil, Mistake(server.Label, err)
	}
	return target, nil
}

// Mistake is the error for a fault in one server's entry.
func Mistake(label string, cause error) error {
	return fault.New(fault.InvalidArgument, "server %q: %v", label, cause)
}

func (f *File) resolveCommand(server *Server, target *Target) error {
	for _, word := range append([]string{server.Command}, server.Args...) {
		word, err := expand("command or args", word)
		if err != nil {
			return err
		}
		target.Command = append(target.Command, word)
	}
	// The credentials of remote servers are no business of a local one.
	var withheld []string
	for _, connection := range f.Connections {
		for _, value := range connection.Headers {
			withheld = append(withheld, Variables(value)...)
		}
	}
	for _, remote := range f.Servers {
		withheld = append(withheld, Variables(remote.URL)...)
	}
	target.Environ = home.ChildEnviron(withheld...)
	for _, name := range slices.Sorted(maps.Keys(server.Env)) {
		if home.HoldsOurToken(name) {
			return fmt.Errorf("env sets %s, which only the broker may hold or get; remove it", name)
		}
		value, err := expand("env."+name, server.Env[name])
		if err != nil {
			return err
		}
		target.ownVariables = append(target.ownVariables, name+"="+value)
	}
	target.Environ = append(target.Environ, target.ownVariables...)
	return nil
}

func (f *File) resolveURL(server *Server, target *Target) error {
	address, err := server.Address()
	headers, missing := f.Headers(server)
	if err := cmp.Or(err, missing); err != nil {
		return err
	}
	if len(headers) > 0 && address.Scheme == "http" && !StaysHere(address) && !server.Local {
		return errors.New(`its connection's headers would cross the network unencrypted; ` +
			`use https, or set "local":true on a network that you trust`)
	}
	target.URL, target.Header = address, http.Header{}
	for _, name := range slices.Sorted(maps.Keys(headers)) {
		field := fmt.Sprintf("the header %q of connection %q", name, server.ConnectionID)
		value, err := expand(field, headers[name])
		if err != nil {
			return err
		}
		value = strings.TrimSpace(value) // a token read from a file ends in a line break
		if strings.ContainsAny(name, " :") || strings.ContainsFunc(name+value, unicode.IsControl) {
			return fmt.Errorf("%s holds a character that HTTP forbids; look for a line break or a stray space", field)
		}
		target.Header.Set(name, value)
		target.Secrets = append(target.Secrets, strings.Fields(value)...)
	}
	for _, name := range Variables(server.URL) {
		target.Secrets = append(target.Secrets, os.Getenv(name))
	}
	for _, values := range address.Query() {
		target.Secrets = append(target.Secrets, values...)
	}
	target.Secrets = append(target.Secrets, address.RawQuery, strings.Trim(address.EscapedPath(), "/"))
	const shortestSecret = 8 // spares "Bearer", "mcp" and the JSON around them
	target.Secrets = slices.DeleteFunc(target.Secrets, func(secret string) bool { return len(secret) < shortestSecret })
	return nil
}

// Headers returns the unexpanded headers of a server's connection.
func (f *File) Headers(server *Server) (map[string]string, error) {
	connection, known := f.Connections[server.ConnectionID]
	if !known && server.ConnectionID != "" {
		return nil, fmt.Errorf(`project_connection_id %q is not in "connections"; add it there`, server.ConnectionID)
	}
	return connection.Headers, nil
}
