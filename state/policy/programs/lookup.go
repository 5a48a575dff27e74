package programs

import (
	"bytes"
	"embed"
	"fmt"
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/pelletier/go-toml/v2"

	"proceed-mcp/state/policy/match"
)

//go:embed files/*.toml
var files embed.FS

// unknown stands for every program that has no file.
var unknown Program

// loaded maps the name of a file to its *Program. A hook parses only the files that its line names.
var loaded sync.Map

// heading is the first line of a file.
type heading struct{ file, names string }

var headings = sync.OnceValue(func() []heading {
	entries, _ := files.ReadDir("files") // The folder is embedded.
	all := make([]heading, len(entries))
	line := make([]byte, maxNamesLine)
	for i, entry := range entries {
		file := strings.TrimSuffix(entry.Name(), ".toml")
		all[i] = heading{file, namesIn(file, line)}
	}
	return all
})

const maxNamesLine = 160

// namesIn reads a file's first line into a buffer. It returns nothing if there is no such file.
func namesIn(file string, line []byte) string {
	opened, err := files.Open("files/" + file + ".toml")
	if err != nil {
		return ""
	}
	size, _ := opened.Read(line) // An embedded file neither fails nor needs closing.
	names, _, _ := bytes.Cut(bytes.TrimPrefix(line[:size], []byte(`names = "`)), []byte(`"`))
	return string(names)
}

// Lookup finds a program by its BaseName, with or without a version: "helm3", "python3.12", "gcc-14", "mkfs.ext4".
// It never returns nil.
func Lookup(base string) *Program {
	// Most programs give their file its name, which spares reading the others.
	if match.Listed(namesIn(base, make([]byte, maxNamesLine)), base) {
		return load(base)
	}
	for _, name := range slices.Compact([]string{base, WithoutVersion(base)}) {
		for _, h := range headings() {
			if match.Listed(h.names, name) {
				return load(h.file)
			}
		}
	}
	return &unknown
}

// fileByName takes longer to build than a hook's few look-ups take without it.
var fileByName = sync.OnceValue(func() map[string]string {
	index := map[string]string{}
	for _, h := range headings() {
		for name := range strings.FieldsSeq(h.names) {
			index[name] = h.file
		}
	}
	return index
})

// Named is Lookup for any word of a text: it is quick for one that names no program, and then returns nil.
func Named(word string) *Program {
	base, index := strings.ToLower(word), fileByName()
	file, found := index[base]
	if !found {
		file, found = index[WithoutVersion(base)]
	}
	if !found {
		return nil
	}
	return load(file)
}

// Other holds the uses that apply to every program of the kind Unlisted, beside its own.
func Other() *Program { return load("other") }

func load(file string) *Program {
	if p, found := loaded.Load(file); found {
		return p.(*Program)
	}
	p := &Program{File: file}
	text, _ := files.ReadFile("files/" + file + ".toml") // The callers know that it is there.
	if err := toml.Unmarshal(text, p); err != nil {
		panic(fmt.Sprintf("the embedded file %s.toml is malformed: %v", file, err))
	}
	loaded.Store(file, p)
	return p
}

// BaseName is the name under which the files and the rules know a program: "git" for "C:/bin/Git.exe".
func BaseName(typed string) string {
	base := strings.ToLower(typed[strings.LastIndexAny(typed, `/\`)+1:])
	if extension := path.Ext(base); match.Listed(".exe .cmd .bat", extension) {
		return strings.TrimSuffix(base, extension)
	}
	return base
}

// WithoutVersion turns "pip3.12", "gcc-14" and "helm_v3" into "pip", "gcc" and "helm".
func WithoutVersion(base string) string {
	if strings.HasPrefix(base, "mkfs.") {
		return "mkfs"
	}
	bare := strings.TrimRight(base, "0123456789.")
	if bare == base {
		return base
	}
	for _, mark := range []string{"-v", "_v", "-", "_"} {
		bare = strings.TrimSuffix(bare, mark)
	}
	return bare
}
