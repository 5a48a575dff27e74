package main

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/go-json-experiment/json"

	"proceed-mcp/cmd/internal/rig"
	"proceed-mcp/wire/chat/telegram/telegramtest"
)

// recordedCall is one line of the calls file. $PROJECT, $USER_HOME and $SCRATCH stand for folders.
type recordedCall struct {
	Run int `json:"run"`
	// Agent is claude or codex, and Project names a folder of --projects. Both are optional, as is Branch.
	Agent   string `json:"agent"`
	Project string `json:"project"`
	Branch  string `json:"branch"`
	Folder  string `json:"cwd"`
	Tool    string `json:"tool"`
	Command string `json:"command"`
	File    string `json:"file_path"`
	URL     string `json:"url"`
}

// habit is how a person answers.
type habit struct {
	name, description string
	// buttons are in the order of preference.
	buttons []string
	// prompts says that the agent prompts for every call. Otherwise only the guard sees it.
	prompts bool
	// forgets ends all grants before each run.
	forgets bool
}

var habits = []habit{
	{
		name:        "session",
		description: "Allow for session",
		buttons:     []string{"Allow for session", "Approve"},
		prompts:     true,
	},
	{
		name: "first", description: "Trust project, in a first session",
		buttons: []string{"Trust project", "Allow for session", "Approve"}, prompts: true, forgets: true,
	},
	{
		name: "lasting", description: "Trust project and Always allow, kept",
		buttons: []string{"Trust project", "Always allow", "Allow for session", "Approve"}, prompts: true,
	},
	{name: "guard", description: "the guard alone, with Always allow", buttons: []string{"Always allow", "Approve"}},
}

// taps counts the cards that recorded runs would bring. The calls go to the hook, and are never run.
func (b *bench) taps() {
	if b.Calls == "" {
		report("skipped", "give a file of calls with --calls")
		return
	}
	var calls []recordedCall
	for line := range strings.Lines(string(must(os.ReadFile(b.Calls)))) {
		if strings.TrimSpace(line) != "" {
			calls = append(calls, recordedCall{})
			check(json.Unmarshal([]byte(line), &calls[len(calls)-1]))
		}
	}
	for _, h := range habits {
		if len(b.Habit) == 0 || slices.Contains(b.Habit, h.name) {
			b.replay(calls, h)
		}
	}
}

func (b *bench) replay(calls []recordedCall, h habit) {
	r := b.paired()
	b.run(r, "", "", "connect", "claude", "--hook", "--write")
	b.run(r, "", "", "connect", "codex", "--hook", "--write")
	var taps atomic.Int64
	r.Fake.OnCard(func(card telegramtest.Message) {
		at := slices.IndexFunc(h.buttons, func(label string) bool { _, found := card.Button(label); return found })
		if at < 0 {
			return // It is news of a snapshot, and no question.
		}
		taps.Add(1)
		if b.Show {
			fmt.Printf("--- %s\n%.700s\n", h.buttons[at], card.Text)
		}
		must(r.Fake.Person.Tap(card, h.buttons[at]))
	})
	var previous recordedCall
	for i, call := range calls {
		if h.forgets && call.Run != previous.Run {
			b.run(r, "", "", "grants", "revoke", "--all")
		}
		project := filepath.Join(r.Home, "code", cmp.Or(call.Project, "project"))
		if i == 0 || call.Project != previous.Project || call.Branch != previous.Branch {
			b.checkOut(r, project, call)
		}
		previous = call

		paths := strings.NewReplacer(
			"$PROJECT",
			project,
			"$USER_HOME",
			r.Home,
			"$SCRATCH",
			filepath.Join(r.Dir, "scratch"),
		)
		folder := paths.Replace(call.Folder)
		if strings.HasPrefix(filepath.Clean(folder), r.Dir) {
			_ = os.MkdirAll(folder, 0o700) // The name may be that of a file today.
		}
		event := func(name string) string {
			return sessionEvent(fmt.Sprint("run-", call.Run), name, folder, call.Tool, call.input(paths, i))
		}
		agent := cmp.Or(call.Agent, "claude")
		b.run(r, event("PreToolUse"), "", "hook", agent, "--guard")
		if h.prompts {
			b.run(r, event("PermissionRequest"), allowed, "hook", agent)
		}
	}
	report(
		h.description,
		"%5.1f taps for 100 calls   (%d for %d)",
		100*float64(taps.Load())/float64(len(calls)),
		taps.Load(),
		len(calls),
	)
}

// checkOut puts a project on the call's branch. A new project is a clone with one commit, of its files in --projects.
func (b *bench) checkOut(r *rig.Rig, project string, call recordedCall) {
	git := func(args ...string) {
		identity := []string{"-C", project, "-c", "user.name=Bench", "-c", "user.email=bench@example.com"}
		if result := must(r.Run(b.ctx, r.Program("git", append(identity, args...)...))); result.Code != 0 {
			panic(result.String())
		}
	}
	if _, err := os.Stat(filepath.Join(project, ".git")); err != nil {
		check(os.MkdirAll(project, 0o700))
		if b.Projects != "" {
			check(os.CopyFS(project, os.DirFS(filepath.Join(b.Projects, call.Project))))
		}
		git("init", "--initial-branch=main")
		git("config", "core.logAllRefUpdates", "false")
		git("add", "--all")
		git("commit", "--quiet", "--allow-empty", "--message=Start")
		git("remote", "add", "origin", "https://git.example/project.git")
		git("update-ref", "refs/remotes/origin/main", "HEAD")
	}
	// A detached head is recorded as HEAD.
	if call.Branch == "" || call.Branch == "HEAD" {
		return
	}
	// A branch cannot be named like the folder of another, so the earlier ones go.
	git("checkout", "--quiet", "--detach")
	check(os.RemoveAll(filepath.Join(project, ".git", "refs", "heads")))
	git("branch", "main")
	git("checkout", "--quiet", "-B", call.Branch)
}

// input makes up the contents that a recording leaves out. No two edits are alike, as in a real run.
func (c recordedCall) input(paths *strings.Replacer, number int) map[string]string {
	text := fmt.Sprintf("change %d\n", number)
	switch {
	case c.Command != "":
		return map[string]string{"command": paths.Replace(c.Command)}
	case c.URL != "":
		return map[string]string{"url": c.URL, "prompt": text}
	case c.Tool == "Write":
		return map[string]string{"file_path": paths.Replace(c.File), "content": text}
	case c.Tool == "Edit":
		return map[string]string{"file_path": paths.Replace(c.File), "old_string": "before\n", "new_string": text}
	}
	return map[string]string{"file_path": paths.Replace(c.File)}
}
