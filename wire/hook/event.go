package hook

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"proceed-mcp/state/textfile"
	"proceed-mcp/wire/tools"
)

const (
	maxEventBytes = 64 << 20
	maxDepth      = 1000
)

// ServerName is what clients call the server of the five tools.
const ServerName = "proceed"

// event is a tool call that waits for permission.
type event struct {
	Name    string         `json:"hook_event_name"`
	Session string         `json:"session_id"`
	Folder  string         `json:"cwd"`
	Tool    string         `json:"tool_name"`
	Input   jsontext.Value `json:"tool_input"`

	Transcript string `json:"transcript_path"`
	Subagent   string `json:"agent_id"`

	// Gemini CLI's.
	MCP *struct {
		Server string `json:"server_name"`
		Tool   string `json:"tool_name"`
	} `json:"mcp_context"`

	// Cursor's. Command is a shell command, or on an MCP event the one that starts the server.
	Conversation string         `json:"conversation_id"`
	Roots        []string       `json:"workspace_roots"`
	Command      string         `json:"command"`
	Sandbox      jsontext.Value `json:"sandbox"`
	URL          string         `json:"url"`

	host Host
	// server tells apart the MCP servers of a host whose tool names do not.
	server string
	// depth is how deeply Input nests.
	depth int
}

func (e *event) from(in io.Reader) error {
	if err := e.parse(in); err != nil {
		return fmt.Errorf("cannot read the event from %s: %w", e.host, err)
	}
	return nil
}

func (e *event) parse(in io.Reader) error {
	raw, err := io.ReadAll(io.LimitReader(in, maxEventBytes+1))
	if err != nil {
		return err
	}
	if len(raw) > maxEventBytes {
		return errors.New("it is larger than 64 MiB")
	}
	if raw, err = textfile.Decode(raw); err != nil {
		return errors.New("it is not UTF-8 text")
	}
	if err := json.Unmarshal(raw, e); err != nil {
		// The parser's own message quotes the input, which may hold a secret.
		return errors.New("it is not one well-formed JSON event")
	}
	if !e.host.sends(e.Name) {
		return fmt.Errorf("%q is not one of its permission events", clip(e.Name, 40))
	}
	if e.host == Cursor {
		if err := e.translateCursor(); err != nil {
			return err
		}
	}
	if e.Tool == "" || len(e.Input) == 0 {
		return errors.New("it lacks tool_name or tool_input")
	}
	if e.depth = nesting(e.Input); e.depth > maxDepth {
		return errors.New("it nests more than 1,000 deep")
	}
	return nil
}

// translateCursor gives Cursor's three events the shape of the others'.
func (e *event) translateCursor() (err error) {
	e.Session = cmp.Or(e.Conversation, e.Session)
	if e.Folder == "" && len(e.Roots) > 0 {
		e.Folder = e.Roots[0]
	}
	switch e.Name {
	case cursorShell:
		if e.Command == "" {
			return errors.New("it lacks the command")
		}
		e.Tool = "Shell"
		e.Input, err = json.Marshal(struct {
			Command string         `json:"command"`
			Sandbox jsontext.Value `json:"sandbox,omitzero"`
		}{e.Command, e.Sandbox})
	case cursorMCP:
		e.server = cmp.Or(e.URL, e.Command, "(unnamed)")
		if inner, ok := asText(e.Input); ok && jsontext.Value(inner).IsValid() {
			e.Input = jsontext.Value(inner)
		}
	}
	return err
}

// nesting counts no further than just past the limit.
func nesting(value jsontext.Value) (deepest int) {
	for tokens := jsontext.NewDecoder(bytes.NewBuffer(value)); deepest <= maxDepth; {
		if _, err := tokens.ReadToken(); err != nil {
			break
		}
		deepest = max(deepest, tokens.StackDepth())
	}
	return deepest
}

func (e *event) isQuestion() bool { return e.host == Claude && e.Tool == "AskUserQuestion" }
func (e *event) isPlan() bool     { return e.host == Claude && e.Tool == "ExitPlanMode" }

// promptsAtDesk reports whether the host shows its own dialog when the hook gives no verdict.
func (e *event) promptsAtDesk() bool { return e.Name == permissionRequest || e.isQuestion() }

// callsOwnTool spares the person being asked whether they may be asked.
func (e *event) callsOwnTool() bool {
	var tool string
	var own bool
	switch {
	case e.host == Cursor:
		// Cursor names a server by its command line, and "proceed-mcp gate" serves someone else's tools.
		program, _, serves := strings.Cut(e.server+" ", " mcp ")
		tool, own = e.Tool, e.server == ServerName ||
			serves && e.URL == "" && !strings.Contains(program, " gate ") && strings.TrimSuffix(filepath.Base(program), ".exe") == "proceed-mcp"
	case e.host == Gemini && e.MCP != nil:
		tool, own = e.MCP.Tool, e.MCP.Server == ServerName
	case e.host == Gemini:
		tool, own = strings.CutPrefix(e.Tool, "mcp_"+ServerName+"_")
	default:
		tool, own = strings.CutPrefix(e.Tool, "mcp__"+ServerName+"__")
	}
	return own && slices.Contains(tools.Names(), tool)
}

// label takes the end of the session id, since ids that begin with the time begin alike.
func (e *event) label() string {
	parts := []string{string(e.host)}
	if e.Folder != "" {
		parts = append(parts, clip(filepath.Base(e.Folder), 100))
	}
	if session := []rune(e.Session); len(session) > 0 {
		parts = append(parts, string(session[max(0, len(session)-8):]))
	}
	return strings.Join(parts, " · ")
}
