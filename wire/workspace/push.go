package workspace

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"proceed-mcp/state/policy/judge"
	"proceed-mcp/wire/git"
)

// Push implements judge.Disk.
func (d *disk) Push(folder, remote, local string) judge.Push {
	push := judge.Push{Local: local, Remote: cmp.Or(remote, "origin")}
	repository := git.Find(folder)
	if folder == "" || repository == nil {
		return push
	}
	ctx, cancel := context.WithTimeout(context.Background(), surveyTime)
	defer cancel()
	push.Local = cmp.Or(local, repository.Branch())
	if config, err := repository.Config(ctx); err == nil {
		to := config.Push(remote, push.Local)
		push.Remote, push.Branch, push.Forced = cmp.Or(to.Remote, push.Remote), to.Branch, to.Forced
		push.Configured = slices.Contains(config.Remotes(), push.Remote)
	}
	push.Default = repository.RemoteHead(push.Remote)
	return push
}

// DropsOthers implements judge.Disk.
func (d *disk) DropsOthers(folder string, to judge.Push, newTip string) bool {
	repository := git.Find(folder)
	ctx, cancel := context.WithTimeout(context.Background(), surveyTime)
	defer cancel()
	config, err := repository.Config(ctx)
	if err != nil {
		return true
	}
	remotes := "refs/remotes/" + to.Remote + "/"
	// Git refuses a lease on a branch that it has never seen, unless the remote has no such branch either.
	if seen, err := repository.Resolve(ctx, remotes+to.Branch); seen == "" {
		return err != nil
	}
	for _, base := range []string{to.Default, "main", "master"} {
		if newTip == "" && base != "" {
			newTip, _ = repository.Resolve(ctx, remotes+base) // Without one, the next step fails.
		}
	}
	dropped, err := repository.Dropped(ctx, to.Remote, to.Branch, newTip)
	return err != nil || len(dropped) >= git.MaxCommits ||
		slices.ContainsFunc(dropped, func(commit git.Commit) bool {
			return !strings.EqualFold(commit.Email, config.Email())
		})
}
