package git

import (
	"context"
	"crypto/sha1"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"hash"
	"io"
	"io/fs"
	"strings"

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
	cmd := r.command(ctx, "cat-file", "blob", id)
	cmd.Stdout = to
	return run(ctx, cmd)
}

// CopyCheckedOut writes content as a checkout to a path would, with the line ends that the settings ask for.
// It fails for a file that needs a filter, such as Git LFS.
func (r *Repository) CopyCheckedOut(ctx context.Context, to io.Writer, id, path string) error {
	out, err := r.output(ctx, "check-attr", "-z", "filter", "--", "./"+path)
	if err != nil {
		return err
	}
	if !strings.HasSuffix(out, "\x00unspecified\x00") && !strings.HasSuffix(out, "\x00unset\x00") {
		return errors.New("only git can check it out, since it needs a filter")
	}
	// Git reports a filter that is named "unset" or "unspecified" just like none.
	var args []string
	for _, name := range []string{"unset", "unspecified"} {
		args = append(args, "-c", "filter."+name+".smudge=", "-c", "filter."+name+".process=")
	}
	cmd := r.command(ctx, append(args, "cat-file", "--filters", "--path="+path, id)...)
	cmd.Stdout = to
	return run(ctx, cmd)
}
