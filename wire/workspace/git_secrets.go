package workspace

import (
	"context"
	"errors"
	"os/exec"
	"path"
	"slices"
	"strconv"
	"strings"
	"time"

	"proceed-mcp/state/policy/judge"
	"proceed-mcp/wire/git"
)

// gitTime bounds the search for secrets in a repository. What takes longer may hold one.
const gitTime = time.Second

// GitSecrets implements judge.Disk.
func (d *disk) GitSecrets(folder string, view judge.GitView) (secrets []judge.Secret) {
	repository := d.gitForGrants(folder)
	if repository == nil {
		return nil
	}
	ctx, cancel := context.WithTimeout(context.Background(), gitTime)
	defer cancel()
	root := d.Checkout(folder)
	here, _ := below(root, d.resolve(folder, true))
	var paths []string
	for _, spec := range view.Paths {
		if within, inside := below(root, d.resolve(spec, true)); inside {
			paths = append(paths, within)
		} else if !strings.HasPrefix(spec, ":") {
			paths = append(paths, path.Join(here, spec))
		} else if !strings.HasPrefix(spec, ":!") && !strings.HasPrefix(spec, ":^") &&
			!strings.HasPrefix(spec, ":(exclude)") {
			paths = append(paths, ".")
		}
	}
	names, err := shownByGit(ctx, repository, view, paths)
	if err != nil {
		// The words were misread, or name a revision that the line has yet to fetch. Any tracked secret may be shown.
		names, err = onlySecrets(repository.Listed(ctx, view.Untracked, nil))
	}
	// Where git cannot even list its files, the command fails too.
	if errors.Is(err, context.DeadlineExceeded) || errors.Is(err, exec.ErrNotFound) {
		return []judge.Secret{{Unread: true}}
	}
	for _, name := range names {
		if view.Shows == judge.GitFiles && len(view.Revisions) == 0 {
			secrets = append(secrets, readSecret(root, root+"/"+name))
		} else {
			secrets = append(secrets, judge.Secret{Name: path.Base(name), Unread: true})
		}
	}
	return secrets
}

// gitForGrants returns nil for the guard, which needs no answer that only decides about a grant.
func (d *disk) gitForGrants(folder string) *git.Repository {
	if d.guardEntries != nil || folder == "" {
		return nil
	}
	return git.Find(d.resolve(folder, true))
}

func onlySecrets(names []string, err error) ([]string, error) {
	return slices.DeleteFunc(names, func(name string) bool { return !isSecret("/" + name) }), err
}

// shownByGit lists the secret files whose content a view holds.
func shownByGit(ctx context.Context, repository *git.Repository, view judge.GitView, paths []string) ([]string, error) {
	// "HEAD:a.go" names its file, and so is checked like any path.
	revisions := slices.DeleteFunc(slices.Clone(view.Revisions), func(name string) bool {
		return strings.Contains(name, ":")
	})
	switch {
	case len(revisions) == 0 && len(view.Revisions) > 0 && view.Shows != judge.GitFiles:
		return nil, nil
	case view.Shows == judge.GitCommits:
		return onlySecrets(repository.Touched(ctx, append([]string{"--no-walk"}, revisions...), paths))
	case view.Shows == judge.GitHistory:
		if view.MaxCommits > 0 {
			revisions = append(revisions, "--max-count="+strconv.Itoa(view.MaxCommits))
		}
		return onlySecrets(repository.Touched(ctx, revisions, paths))
	case view.Shows == judge.GitFiles && len(view.Revisions) > 0:
		return onlySecrets(repository.Touched(ctx, revisions, paths))
	}
	names, err := onlySecrets(repository.Listed(ctx, view.Untracked, paths))
	if view.Shows == judge.GitFiles || err != nil {
		return names, err
	}
	if len(names) > 0 {
		files, err := repository.Files(ctx, names...)
		if err != nil || slices.ContainsFunc(files, func(file git.File) bool { return file.State != git.Committed }) {
			return names, err
		}
	}
	if len(revisions) == 0 {
		return nil, nil
	}
	// The commits between two revisions change at least what differs between them.
	ends := append(strings.Split(strings.ReplaceAll(strings.Join(revisions, ".."), "...", ".."), ".."), "HEAD")
	return onlySecrets(repository.Touched(ctx, []string{"--end-of-options", ends[0] + "..." + ends[1]}, paths))
}

// RemoteHasPassword implements judge.Disk.
func (d *disk) RemoteHasPassword(folder string) bool {
	repository := d.gitForGrants(folder)
	if repository == nil {
		return false
	}
	ctx, cancel := context.WithTimeout(context.Background(), gitTime)
	defer cancel()
	config, err := repository.Config(ctx)
	for key, values := range config {
		// The key of a rewrite holds the address that git prints.
		rewritten, isRewrite := strings.CutPrefix(key, "url.")
		if isRewrite && hasPassword(rewritten) ||
			strings.HasPrefix(key, "remote.") && slices.ContainsFunc(values, hasPassword) {
			return true
		}
	}
	return errors.Is(err, context.DeadlineExceeded) || errors.Is(err, exec.ErrNotFound)
}

// hasPassword reports whether an address holds a password, or a token in place of the user's name.
func hasPassword(address string) bool {
	const shortestToken = 20
	_, rest, isURL := strings.Cut(address, "://")
	login, _, hasLogin := strings.Cut(rest, "@")
	return isURL && hasLogin &&
		(strings.Contains(login, ":") || len(login) >= shortestToken && !strings.Contains(login, "/"))
}
