package main

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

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
			b.run(r, hookEvent(dir, "Bash", map[string]string{"command": fmt.Sprint("tool", n)}), allowed, "hook", "claude")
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

// guard times the hooks that run at every tool call or prompt, beside other programs that judge a command.
func (b *bench) guard() {
	plain, ruled := b.paired(), b.paired()
	rules := make([]string, 200)
	for n := range rules {
		rules[n] = fmt.Sprintf([]string{
			`{"command": "tool%d deploy", "with": ["--force"], "then": "deny", "reason": "Open a pull request."}`,
			`{"edit": "services/s%d/migrations/**", "then": "ask"}`,
			`{"command": "make test-%d", "project": "~/code/**", "then": "allow"}`,
			`{"fetch": "*.site%d.example", "then": "allow"}`,
		}[n%4], n)
	}
	check(os.WriteFile(filepath.Join(ruled.StateDir, "rules.json"), []byte(`{"rules": [`+strings.Join(rules, ",\n")+"]}"), 0o600))
	harmless := func(r *rig.Rig) string {
		return namedEvent("PreToolUse", project(r), "Bash", map[string]string{"command": "git status"})
	}
	type contender struct {
		name, event string
		rig         *rig.Rig
		words       []string
		times       samples
	}
	guard := func(r *rig.Rig) []string { return slices.Concat([]string{b.Binary}, hookLine(r), []string{"--guard"}) }
	contenders := []*contender{
		{name: "guard", rig: plain, event: harmless(plain), words: guard(plain)},
		{name: "guard, 200 rules", rig: ruled, event: harmless(ruled), words: guard(ruled)},
		{name: "presence", rig: plain, event: `{"session_id":"bench","cwd":"/","hook_event_name":"UserPromptSubmit","prompt":"go on"}`, words: append([]string{b.Binary}, hookLine(plain)...)},
	}
	ours := len(contenders)
	for _, peer := range b.GuardPeer {
		words := strings.Fields(peer)
		contenders = append(contenders, &contender{name: filepath.Base(words[0]), rig: plain, event: harmless(plain), words: words})
	}
	for range b.count(200) {
		for i, c := range contenders {
			cmd := c.rig.Program(c.words[0], c.words[1:]...)
			cmd.Stdin = strings.NewReader(c.event)
			var result rig.Result
			c.times.add(timed(func() { result = must(c.rig.Run(b.ctx, cmd)) }))
			if result.Code != 0 || i < ours && result.Stdout+result.Stderr != "" {
				panic(fmt.Sprintf("%s: %.500s", c.name, result))
			}
		}
	}
	for i, c := range contenders {
		if c.times.print(c.name, "ms"); i >= ours {
			report("  over the guard; with 200 rules", "%.1f; %.1f", c.times.median()/contenders[0].times.median(), c.times.median()/contenders[1].times.median())
		}
	}
}
