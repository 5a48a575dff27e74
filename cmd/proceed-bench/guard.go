package main

import (
	"fmt"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"proceed-mcp/cmd/internal/rig"
)

// contender is a command that gets a hook's event.
type contender struct {
	name, event string
	rig         *rig.Rig
	words       []string
	times       samples
}

func promptEvent(session, dir string) string {
	return fmt.Sprintf(`{"session_id":%q,"cwd":%q,"hook_event_name":"UserPromptSubmit","prompt":"go on"}`, session, dir)
}

func manyRules(count int) string {
	rules := make([]string, count)
	for n := range rules {
		rules[n] = fmt.Sprintf([]string{
			`{"command": "tool%d deploy", "with": ["--force"], "then": "deny", "reason": "Open a pull request."}`,
			`{"edit": "services/s%d/migrations/**", "then": "ask"}`,
			`{"command": "make test-%d", "project": "~/code/**", "then": "allow"}`,
			`{"fetch": "*.site%d.example", "then": "allow"}`,
		}[n%4], n)
	}
	return `{"rules": [` + strings.Join(rules, ",\n") + "]}"
}

// harmless is the guard on git status, in a turn that has begun.
func (b *bench) harmless(name string) *contender {
	r := b.paired()
	dir := project(r)
	b.run(r, promptEvent("bench", dir), "", hookLine(r)...)
	return &contender{
		name: name, rig: r, words: slices.Concat([]string{b.Binary}, hookLine(r), []string{"--guard"}),
		event: namedEvent("PreToolUse", dir, "Bash", map[string]string{"command": "git status"}),
	}
}

// guard times the hooks that run at every tool call or prompt, beside other programs that judge a command.
func (b *bench) guard() {
	plain, ruled := b.harmless("guard"), b.harmless("guard, 200 rules")
	down, frozen := b.harmless("guard, broker down"), b.harmless("guard, broker frozen")
	writeFile(filepath.Join(ruled.rig.StateDir, "rules.json"), manyRules(200))
	down.rig.Broker().Kill()
	check(exec.Command("sh", "-c", fmt.Sprint("kill -STOP ", frozen.rig.Broker().Cmd.Process.Pid)).Run())
	defer frozen.rig.Broker().Kill()

	guards := []*contender{plain, ruled, down, frozen}
	ours := append(slices.Clip(guards), &contender{
		name: "presence", rig: plain.rig, event: promptEvent("other", "/"),
		words: append([]string{b.Binary}, hookLine(plain.rig)...),
	})
	var peers []*contender
	for _, peer := range b.GuardPeer {
		words := strings.Fields(peer)
		peers = append(
			peers,
			&contender{name: filepath.Base(words[0]), rig: plain.rig, event: plain.event, words: words},
		)
	}
	for range b.count(200) {
		for _, c := range ours {
			wantSilence(b.sample(c))
		}
		for _, c := range peers {
			if result := b.sample(c); result.Code != 0 {
				panic(fmt.Sprintf("%s: %.500s", c.name, result))
			}
		}
	}
	for _, c := range ours {
		c.times.print(c.name, "ms")
	}
	for _, peer := range peers {
		peer.times.print(peer.name, "ms")
		for _, c := range guards {
			report("  over the "+c.name, "%.2f", peer.times.median()/c.times.median())
		}
	}
}

func (b *bench) sample(c *contender) (result rig.Result) {
	cmd := c.rig.Program(c.words[0], c.words[1:]...)
	cmd.Stdin = strings.NewReader(c.event)
	c.times.add(timed(func() { result = must(c.rig.Run(b.ctx, cmd)) }))
	return result
}
