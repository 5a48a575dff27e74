package main

import (
	"fmt"
	"os/exec"
	"path/filepath"

	"github.com/go-json-experiment/json"

	"proceed-mcp/cmd/internal/rig"
)

const allowed = `"behavior":"allow"`

func hookEvent(dir, tool string, input map[string]string) string {
	return namedEvent("PermissionRequest", dir, tool, input)
}

func namedEvent(name, dir, tool string, input map[string]string) string {
	return sessionEvent("bench", name, dir, tool, input)
}

func sessionEvent(session, name, dir, tool string, input map[string]string) string {
	return fmt.Sprintf(`{"session_id":%q,"cwd":%s,"hook_event_name":%q,"tool_name":%q,"tool_input":%s}`,
		session, must(json.Marshal(dir)), name, tool, must(json.Marshal(input)))
}

// hookLine has the flags that connect writes.
func hookLine(r *rig.Rig) []string {
	return []string{"hook", "claude", "--expires", "1h", "--state-dir", r.StateDir}
}

// project makes a git repository for an agent to work in.
func project(r *rig.Rig) string {
	dir := filepath.Join(r.Home, "project")
	check(exec.Command("git", "init", "--quiet", dir).Run())
	return dir
}

// hook times one that a grant answers: the only grant, and one of a thousand.
func (b *bench) hook() {
	servers := b.servers()
	few, many := servers[0].Rig, b.paired()
	events := map[*rig.Rig]string{}
	for r, grants := range map[*rig.Rig]int{few: 1, many: b.count(1000)} {
		dir := project(r)
		tapAtOnce(r, "Allow")
		for n := range grants - 1 {
			b.run(
				r,
				hookEvent(dir, "Bash", map[string]string{"command": fmt.Sprint("tool", n)}),
				allowed,
				"hook",
				"claude",
			)
		}
		events[r] = hookEvent(dir, "Bash", map[string]string{"command": "git status"})
		b.run(r, events[r], allowed, "hook", "claude")
		r.Fake.OnCard(nil) // from here on only a grant can answer
	}
	times := make([]samples, len(servers))
	var amongMany samples
	for range b.count(100) {
		times[0].add(b.run(few, events[few], allowed, hookLine(few)...))
		amongMany.add(b.run(many, events[many], allowed, hookLine(many)...))
		for _, baseline := range servers[1:] {
			var adapter *session
			times[1].add(timed(func() { adapter, _ = listTools(baseline) }))
			adapter.Kill()
		}
	}
	b.compare(servers, times, "granted hook against start-up", "ms")
	amongMany.print(fmt.Sprintf("granted hook, among %d grants", b.count(1000)), "ms")
}
