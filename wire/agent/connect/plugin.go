package connect

import (
	"bytes"
	_ "embed"
	"errors"
	"strings"
	"unicode/utf8"

	"proceed-mcp/wire/settings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// pluginStart begins every plugin. It runs the hook, for the client's own part to use.
//
//go:embed plugin.js
var pluginStart string

// isPlugin reports whether connect wrote the file, as its first line says.
func isPlugin(text []byte) bool {
	first, _, _ := bytes.Cut(text, []byte("\n"))
	return bytes.Contains(first, []byte("proceed-mcp connect"))
}

// pluginFile is a file that is all ours. It gets a backup only if it differs from what connect writes.
func pluginFile(c Client) File {
	return File{Path: c.HookFile, allOurs: func(saved []byte) bool {
		started, options := readPlugin(saved)
		return started != nil && options.pluginText(c) == string(saved)
	}}
}

func (s Setup) setPlugin(c Client) File {
	file := pluginFile(c)
	file.merge = func(text []byte, _ string) ([]byte, Notes, error) {
		if !utf8.ValidString(s.Program + s.StateDir) {
			return nil, nil, errors.New("a path is not UTF-8 text")
		}
		if len(text) > 0 && !isPlugin(text) {
			return nil, nil, errors.New("it is a plugin that connect did not write, and needs another name")
		}
		return []byte(s.pluginText(c)), nil, nil
	}
	return file
}

func removePlugin(c Client) File {
	file := pluginFile(c)
	file.Optional, file.undo = true, func(change *Change) error {
		if text, _ := settings.Decode(change.before); isPlugin(text) {
			change.Needed, change.Deletes, change.Notes = true, true, Notes{"The plugin goes."}
		}
		return nil
	}
	return file
}

// readPlugin finds the hook's command, or nil, and the setup that the plugin was written with.
// It reads only those two constants, since a formatter, git or another release may have changed the rest.
func readPlugin(saved []byte) (*launch, Setup) {
	text, _ := settings.Decode(saved) // Other text is not ours.
	_, constants, _ := bytes.Cut(text, []byte("const command"))
	command, options, _ := bytes.Cut(constants, []byte("const options"))
	var words []string
	if !isPlugin(text) || json.Unmarshal(settings.StandardJSON(bytes.Trim(command, "=; \t\r\n")), &words) != nil {
		return nil, Setup{}
	}
	started := launchOf(words)
	if started == nil {
		return nil, Setup{}
	}
	options, _, _ = bytes.Cut(options, []byte("}"))
	return started, Setup{
		Program: started.program, StateDir: started.stateDir, Owner: started.owner,
		Guard: bytes.Contains(options, []byte("--guard")), Follow: bytes.Contains(options, []byte("--follow")),
	}
}

// pluginText fills in the plugin's start: COMMAND becomes the hook's words, and OPTIONS its flags for each job.
func (s Setup) pluginText(c Client) string {
	var flags struct {
		Ask    []string `json:"ask"`
		Guard  []string `json:"guard,omitzero"`
		Follow []string `json:"follow,omitzero"`
	}
	flags.Ask = askFlags()
	if s.Guard {
		flags.Guard = askFlags("--guard")
	}
	if s.Follow {
		flags.Follow = followFlags()
	}
	// setPlugin refuses a path that is not text.
	command, _ := json.Marshal(s.hookWords(c), jsontext.SpaceAfterComma(true))
	options, _ := json.Marshal(flags, jsontext.SpaceAfterComma(true), jsontext.SpaceAfterColon(true))
	return strings.NewReplacer("COMMAND", string(command), "OPTIONS", string(options)).Replace(pluginStart) + c.Plugin
}
