// Package servers reads the servers file, and holds the policy that gate and hosted share.
package servers

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"reflect"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/tailscale/hujson"

	"proceed-mcp/state/approval"
	"proceed-mcp/state/fault"
	"proceed-mcp/state/textfile"
)

// File is a servers file.
type File struct {
	Servers     []Server              `json:"servers"`
	Connections map[string]Connection `json:"connections"`
}

// Server is one MCP server as written, with its variables unexpanded.
type Server struct {
	Label       string `json:"server_label"`
	Description string `json:"server_description"`

	Command string            `json:"command"`
	Args    []string          `json:"args"`
	Env     map[string]string `json:"env"`

	URL          string `json:"server_url"`
	ConnectionID string `json:"project_connection_id"`
	// Local marks a URL that a hosted agent cannot reach.
	Local bool `json:"local"`

	Policy
}

// Connection is how to authenticate to a remote server.
type Connection struct {
	Headers map[string]string `json:"headers"`
}

const (
	maxFileBytes = 1 << 20
	example      = `{"servers":[{"server_label":"files","command":"..."}]}`
)

// Load reads and checks a servers file. Its errors name the line or the field, and quote no value that may be secret.
func Load(path string) (*File, error) {
	saved, err := readAtMost(path, maxFileBytes+1)
	if err != nil {
		return nil, fault.New(fault.InvalidArgument, "cannot read the servers file: %v; check --servers", err)
	}
	file, err := parse(saved)
	if err != nil {
		return nil, fault.New(fault.InvalidArgument, "%s: %v", path, err)
	}
	return file, nil
}

func readAtMost(path string, limit int64) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return io.ReadAll(io.LimitReader(file, limit))
}

func parse(saved []byte) (*File, error) {
	if len(saved) > maxFileBytes {
		return nil, errors.New("it is larger than 1 MiB; check --servers")
	}
	text, err := textfile.Decode(saved)
	if err != nil {
		return nil, err
	}
	if len(bytes.TrimSpace(text)) == 0 {
		return nil, errors.New("it is empty; write " + example)
	}
	// Comments and trailing commas become spaces, so offsets still give the right line.
	text, err = hujson.Standardize(append(text, '\n'))
	if err != nil {
		problem := strings.TrimPrefix(err.Error(), "hujson: ")
		if place, _, quotesValue := strings.Cut(problem, "invalid literal"); quotesValue {
			return nil, fmt.Errorf(`%sthis is not a JSON value; put text in straight double quotes, and write \ as \\`,
				place)
		}
		return nil, fmt.Errorf("%s; correct the JSON there", problem)
	}
	var file File
	if err := json.Unmarshal(text, &file, json.RejectUnknownMembers(true)); err != nil {
		return nil, locate(text, err)
	}
	return &file, file.validate()
}

func locate(text []byte, err error) error {
	line := func(offset int64) int { return 1 + bytes.Count(text[:offset], []byte("\n")) }
	if syntactic, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
		return fmt.Errorf("line %d: %s: %w; correct the JSON there", line(syntactic.ByteOffset),
			syntactic.JSONPointer, syntactic.Err)
	}
	semantic, ok := errors.AsType[*json.SemanticError](err)
	if !ok {
		return err
	}
	place := fmt.Sprintf("line %d: %s", line(semantic.ByteOffset), semantic.JSONPointer)
	if wrong, ok := errors.AsType[wrongForm](err); ok {
		return fmt.Errorf("%s %w", place, wrong)
	}
	switch {
	case semantic.JSONPointer == "":
		return errors.New("it must be an object like " + example)
	case errors.Is(err, json.ErrUnknownName):
		return fmt.Errorf("%s is an unknown key; the keys here are %s", place,
			strings.Join(keys(semantic.GoType), ", "))
	default:
		kinds := map[reflect.Kind]string{
			reflect.String: "a string", reflect.Bool: "true or false", reflect.Slice: "a list",
			reflect.Map: "an object", reflect.Struct: "an object",
		}
		return fmt.Errorf("%s must be %s", place, kinds[semantic.GoType.Kind()])
	}
}

func keys(object reflect.Type) (names []string) {
	for _, field := range reflect.VisibleFields(object) {
		if name := field.Tag.Get("json"); name != "" {
			names = append(names, name)
		}
	}
	return names
}

func (f *File) validate() error {
	if len(f.Servers) == 0 {
		return errors.New("it lists no servers; write " + example)
	}
	taken := map[string]bool{}
	for i := range f.Servers {
		server := &f.Servers[i]
		if err := server.validate(); err != nil {
			return fmt.Errorf("/servers/%d %w", i, err)
		}
		if taken[server.Label] {
			return fmt.Errorf("/servers/%d repeats the server_label %q; give each server its own", i, server.Label)
		}
		taken[server.Label] = true
	}
	return nil
}

func (s *Server) validate() error {
	switch {
	case s.Label == "" || utf8.RuneCountInString(s.Label) > approval.MaxLabel:
		return fmt.Errorf("needs a server_label of 1 to %d characters", approval.MaxLabel)
	case (s.Command == "") == (s.URL == ""):
		return errors.New("needs a command or a server_url, and not both")
	case s.URL != "" && (len(s.Args) > 0 || len(s.Env) > 0):
		return errors.New("has a server_url, so it takes no args or env; headers go in a connection")
	case s.Command != "" && s.ConnectionID != "":
		return errors.New("has a command, so it takes no project_connection_id; pass credentials in env")
	}
	return nil
}

// Choose returns the server with this label. An empty label stands for the only server.
func (f *File) Choose(label string) (*Server, error) {
	if label == "" && len(f.Servers) == 1 {
		return &f.Servers[0], nil
	}
	var labels []string
	for _, server := range f.Servers {
		labels = append(labels, server.Label)
	}
	if i := slices.Index(labels, label); i >= 0 {
		return &f.Servers[i], nil
	}
	problem := fmt.Sprintf("has no server_label %q", label)
	if label == "" {
		problem = "lists several servers"
	}
	return nil, fault.New(fault.InvalidArgument, "the servers file %s; give --label one of %s", problem,
		strings.Join(labels, ", "))
}
