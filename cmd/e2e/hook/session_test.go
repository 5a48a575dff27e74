package hook_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"proceed-mcp/cmd/internal/rig"
	"proceed-mcp/cmd/internal/rig/rigtest"
)

// sessionPoint is one host's events for a session, which take its id. Finished takes the last message too, and typed the prompt.
type sessionPoint struct {
	typed, finished, ended string
	// continues is the output that starts the next turn. It takes the instruction, as JSON.
	continues string
	holdsDesk bool
}

func sessionPoints() map[string]sessionPoint {
	event := func(name, more string) string {
		return `{"hook_event_name":"` + name + `","session_id":%q,"cwd":"/w/shop"` + more + `}`
	}
	const prompt, message = `,"prompt":%q`, `,"last_assistant_message":%q`
	const copilot = `{"sessionId":%q,"cwd":"/w/shop",`
	return map[string]sessionPoint{
		"claude":   {event("UserPromptSubmit", prompt), event("Stop", message), event("SessionEnd", ""), "", false},
		"codex":    {event("UserPromptSubmit", prompt), event("Stop", message), event("SessionEnd", ""), "", false},
		"opencode": {event("chat.message", prompt), event("session.idle", message), event("session.closed", ""), `{"decision":"continue","reason":%s}`, false},
		"gemini":   {event("BeforeAgent", prompt), event("AfterAgent", `,"prompt_response":%q`), event("SessionEnd", ""), `{"decision":"deny","reason":%s}`, true},
		"cursor":   {event("beforeSubmitPrompt", prompt), event("stop", `,"status":"completed","unused":%q`), event("sessionEnd", ""), `{"followup_message":%s}`, true},
		"copilot": {copilot + `"prompt":%q}`, copilot + `"stopReason":"end_turn","transcriptPath":%q}`, copilot + `"reason":"user_exit"}`,
			`{"decision":"block","reason":%s}`, true},
	}
}

// finishTurn ends a turn, and leaves its hook waiting.
func finishTurn(r *rigtest.Rig, host, session, message string) *rig.Process {
	if host == "copilot" {
		log := filepath.Join(r.Dir, session+".jsonl")
		r.Check(os.WriteFile(log, fmt.Appendf(nil, `{"type":"assistant.message","data":{"content":%q}}`+"\n", message), 0o600))
		message = log
	}
	hook := r.Command("hook", host, "--follow", "--expires", "1h")
	hook.Env = append(hook.Env, "PATH="+r.Dir+":"+os.Getenv("PATH"))
	hook.Stdin = strings.NewReader(fmt.Sprintf(sessionPoints()[host].finished, session, message))
	return r.Launch(hook)
}
