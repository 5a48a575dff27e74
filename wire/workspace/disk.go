package workspace

import (
	"bytes"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"time"

	"proceed-mcp/state/policy"
	"proceed-mcp/state/policy/judge"
)

const (
	// maxPathBytes is Linux's limit. A longer path names no file.
	maxPathBytes = 4096
	maxLinks     = 40
	// maxListed bounds the names that globs may go through for one call.
	maxListed = 50_000
	// maxPlaces bounds the answers that Locate keeps. A line asks about the same few paths again and again.
	maxPlaces = 8192
	// maxPackedBytes bounds what one call reads of git's lists of branches.
	maxPackedBytes = 32 << 20
)

// disk is the file system as one call sees it.
type disk struct {
	*Workspace
	// realHome and realState have their links followed.
	realHome, realState string
	project             string
	// common is the repository's own folder, which its worktrees share.
	common string
	// roots are the folders known so far to be in the project. Without a project, the agent's folder is the one.
	roots []string

	places  map[lookup]policy.Place
	entries map[string]entry
	// repositories has the nearest checkout at or above a folder.
	repositories map[string]repository
	listed       int
	packedBytes  int
	// walked counts the folders that were searched for secrets.
	walked  int
	secrets map[string][]judge.Secret
	// temp is nil until tempRoots is asked.
	temp []string
	// searched counts the folders that were searched for the repositories in nested.
	searched   int
	nested     map[string][]string
	surveyEnds time.Time
}

// lookup is the arguments of Locate.
type lookup struct {
	folder, name string
	follow       bool
}

// entry is what is at one path, whose last part is not followed.
type entry struct {
	exists, folder bool
	target         string
	// name is how the disk spells the last part, where that may differ.
	name string
}

func (w *Workspace) disk() *disk {
	d := &disk{
		Workspace: w, places: map[lookup]policy.Place{}, entries: map[string]entry{},
		repositories: map[string]repository{}, secrets: map[string][]judge.Secret{}, nested: map[string][]string{},
	}
	if w.guardEntries != nil {
		d.entries = w.guardEntries
	}
	d.realHome, d.realState = d.resolve(w.home, true), d.resolve(w.stateDir, true)
	d.findProject()
	return d
}

func (d *disk) call() *policy.Call {
	call := &policy.Call{Project: d.project, Home: d.realHome}
	if d.project == "" {
		return call
	}
	// The person may know the project by the path that the agent was started with.
	aliases := []string{d.roots[0]}
	if named, ok := strings.CutSuffix(d.start, strings.TrimPrefix(d.resolve(d.start, true), d.roots[0])); ok {
		if rest, inHome := below(d.home, named); inHome {
			named = path.Join(d.realHome, rest)
		}
		aliases = append(aliases, named)
	}
	call.Aliases = slices.DeleteFunc(slices.Compact(aliases), func(alias string) bool { return alias == d.project })
	return call
}

func (d *disk) entry(name string) entry {
	e, known := d.entries[name]
	if known {
		return e
	}
	if info, err := os.Lstat(name); err == nil {
		e = entry{exists: true, folder: info.IsDir(), name: storedName(name)}
		// A Windows junction is irregular.
		if info.Mode()&(fs.ModeSymlink|fs.ModeIrregular) != 0 {
			target, _ := os.Readlink(name) // What is not a link has no target.
			e.target = filepath.ToSlash(target)
		}
	}
	d.entries[name] = e
	return e
}

// splitRoot cuts "/" or "C:/" from an absolute path. A drive is never in the project on other systems either.
func splitRoot(name string) (root, rest string) {
	volume := filepath.VolumeName(name)
	if strings.Index(name, ":/") == 1 {
		volume = strings.ToUpper(name[:2])
	}
	if rest, ok := strings.CutPrefix(name[len(volume):], "/"); ok || volume != "" {
		return filepath.ToSlash(volume) + "/", rest
	}
	return "", name
}

