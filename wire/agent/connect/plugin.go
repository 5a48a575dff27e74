package connect

import (
	"bytes"
	"errors"

	"proceed-mcp/wire/settings"

	"github.com/go-json-experiment/json"
)

// isPlugin reports whether connect wrote the file, as its first line says.
func isPlugin(text []byte) bool {
	first, _, _ := bytes.Cut(text, []byte("\n"))
	return bytes.Contains(first, []byte("proceed-mcp connect"))
}

// pluginFile is a file that is all ours. It gets a backup only if it differs from what connect writes.
func pluginFile(c client) File {
	return File{Path: c.hookFile, allOurs: func(saved []byte) bool {
		started, options := readPlugin(saved)
		return started != nil && options.hooks(c.layout.host).Plugin == string(saved)
	}}
}

func (s Setup) setPlugin(c client) File {
	file := pluginFile(c)
	file.merge = func(text []byte, _ string) ([]byte, notes, error) {
		if len(text) > 0 && !isPlugin(text) {
			return nil, nil, errors.New("it is a plugin that connect did not write, and needs another name")
		}
		return []byte(s.hooks(c.layout.host).Plugin), nil, nil
	}
	return file
}

func removePlugin(c client) File {
	file := pluginFile(c)
	file.Optional, file.undo = true, func(change *Change) error {
		if text, _ := settings.Decode(change.before); isPlugin(text) {
			change.Needed, change.Deletes, change.Notes = true, true, notes{"The plugin goes."}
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
