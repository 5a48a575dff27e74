package approval

import (
	"cmp"
	"net/url"
	"slices"
	"strings"
	"unicode"

	"proceed-mcp/state/fault"
	"proceed-mcp/state/mask"
	"proceed-mcp/state/policy"
)

// MaxLink is short enough for any card to show the link in full.
const MaxLink = 500

// Declared is what a caller of ask or of the API says that its question is about. Unlike a captured call it is stored,
// since rules must see it when its caller has long gone.
type Declared struct {
	Command string `json:"command,omitzero"`
	Tool    *Tool  `json:"tool,omitzero"`
	Link    string `json:"link,omitzero"`
}

// Tool is a call of a tool. Arguments is a JSON object, laid out for a person.
type Tool struct {
	Server    string `json:"server"`
	Name      string `json:"name"`
	Arguments string `json:"arguments"`
}

// declaredTexts is empty for a question that declares nothing, whose digest must stay as it was stored.
func (d *Declared) declaredTexts() []string {
	if *d == (Declared{}) {
		return nil
	}
	tool := cmp.Or(d.Tool, &Tool{})
	return []string{d.Command, tool.Server, tool.Name, tool.Arguments, d.Link}
}

func (d *Declared) declaredSize() int {
	if d.Tool == nil {
		return len(d.Command)
	}
	return len(d.Command) + len(d.Tool.Arguments)
}

func (d *Declared) validateDeclared() error {
	err := cmp.Or(validateText("command", d.Command, 0, MaxDetailsBytes), validateLink(d.Link))
	if d.Tool == nil {
		return err
	}
	return cmp.Or(
		err,
		validateText("the tool's server", d.Tool.Server, 1, MaxLabel),
		validateText("the tool's name", d.Tool.Name, 1, MaxLabel),
		validateText("the tool's arguments", d.Tool.Arguments, 0, MaxDetailsBytes),
	)
}

// validateLink takes only ASCII and no user name, with which an address could pass for another.
func validateLink(link string) error {
	if link == "" {
		return nil
	}
	address, err := url.Parse(link)
	unusual := func(r rune) bool { return r <= ' ' || r >= unicode.MaxASCII || r == '\\' }
	if err != nil || address.Scheme != "https" || address.Hostname() == "" || address.User != nil ||
		strings.ContainsFunc(link, unusual) {
		return fault.New(fault.InvalidArgument,
			"link must be an https:// address in ASCII, with no spaces and no user name")
	}
	return validateText("link", link, 1, MaxLink)
}

// hideDeclared masks what was declared, and puts the call in front of the details, where a person sees it.
func (s *Screened) hideDeclared(known []string) (learned []string) {
	hide := func(text string, hints mask.Hints) string {
		hints.Known = slices.Concat(known, learned)
		stored, hidden, found := hints.HideAndLearn(text)
		s.Masking.Characters, learned = s.Masking.Characters+hidden, append(learned, found...)
		return stored
	}
	var shown []string
	if s.Command != "" {
		s.Command = hide(s.Command, mask.Hints{})
		shown = append(shown, "$ "+s.Command)
	}
	if tool := s.Tool; tool != nil {
		s.Tool = &Tool{tool.Server, tool.Name, hide(tool.Arguments, mask.Hints{Data: true, Tool: tool.Name})}
		shown = append(shown, hide(policy.ToolAction(tool.Server, tool.Name), mask.Hints{})+"\n"+s.Tool.Arguments)
	}
	if s.Link != "" {
		s.Link = hide(s.Link, mask.Hints{})
	}
	if s.Details != "" {
		shown = append(shown, s.Details)
	}
	s.Details = strings.Join(shown, "\n\n")
	return learned
}
