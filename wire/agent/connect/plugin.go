package connect

import (
	"bytes"
	"errors"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"proceed-mcp/wire/agent/hook"
)

// isPlugin reports whether connect wrote the file, as its first line says.
func isPlugin(text []byte) bool {
	first, _, _ := bytes.Cut(text, []byte("\n"))
	return bytes.Contains(first, []byte("proceed-mcp connect"))
}

// pluginFile is a file that is all ours. It gets a backup only if the person has changed it.
func pluginFile(c client) File {
	return File{Path: c.hookFile, allOurs: func(text []byte) bool {
		_, untouched := pluginSetup(text, c.layout.host)
		return untouched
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
		if isPlugin(change.before) {
			change.Needed, change.Deletes, change.Notes = true, true, notes{"The plugin goes."}
		}
		return nil
	}
	return file
}

// pluginLaunch finds the hook's command in the plugin, where it is a JSON array.
func pluginLaunch(text []byte) *launch {
	for rest, found := text, isPlugin(text); found; _, rest, found = bytes.Cut(rest, []byte(`[`)) {
		var words []string
		line, _, _ := bytes.Cut(rest, []byte("\n"))
		if json.UnmarshalDecode(jsontext.NewDecoder(bytes.NewBuffer(append([]byte("["), line...))), &words) == nil && launchOf(words) != nil {
			return launchOf(words)
		}
	}
	return nil
}

// pluginSetup finds the options with which connect writes just this text.
func pluginSetup(text []byte, host hook.Host) (_ Setup, found bool) {
	if started := pluginLaunch(text); started != nil {
		for _, choice := range (Setup{Program: started.program, StateDir: started.stateDir, Owner: started.owner}).withEachHookOption() {
			if choice.hooks(host).Plugin == string(text) {
				return choice, true
			}
		}
	}
	return Setup{}, false
}