// resolve follows the links in an absolute path as the system would, though its end need not exist.
// It returns "" if it cannot tell where the path leads.
func (d *disk) resolve(name string, follow bool) string {
	root, rest := splitRoot(name)
	if root == "" || len(name) > maxPathBytes {
		return ""
	}
	resolved, missing := []byte(root), 0
	for links := 0; rest != ""; {
		var part string
		part, rest, _ = strings.Cut(rest, "/")
		part, certain := plainName(part, rest == "")
		parent := len(resolved)
		switch {
		case !certain:
			return ""
		case part == "" || part == ".":
			continue
		case part == "..":
			resolved = resolved[:max(bytes.LastIndexByte(resolved, '/'), len(root))]
			missing = max(missing-1, 0)
			continue
		case parent > len(root):
			resolved = append(resolved, '/')
		}
		resolved = append(resolved, part...)
		e, known := d.entries[string(resolved)] // Here the conversion copies nothing.
		if !known && missing == 0 {
			e = d.entry(string(resolved))
		}
		if e.name != "" {
			resolved = append(resolved[:len(resolved)-len(part)], e.name...)
		}
		switch {
		case !e.exists && rest != "" && mayBeShortName(part):
			// An earlier command of the line may make the folder that gets this name.
			return ""
		case !e.exists:
			missing++
		case e.target != "" && (follow || rest != ""):
			// The links under /proc lead elsewhere for each process.
			links++
			if links > maxLinks || strings.HasPrefix(string(resolved), "/proc/") {
				return ""
			}
			targetRoot, targetRest := splitRoot(e.target)
			resolved, rest = resolved[:parent], targetRest+"/"+rest
			if targetRoot != "" {
				root, resolved = targetRoot, []byte(targetRoot)
			}
		}
	}
	return string(resolved)
}

// below returns the path of name within folder.
func below(folder, name string) (relative string, ok bool) {
	if name == folder {
		return ".", folder != ""
	}
	relative, ok = strings.CutPrefix(name, strings.TrimSuffix(folder, "/")+"/")
	return relative, ok && folder != ""
}

// Locate implements judge.Disk. It takes a leading ~ for the home folder, as many programs do.
func (d *disk) Locate(folder, name string, follow bool) policy.Place {
	key := lookup{folder, name, follow}
	place, known := d.places[key]
	if !known {
		if len(d.places) == maxPlaces {
			clear(d.places)
		}
		place = d.locate(folder, name, follow)
		d.places[key] = place
	}
	return place
}

func (d *disk) locate(folder, name string, follow bool) policy.Place {
	if runtime.GOOS == "windows" {
		name = withDrive(filepath.ToSlash(name))
	}
	if name == "~" || strings.HasPrefix(name, "~/") {
		folder, name = d.home, "."+name[1:]
	}
	if len(name) > maxPathBytes {
		return policy.Place{}
	}
	if root, _ := splitRoot(name); root == "" {
		if folder == "" {
			return policy.Place{}
		}
		name = folder + "/" + name
	}
	resolved := d.resolve(name, follow || strings.HasSuffix(name, "/"))
	if resolved == "" {
		return policy.Place{}
	}
	e := d.entry(resolved)
	place := policy.Place{File: policy.File{Path: resolved}, Exists: e.exists, Folder: e.folder, Link: e.target != ""}
	place.Relative, place.Inside = d.inProject(resolved)
	if place.Inside {
		found := d.repository(resolved)
		place.Nested = found.common != d.common && len(found.root) > len(d.roots[0])
	}
	named := path.Clean(name)
	protected := d.protectionOf(resolved)
	if named != resolved {
		protected = max(protected, d.protectionOf(named))
	}
	place.Protected, place.Readable = protected != unprotected, d.isReadable(place, protected)
	place.Secret = protected == asSecret
	if !place.Inside {
		d.markScratch(&place)
	}
	_, holdsState := below(resolved, d.realState)
	place.HoldsProtected = holdsState && place.Relative != "." || holdsProtected(resolved)
	if named != resolved {
		place.Named = named
		if place.Inside || strings.HasPrefix(named, d.folder) {
			// The links that lead to the agent's folder are followed, so that the name can be made
			// relative to the project.
			if rest, ok := below(d.folder, named); ok {
				named = path.Join(d.resolve(d.folder, true), rest)
			}
			if relative, inside := d.inProject(named); inside {
				place.Named = relative
			}
		}
	}
	return place
}

// withDrive turns Git Bash's /c/Users, and the long form //?/C:/Users, into C:/Users.
func withDrive(name string) string {
	if rest, long := strings.CutPrefix(name, "//?/"); long && strings.Index(rest, ":/") == 1 {
		return rest
	}
	if len(name) > 2 && name[0] == '/' && name[2] == '/' {
		return name[1:2] + ":" + name[2:]
	}
	return name
}

// List implements shell.Disk.
func (d *disk) List(folder string) (names []string, ok bool) {
	d.listed++
	if d.listed > maxListed {
		return nil, false
	}
	if !d.entry(folder).folder {
		return nil, true
	}
	opened, err := os.Open(folder)
	if err != nil {
		// The shell cannot list it either.
		return nil, true
	}
	defer opened.Close()
	for d.listed <= maxListed {
		batch, err := opened.ReadDir(1024)
		for _, found := range batch {
			names = append(names, found.Name())
			// The listing says what most files are, which spares a look at each.
			if found.Type().IsRegular() {
				d.entries[path.Join(folder, found.Name())] = entry{exists: true}
			}
		}
		d.listed += len(batch)
		if err != nil {
			break
		}
	}
	slices.Sort(names)
	return names, d.listed <= maxListed
}
