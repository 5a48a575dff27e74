package git

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"
	"time"

	"proceed-mcp/state/home"
)

// defaultTimeout bounds a question whose context has no deadline.
const defaultTimeout = 10 * time.Second

// command prepares git so that it runs no hook or monitor, fetches no missing object, and refreshes no index.
func (r *Repository) command(ctx context.Context, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, "git", append([]string{
		"--no-pager", "--no-optional-locks", "--no-replace-objects", "--work-tree=.",
		"-c", "core.fsmonitor=", "-c", "core.hooksPath=" + os.DevNull,
	}, args...)...)
	cmd.Dir = r.Root
	// This also bounds the reading of what git has left in its pipes, which can be slow on a busy machine.
	cmd.WaitDelay = 2 * time.Second
	// A variable such as GIT_DIR or GIT_INDEX_FILE would make git answer about something else.
	cmd.Env = slices.DeleteFunc(home.ChildEnviron(), func(entry string) bool {
		return strings.HasPrefix(entry, "GIT_") && !strings.HasPrefix(entry, "GIT_CONFIG_")
	})
	cmd.Env = append(cmd.Env, "GIT_NO_LAZY_FETCH=1", "GIT_ALLOW_PROTOCOL=", "LC_ALL=C",
		"GIT_TRACE2=0", "GIT_TRACE2_EVENT=0", "GIT_TRACE2_PERF=0")
	return cmd
}

// output runs git to its end.
func (r *Repository) output(ctx context.Context, args ...string) (string, error) {
	if _, bounded := ctx.Deadline(); !bounded {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, defaultTimeout)
		defer cancel()
	}
	var out strings.Builder
	cmd := r.command(ctx, args...)
	cmd.Stdout = &out
	err := run(ctx, cmd)
	return out.String(), err
}

func (r *Repository) line(ctx context.Context, args ...string) (string, error) {
	out, err := r.output(ctx, args...)
	return strings.TrimSuffix(out, "\n"), err
}

// run gives git's first complaint as the error.
func run(ctx context.Context, cmd *exec.Cmd) error {
	var complaints bytes.Buffer
	cmd.Stderr = &complaints
	err := cmd.Run()
	complaint, _, _ := strings.Cut(complaints.String(), "\n")
	switch {
	case err == nil:
		return nil
	case ctx.Err() != nil:
		return fmt.Errorf("git did not answer in time: %w", ctx.Err())
	case complaint != "":
		return fmt.Errorf("git: %s (%w)", strings.TrimPrefix(complaint, "fatal: "), err)
	default:
		return fmt.Errorf("git: %w", err)
	}
}

// saysNo reports whether git ended with 1, which is how several of its commands answer no.
func saysNo(err error) bool {
	exit, ok := errors.AsType[*exec.ExitError](err)
	return ok && exit.ExitCode() == 1
}

// records splits output in which each record ends with end.
func records(out, end string) []string {
	if out == "" {
		return nil
	}
	return strings.Split(strings.TrimSuffix(out, end), end)
}
