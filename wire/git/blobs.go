package git

import (
	"bufio"
	"context"
	"crypto/sha1"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"hash"
	"io"
	"io/fs"
	"os/exec"
	"runtime"
	"slices"
	"strings"
	"sync"

	"proceed-mcp/state/snapshot"
)

// NewHash starts the id of content of some size, in the same format as another id.
func NewHash(like string, size int64) hash.Hash {
	sum := sha1.New()
	if len(like) == 2*sha256.Size {
		sum = sha256.New()
	}
	fmt.Fprintf(sum, "blob %d\x00", size)
	return sum
}

// Holds reports whether a file or a link has exactly the content with this id. One that cannot be read has not.
func Holds(ctx context.Context, path string, info fs.FileInfo, id string) bool {
	sum := NewHash(id, info.Size())
	return snapshot.CopyFile(ctx, sum, path, info.Mode()) == nil && hex.EncodeToString(sum.Sum(nil)) == id
}

// Has says which of some ids the repository has content for, whether or not a ref holds it.
func (r *Repository) Has(ctx context.Context, ids []string) (map[string]bool, error) {
	var out strings.Builder
	cmd := r.command(ctx, "cat-file", "--buffer", "--batch-check=%(objectname)")
	cmd.Stdin, cmd.Stdout = strings.NewReader(strings.Join(ids, "\n")+"\n"), &out
	err := run(ctx, cmd)
	has := map[string]bool{}
	// The line for any other id ends in " missing".
	for _, line := range records(out.String(), "\n") {
		has[line] = true
	}
	return has, err
}

// CopyBlob writes content as git stores it.
func (r *Repository) CopyBlob(ctx context.Context, to io.Writer, id string) error {
	blobs := r.Blobs(ctx)
	defer blobs.Close()
	return blobs.Copy(to, id)
}

// Blobs reads many contents through one process. It is safe for concurrent use.
type Blobs struct {
	mu  sync.Mutex
	cmd *exec.Cmd
	ask io.WriteCloser
	out io.ReadCloser
	// answers is nil until the process has started.
	answers *bufio.Reader
	command func() *exec.Cmd
}

// Blobs starts nothing until content is wanted.
func (r *Repository) Blobs(ctx context.Context) *Blobs {
	return &Blobs{command: func() *exec.Cmd { return r.command(ctx, "cat-file", "--batch") }}
}

// Copy writes content as git stores it, and checks it against its id. After an error, what it wrote must not be used.
func (b *Blobs) Copy(to io.Writer, id string) error {
	b.mu.Lock()
	defer b.mu.Unlock()
	err := b.copy(to, id)
	if err != nil {
		b.Close() // Its next answer may begin anywhere.
	}
	return err
}

func (b *Blobs) copy(to io.Writer, id string) error {
	if b.answers == nil {
		b.cmd = b.command()
		b.ask, _ = b.cmd.StdinPipe() // Without a pipe, nothing starts either.
		b.out, _ = b.cmd.StdoutPipe()
		if err := b.cmd.Start(); err != nil {
			return err
		}
		b.answers = bufio.NewReader(b.out)
	}
	_, _ = fmt.Fprintln(b.ask, id) // If git has ended, there is no answer.
	heading, _ := b.answers.ReadString('\n')
	var size int64
	if _, err := fmt.Sscanf(heading, id+" blob %d", &size); err != nil {
		return errors.New("git has no copy of it")
	}
	sum := NewHash(id, size)
	if _, err := io.CopyN(io.MultiWriter(to, sum), b.answers, size); err != nil {
		return err
	}
	if hex.EncodeToString(sum.Sum(nil)) != id {
		return errors.New("git's copy is damaged")
	}
	_, err := b.answers.Discard(len("\n"))
	return err
}

// Close ends the process.
func (b *Blobs) Close() {
	if b.answers != nil {
		_, _, _ = b.ask.Close(), b.out.Close(), b.cmd.Wait()
		b.answers = nil
	}
}

// Conversion is what a checkout does to a file's content.
type Conversion int

const (
	// AsStored leaves it as it is.
	AsStored Conversion = iota
	// ByGit may change its line ends or its encoding.
	ByGit
	// ByFilter runs a program, such as Git LFS.
	ByFilter
)

// Conversions says what a checkout would do to each of some paths from the root.
func (r *Repository) Conversions(ctx context.Context, paths []string) (map[string]Conversion, error) {
	config, err := r.Config(ctx)
	if err != nil {
		return nil, err
	}
	conversions := map[string]Conversion{}
	if config.isOn("core.autocrlf") && config.last("core.autocrlf") != "input" ||
		config.last("core.eol") == "crlf" || runtime.GOOS == "windows" {
		for _, path := range paths {
			conversions[path] = ByGit
		}
	}
	var out strings.Builder
	cmd := r.command(ctx, "check-attr", "-z", "--stdin", "--all")
	cmd.Stdin, cmd.Stdout = strings.NewReader(strings.Join(paths, "\x00")+"\x00"), &out
	err = run(ctx, cmd)
	for fields := records(out.String(), "\x00"); len(fields) >= 3; fields = fields[3:] {
		switch path, name, value := fields[0], fields[1], fields[2]; {
		case name == "filter" &&
			(value != "unset" || slices.Contains(config.subsections("filter", "smudge", "process"), value)):
			conversions[path] = ByFilter
		case name == "eol" && value != "lf", name == "ident", name == "working-tree-encoding":
			conversions[path] = max(conversions[path], ByGit)
		}
	}
	return conversions, err
}

// CopyConverted writes content as a checkout to a path would. It is not for a path whose Conversion is ByFilter.
func (r *Repository) CopyConverted(ctx context.Context, to io.Writer, id, path string) error {
	cmd := r.command(ctx, "cat-file", "--filters", "--path="+path, id)
	cmd.Stdout = to
	return run(ctx, cmd)
}
