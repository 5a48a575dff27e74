package workspace

import (
	"io/fs"
	"path"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"proceed-mcp/state/approval"
	"proceed-mcp/state/mask"
	"proceed-mcp/state/policy"
	"proceed-mcp/state/policy/judge"
)

// Declared describes the command and the tool call that a question says it is about, or is nil if it names neither.
// They will run on some other machine, so only their words are judged. No allow rule or grant covers them.
func Declared(question *approval.Question) *policy.Call {
	if question.Command == "" && question.Tool == nil {
		return nil
	}
	call := &policy.Call{Home: unseenHome}
	j := judge.New(call, unseenDisk{}, unseenHome)
	if question.Command != "" {
		j.Line(unseenFolder, mask.Show(question.Command))
	}
	if tool := question.Tool; tool != nil {
		j.Tool(unseenFolder, tool.Server, tool.Name, jsontext.Value(mask.Show(tool.Arguments)), "")
	}
	j.GiveUp()
	return j.Finish()
}

// These stand for the caller's folders, so that a rule for migrations/** or ~/.ssh can match.
const unseenFolder, unseenHome = "/its-folder", "/its-home"

// unseenDisk is a disk of which nothing is known.
type unseenDisk struct{}

func (unseenDisk) Locate(folder, name string, _ bool) (place policy.Place) {
	if name == "~" || strings.HasPrefix(name, "~/") {
		name = unseenHome + name[1:]
	}
	if path.IsAbs(name) {
		place.Path = path.Clean(name)
	} else if folder != "" {
		place.Path = path.Join(folder, name)
	}
	if relative, inside := below(unseenFolder, place.Path); inside {
		place.Relative, place.Inside = relative, true
	}
	return place
}

func (unseenDisk) List(string) ([]string, bool)        { return nil, false }
func (unseenDisk) Secrets(string) []judge.Secret       { return nil }
func (unseenDisk) HasBranch(_, _ string) bool          { return false }
func (unseenDisk) Checkout(string) string              { return "" }
func (unseenDisk) Repositories(folder string) []string { return []string{folder} }
func (unseenDisk) WouldLose([]policy.Loss) bool        { return true }

func (unseenDisk) RemoteHasPassword(string) bool                   { return false }
func (unseenDisk) GitSecrets(string, judge.GitView) []judge.Secret { return nil }

func (unseenDisk) TempFolder() string                          { return "/tmp" }
func (unseenDisk) ReadText(string, int) (string, error)        { return "", fs.ErrNotExist }
func (unseenDisk) DropsOthers(string, judge.Push, string) bool { return true }

func (unseenDisk) Push(_, remote, local string) judge.Push {
	return judge.Push{Local: local, Remote: remote}
}
