package undo

import (
	"context"
	"errors"
	"fmt"
	"io"

	"proceed-mcp/wire/git"
)

// committedFiles gets from one checkout the files that a snapshot only remembers.
type committedFiles struct {
	// repository is nil if it is gone.
	repository *git.Repository
	blobs      *git.Blobs
	// unconverted are the paths of which only git's form is known.
	unconverted []string
	conversions map[string]git.Conversion
	err         error
}

func openRepositories(ctx context.Context, changes []Change) map[string]*committedFiles {
	all := map[string]*committedFiles{}
	for _, change := range changes {
		if !change.Content.IsZero() {
			continue
		}
		from := remember(all, change.Repository, func() *committedFiles {
			return &committedFiles{repository: git.At(change.Repository)}
		})
		if change.fromCommit && change.Mode.IsRegular() {
			from.unconverted = append(from.unconverted, relative(change.Repository, change.Path))
		}
	}
	for _, from := range all {
		if from.repository == nil {
			from.err = fmt.Errorf("only git had it, and %w", errNoRepository)
			continue
		}
		from.blobs = from.repository.Blobs(ctx)
		if len(from.unconverted) > 0 {
			from.conversions, from.err = from.repository.Conversions(ctx, from.unconverted)
		}
	}
	return all
}

func (c *committedFiles) copy(ctx context.Context, to io.Writer, change Change) error {
	if c.err != nil {
		return c.err
	}
	switch name := relative(c.repository.Root, change.Path); c.conversions[name] {
	case git.ByFilter:
		return errors.New("it needs one of git's filters; get it back with git restore")
	case git.ByGit:
		return c.repository.CopyConverted(ctx, to, change.Object, name)
	default:
		return c.blobs.Copy(to, change.Object)
	}
}

func (c *committedFiles) close() {
	if c.blobs != nil {
		c.blobs.Close()
	}
}
