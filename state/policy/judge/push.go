package judge

import (
	"cmp"
	"slices"
	"strings"

	"proceed-mcp/state/policy"
	"proceed-mcp/state/policy/match"
	"proceed-mcp/state/policy/shell"
)

// judgedPerPush counts towards maxJudgedBytes for each branch, since git is asked about it.
const judgedPerPush = 32 << 10

const plainPushOptions = "-u --set-upstream -q --quiet -v --verbose --progress --no-verify"

// Push is where a repository's settings send a branch.
type Push struct {
	// Local is the branch that is pushed, and Branch is the remote's. Either is empty if it is not known.
	Local, Remote, Branch string
	// Default is the remote's default branch, if that is known.
	Default string
	// Configured says that the remote is one of the repository's own, and Forced that the settings force the push.
	Configured, Forced bool
}

// branches is what a line has done to git's branches so far.
type branches struct {
	// switched says that another branch may be checked out: current, if that is known.
	switched bool
	current  string
	// fetched are the names that a fetch or a pull has asked for.
	// A lease on a branch that is then fetched protects nothing.
	fetched []string
}

// followBranches notes a subcommand that changes what a later push would do.
func (r *programRun) followBranches(subcommand string, parsed arguments) {
	b, folder := &r.branches, r.Folders[0]
	created := parsed.values("-b -B -c -C")
	switch first := parsed.operand(0); {
	case match.Listed("fetch pull", subcommand) && len(parsed.operands) > 1:
		b.fetched = append(b.fetched, texts(parsed.operands[1:])...)
	case match.Listed("fetch pull", subcommand), subcommand == "remote" && first == "update":
		b.fetched = append(b.fetched, "*")
	case subcommand == "branch" && parsed.has("-m -M --move") && len(parsed.operands) == 1:
		b.switched, b.current = true, first
	case subcommand == "rebase" && len(parsed.operands) > 1 && !parsed.has("--onto"):
		b.switched, b.current = true, parsed.operand(1)
	case !match.Listed("checkout switch", subcommand):
	case len(created) > 0:
		// If the branch is there already, the command fails and the line may go on.
		b.switched, b.current = true, created[0].Text
		if r.disk.HasBranch(folder, b.current) && !parsed.has("-B -C") {
			b.current = ""
		}
	case len(parsed.operands) == 1 && r.disk.HasBranch(folder, first):
		b.switched, b.current = true, first
	case len(parsed.operands) == 1 && !r.locate(r.Folders, parsed.operands[0], false).Exists:
		b.switched, b.current = true, ""
	}
}

// gitPush judges each branch that a push may change.
func (r *programRun) gitPush(parsed arguments) {
	remote := cmp.Or(parsed.operand(0), joined(parsed.values("--repo")))
	if match.Listed("heroku dokku", remote) {
		r.markRisky(policy.Deploys)
	}
	if parsed.has("--mirror --prune") {
		r.markRisky(policy.ForcePush)
	}
	refspecs := parsed.operands[min(1, len(parsed.operands)):]
	r.limitIf(policy.RemoteSystem, len(refspecs) > 1 || !parsed.only(plainPushOptions))
	switch {
	case parsed.has("--all --branches --mirror"):
		refspecs = []shell.Word{{Text: "*"}}
	case len(refspecs) == 0 && parsed.has("--tags") && !parsed.has("-f --force"):
	case len(refspecs) == 0:
		refspecs = []shell.Word{{}}
	}
	for _, folder := range r.Folders {
		for _, refspec := range refspecs {
			if r.spend(judgedPerPush) {
				r.pushes(folder, remote, refspec.Text, parsed)
			}
		}
	}
}

// currentBranchCommands are how a line asks git for the branch that is checked out.
var currentBranchCommands = []string{
	"$(git branch --show-current)", "$(git rev-parse --abbrev-ref HEAD)", "$(git symbolic-ref --short HEAD)",
}

// pushes judges one refspec, such as "topic", "+HEAD:main" or ":old". It is empty if the settings choose.
func (r *programRun) pushes(folder, remote, refspec string, parsed arguments) {
	refspec, forced := strings.CutPrefix(refspec, "+")
	source, branch, named := strings.Cut(refspec, ":")
	local := strings.TrimPrefix(source, "refs/heads/")
	isCurrent := refspec == "" || match.Listed("HEAD @", source) || slices.Contains(currentBranchCommands, source)
	if isCurrent {
		source, local = "HEAD", r.branches.current
	}
	to := r.disk.Push(folder, remote, local)
	switch {
	case named:
		to.Branch = strings.TrimPrefix(strings.TrimPrefix(branch, "refs/"), "heads/")
	case isCurrent && r.branches.switched && local == "", refspec == "" && r.act.Limits&policy.UnsafeOption != 0:
		to.Branch = ""
	case refspec != "" && to.Branch == "":
		to.Branch = to.Local
	}
	if strings.ContainsAny(to.Branch, policy.UnknownMarks) {
		to.Branch = ""
	}
	target := to.Remote + "/" + cmp.Or(to.Branch, refspec, "*")
	if to.Branch == "" && refspec == "*" {
		target = to.Remote + "/" + cmp.Or(to.Default, "main")
	}
	isKnownBranch := isCurrent || local == r.branches.current || r.disk.HasBranch(folder, local)
	r.limitIf(policy.RemoteSystem, !to.Configured || !isKnownBranch || to.Branch == "")
	if place := r.disk.Locate(folder, ".", true); !place.Inside || place.Nested {
		target += " from " + cmp.Or(place.Path, "another folder")
	}
	mayBeDefault := to.Branch == "" || to.Branch == to.Default || match.Listed("main master", to.Branch)
	deletes := named && source == "" || parsed.has("-d --delete")
	forced = forced || to.Forced || deletes || parsed.hasExactly("-f --force")
	if !forced && !parsed.has("--force-with-lease") {
		if mayBeDefault {
			r.markSensitive(policy.PushesToDefault, target)
		}
		return
	}
	if deletes {
		source = ""
	}
	if to.Branch != "" {
		r.losesRef("refs/remotes/"+to.Remote+"/"+to.Branch, source)
		r.call.Facts.PushedTo = cmp.Or(r.call.Facts.PushedTo, sensitive("", to.Remote+"/"+to.Branch).Target)
	}
	if forced || mayBeDefault || !r.leaseDropsOnlyOwn(folder, to, source, parsed) {
		r.markRisky(policy.ForcePush)
	} else {
		r.markSensitive(policy.RewritesOwnBranch, target)
	}
}

// leaseDropsOnlyOwn reports whether a lease is sure to drop nobody else's commits.
func (r *programRun) leaseDropsOnlyOwn(folder string, to Push, source string, parsed arguments) bool {
	// With ":" the lease names a commit of its own, and not the branch as it was last seen.
	if !to.Configured || strings.Contains(joined(parsed.values("--force-with-lease")), ":") ||
		slices.Contains(r.branches.fetched, "*") || slices.Contains(r.branches.fetched, to.Branch) {
		return false
	}
	if r.acted {
		// An earlier command may have dropped any commit that is the branch's own.
		source = ""
	}
	return !r.disk.DropsOthers(folder, to, source)
}
