package link

import (
	"slices"

	"proceed-mcp/state/approval"
	"proceed-mcp/state/mask"
	"proceed-mcp/state/secretfile"
	"proceed-mcp/wire/secrets"
)

// knownSecrets returns those of this process's and its project's secrets that a prompt or more texts hold.
// The broker gets their text with the prompt anyway, and no other secret is sent.
func (p *Prompt) knownSecrets(texts ...string) []string {
	texts = append(texts, p.Texts()...)
	projects := []string{p.Session.Project}
	if p.Call != nil {
		projects = append([]string{p.Call.Project}, p.Call.Aliases...) // A worktree has files of its own.
		for _, text := range p.Call.Facts.Texts() {
			texts = append(texts, *text)
		}
	}
	var known []string
	for _, project := range projects {
		known = append(known, mask.Among(secrets.Of(project), texts...)...)
	}
	slices.Sort(known)
	return slices.Compact(known)
}

// MaskHints says what is known of an ask's details, for finding the secrets in them.
func (c *Call) MaskHints() mask.Hints {
	format := c.Question.Format
	hints := mask.Hints{Known: c.Secrets, Data: format != approval.Command, Message: c.Question.Origin.IsMessage()}
	if c.ToolCall == nil {
		return hints
	}
	var files []string
	for _, act := range c.ToolCall.Acts {
		switch {
		case act.Tool != nil:
			hints.Tool = act.Tool.Name
		case len(act.Words) > 0:
			hints.Data = false
		case act.File != nil && secretfile.Is(act.File.Named): // a link called .env
			files = append(files, act.File.Named)
		case act.File != nil:
			files = append(files, act.File.Path)
		}
	}
	files = slices.Compact(files)
	if len(files) == 1 && format != approval.JSON {
		hints.File = files[0]
	}
	return hints
}
