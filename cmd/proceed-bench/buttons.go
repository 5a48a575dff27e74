package main

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"proceed-mcp/cmd/internal/rig"
	"proceed-mcp/wire/chat/telegram/telegramtest"
)

// buttons times what a person does in the chat, from the tap to the answer's arrival there.
func (b *bench) buttons() {
	b.buttonsIn(500, 3)
	b.buttonsIn(b.count(20_000), b.count(500))
}

// buttonsIn has an agent change and delete some files of a project, in each of several sessions.
func (b *bench) buttonsIn(files, touched int) {
	r := b.paired()
	dir := filepath.Join(r.Home, "project")
	b.fillRepository(r, dir, files)
	var status, diff, stop, restore samples
	for round := range b.count(20) {
		session := fmt.Sprint("session-", round)
		for n := range touched {
			path := filepath.Join(dir, "notes", fmt.Sprint(n, ".md"))
			writeFile(path, fmt.Sprintln(round, n))
			check(os.Chtimes(path, time.Time{}, time.Now().Add(-time.Hour)))
		}
		b.runHook(r, promptEvent(session, dir))
		b.runHook(r, sessionEvent(session, "PreToolUse", dir, "Bash", map[string]string{"command": "rm -rf notes"}))
		check(os.RemoveAll(filepath.Join(dir, "notes")))
		for n := range touched {
			writeFile(filepath.Join(dir, "new", fmt.Sprint(n, ".go")), numberedLines(4000, session))
		}

		card := b.answerTo(r, &status, "Diff", func() { r.Fake.Person.Say("/status") })
		b.answerTo(r, &diff, "changed since", func() { must(r.Fake.Person.Tap(card, "Diff")) })
		b.answerTo(r, &stop, "claude", func() { must(r.Fake.Person.Tap(card, "Stop")) })
		notice := b.answerTo(
			r,
			new(samples),
			"Restore",
			func() { b.runHook(r, sessionEvent(session, "Stop", dir, "", nil)) },
		)
		b.answerTo(r, &restore, "Restored", func() { must(r.Fake.Person.Tap(notice, "Restore")) })
		b.runHook(r, sessionEvent(session, "SessionEnd", dir, "", nil))
	}
	in := fmt.Sprintf(", %d of %d files", touched, files)
	status.print("/status"+in, "ms")
	diff.print("Diff"+in, "ms")
	stop.print("Stop"+in, "ms")
	restore.print("Restore"+in, "ms")
}

// answerTo times an action, up to the next message with some words in its text or on a button.
func (b *bench) answerTo(r *rig.Rig, times *samples, words string, act func()) (answer telegramtest.Message) {
	sent := r.Fake.Messages()
	isAnswer := func(m telegramtest.Message) bool {
		_, onButton := m.Button(words)
		return m.ID > sent[len(sent)-1].ID && (onButton || strings.Contains(m.Text, words))
	}
	ctx, cancel := context.WithTimeout(b.ctx, telegramtest.WaitLimit)
	defer cancel()
	times.add(timed(func() {
		act()
		answer = must(r.Fake.WaitMessage(ctx, isAnswer))
	}))
	return answer
}
