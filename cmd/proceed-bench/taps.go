package main

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/go-json-experiment/json"

	"proceed-mcp/wire/chat/telegram/telegramtest"
)

// recordedCall is one line of the calls file. $PROJECT, $USER_HOME and $SCRATCH stand for folders.
type recordedCall struct {
	Run     int    `json:"run"`
	Folder  string `json:"cwd"`
	Tool    string `json:"tool"`
	Command string `json:"command"`
	File    string `json:"file_path"`
	URL     string `json:"url"`
}

// taps counts the cards that recorded Claude Code runs would bring. The calls go to the hook, and are never run.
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
	b.replay(calls, "each run starts with nothing granted", false, "Allow for session", "Approve")
	b.replay(calls, "Always allow, carried across the runs", false, "Always allow", "Allow for session", "Approve")
	b.replay(calls, "the guard alone", true, "Approve")
}

// replay has the person press the first of the buttons that each card has.
func (b *bench) replay(calls []recordedCall, what string, guard bool, buttons ...string) {
	r := b.paired()
	var taps atomic.Int64
	r.Fake.OnCard(func(card telegramtest.Message) {
		taps.Add(1)
		offered := func(label string) bool { _, found := card.Button(label); return found }
		must(r.Fake.Person.Tap(card, buttons[slices.IndexFunc(buttons, offered)]))
	})
	project := filepath.Join(r.Home, "code", "project")
	check(os.MkdirAll(filepath.Join(project, ".git"), 0o700))
	paths := strings.NewReplacer("$PROJECT", project, "$USER_HOME", r.Home, "$SCRATCH", filepath.Join(r.Dir, "scratch"))
	event, want, args := "PermissionRequest", allowed, []string{"hook", "claude"}
	if guard {
		event, want, args = "PreToolUse", "", append(args, "--guard")
	}
	for i, call := range calls {
		folder := paths.Replace(call.Folder)
		if strings.HasPrefix(filepath.Clean(folder), r.Dir) {
			check(os.MkdirAll(folder, 0o700))
		}
		b.run(r, sessionEvent(fmt.Sprint("run-", call.Run), event, folder, call.Tool, call.input(paths, i)), want, args...)
	}
	report(what, "%5.1f taps for 100 calls   (%d for %d)", 100*float64(taps.Load())/float64(len(calls)), taps.Load(), len(calls))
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
