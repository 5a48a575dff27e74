package programs

import (
	"bytes"
	"embed"
	"fmt"
	"path"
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

// fileByName is read from the first line of each file.
var fileByName = sync.OnceValue(func() map[string]string {
	const usualCount = 800
	index := make(map[string]string, usualCount)
	entries, _ := files.ReadDir("files") // The folder is embedded.
	for _, entry := range entries {
		file := strings.TrimSuffix(entry.Name(), ".toml")
		for name := range strings.FieldsSeq(namesIn(file)) {
			index[name] = file
		}
	}
	return index
})

// namesIn returns nothing if there is no such file.
func namesIn(file string) string {
	text, _ := files.ReadFile("files/" + file + ".toml")
	line, _, _ := bytes.Cut(text, []byte("\"\n"))
	return strings.TrimPrefix(string(line), `names = "`)
}

// Lookup finds a program by its BaseName, with or without a version: "helm3", "python3.12", "gcc-14", "mkfs.ext4".
// It never returns nil.
func Lookup(base string) *Program {
	// Most programs give their file its name, which spares the index.
	if match.Listed(namesIn(base), base) {
		return load(base)
	}
	for _, name := range []string{base, WithoutVersion(base)} {
		if file, found := fileByName()[name]; found {
			return load(file)
		}
	}
	return &unknown
}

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
