package servers

import (
	"errors"
	"maps"
	"os"
	"slices"
	"strconv"
	"strings"
)

// The variables that name the server of gate --remote.
// An address and headers may hold secrets, which a command line would show to everybody.
const (
	urlVariable = "PROCEED_GATE_URL"
	// headerVariable and a number hold "Name: value".
	headerVariable = "PROCEED_GATE_HEADER_"
	// headerFromVariable and a number hold "Name: VARIABLE".
	headerFromVariable = "PROCEED_GATE_FROM_"
	bearerFromVariable = "PROCEED_GATE_BEARER_FROM"
)

// Remote is a remote server as a client's own entry had it. Its text is final: the client has filled in its references.
type Remote struct {
	URL     string
	Headers map[string]string
	// HeadersFrom maps a header to the variable that holds its value. One that is not set gives no header.
	HeadersFrom map[string]string
	// BearerFrom names the variable that holds a bearer token.
	BearerFrom string
}

func (r Remote) headersByPrefix() map[string]map[string]string {
	return map[string]map[string]string{headerVariable: r.Headers, headerFromVariable: r.HeadersFrom}
}

// Environment is the variables from which TakeRemote reads the server again.
func (r Remote) Environment() map[string]string {
	env := map[string]string{urlVariable: r.URL}
	for prefix, headers := range r.headersByPrefix() {
		for i, name := range slices.Sorted(maps.Keys(headers)) {
			env[prefix+strconv.Itoa(i+1)] = name + ": " + headers[name]
		}
	}
	if r.BearerFrom != "" {
		env[bearerFromVariable] = r.BearerFrom
	}
	return env
}

// TakeRemote reads a server from variables, and deletes those that it used.
func TakeRemote(env map[string]string) Remote {
	r := Remote{
		URL: env[urlVariable], BearerFrom: env[bearerFromVariable], Headers: map[string]string{},
		HeadersFrom: map[string]string{},
	}
	delete(env, urlVariable)
	delete(env, bearerFromVariable)
	for prefix, headers := range r.headersByPrefix() {
		for variable, line := range env {
			if strings.HasPrefix(variable, prefix) {
				name, value, _ := strings.Cut(line, ":")
				headers[name] = strings.TrimPrefix(value, " ")
				delete(env, variable)
			}
		}
	}
	return r
}

// RemoteTarget is the server that this process's variables name.
func RemoteTarget(label string, policy Policy) (*Target, error) {
	env := map[string]string{}
	for _, entry := range os.Environ() {
		name, value, _ := strings.Cut(entry, "=")
		env[name] = value
	}
	remote := TakeRemote(env)
	if remote.URL == "" {
		return nil, Mistake(label, errors.New("--remote takes its address from "+urlVariable+", which is not set"))
	}
	final := func(text string) string { return reference().ReplaceAllString(text, "$$$0") }
	headers := map[string]string{}
	for name, value := range remote.Headers {
		headers[name] = final(value)
	}
	for name, variable := range remote.HeadersFrom {
		if strings.TrimSpace(os.Getenv(variable)) != "" {
			maps.DeleteFunc(headers, func(other, _ string) bool { return strings.EqualFold(other, name) })
			headers[name] = "${" + variable + "}"
		}
	}
	if remote.BearerFrom != "" {
		maps.DeleteFunc(headers, func(other, _ string) bool { return strings.EqualFold(other, "Authorization") })
		headers["Authorization"] = "Bearer ${" + remote.BearerFrom + "}"
	}
	// The client sent these headers to this address before, so plain HTTP is the person's choice.
	server := &Server{
		Label: label, URL: final(remote.URL), ConnectionID: label,
		Local: strings.HasPrefix(remote.URL, "http:"), Policy: policy,
	}
	return (&File{Connections: map[string]Connection{label: {Headers: headers}}}).Resolve(server)
}
