package hook

import (
	"strings"

	"proceed-mcp/state/approval"
	"proceed-mcp/wire/agent"
	"proceed-mcp/wire/mcp/jsonrpc"
)

// draftOf words an act for the person. headline is the part of a command line, or the file, that matters most.
func draftOf(subject agent.Act, at place, headline string) draft {
	switch a := subject.(type) {
	case agent.Command:
		return commandDraft(a, at, headline)
	case agent.Edit:
		return editDraft(a, at)
	case agent.Patch:
		return patchDraft(a, at, headline)
	case agent.Reading:
		return readingDraft(a, at)
	case agent.Fetch:
		return fetchDraft(a)
	case agent.Fetches:
		return fetchesDraft(a, at)
	case agent.MCPCall:
		return toolDraft(a, at)
	case agent.Plan:
		return planDraft(a)
	case agent.Choices:
		return opaqueDraft(a.Opaque, at)
	default:
		return opaqueDraft(a.(agent.Opaque), at)
	}
}

func opaqueDraft(o agent.Opaque, at place) draft {
	shown := o.Input.Clone()
	_ = shown.Format() // Valid JSON always formats.
	d := draft{notes: at.folderNote(), details: string(jsonrpc.Indented(shown, approval.MaxDetailsBytes)),
		format: approval.JSON}
	d.setAction("Use", o.Tool)
	return d
}

func toolDraft(m agent.MCPCall, at place) draft {
	if len(m.Names) == 1 {
		m.Tool = m.Names[0].Tool + " on " + m.Names[0].Server
	}
	return opaqueDraft(m.Opaque, at)
}

func fetchDraft(f agent.Fetch) draft {
	d := draft{notes: f.Lines()}
	d.setAction("Fetch", f.URL)
	return d
}

func fetchesDraft(f agent.Fetches, at place) draft {
	d := opaqueDraft(f.Opaque, at)
	d.action = "Fetch " + heading(strings.Join(f.URLs, " "), maxHeading)
	return d
}

func planDraft(p agent.Plan) draft {
	title, _, _ := strings.Cut(strings.TrimLeft(p.Text, "# \r\n"), "\n")
	return draft{action: "Start on this plan: " + heading(strings.TrimSpace(title), maxHeading), notes: p.Lines(),
		details: p.Text}
}
