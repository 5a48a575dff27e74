//go:build unix

package hook_test

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/go-json-experiment/json"

	"proceed-mcp/cmd/e2e/e2etest"
	"proceed-mcp/cmd/internal/rig"
	"proceed-mcp/cmd/internal/rig/rigtest"
	"proceed-mcp/wire/chat/telegram/telegramtest"
)

// standInForCodex makes a codex command that records its arguments.
func standInForCodex(r *rigtest.Rig, exit int) (record string) {
	record = filepath.Join(r.Dir, "queued")
	syscall.ForkLock.RLock() // A child that inherits the open file would keep it from being run.
	defer syscall.ForkLock.RUnlock()
	r.Check(os.WriteFile(filepath.Join(r.Dir, "codex"), fmt.Appendf(nil, "#!/bin/sh\nprintf '<%%s>' \"$@\" >> '%s'\nexit %d\n", record, exit), 0o700))
	return record
}

func TestAReplyBecomesTheNextInstruction(t *testing.T) {
	t.Parallel()
	const reply = "--help; $(touch owned) \"yes\"\n`id` é"
	const instruction = "[Reply from the chat] " + reply
	for host, point := range sessionPoints() {
		t.Run(host, func(t *testing.T) {
			t.Parallel()
			r := rigtest.Paired(t)
			record := standInForCodex(r, 0)
			hook := finishTurn(r, host, "session-0001", "All done. Use PGPASSWORD=Tr0ub4dor3xyz to look.")
			sent := e2etest.MessageWith(r, "ion-0001")
			if strings.Contains(sent.Text, "Tr0ub4dor3xyz") || host != "cursor" && !strings.Contains(sent.Text, "All done.") {
				t.Errorf("the message reads:\n%s", sent.Text)
			}
			r.Restart()
			r.Fake.Person.Reply(sent, reply)

			switch result := r.Wait(hook); host {
			case "claude":
				if result.Code != 2 || result.Stdout != "" || !strings.HasSuffix(result.Stderr, instruction+"\n") {
					t.Error(result)
				}
			case "codex":
				wantSilence(t, result)
				if queued, _ := os.ReadFile(record); string(queued) != "<queue><--thread=session-0001><--message="+instruction+">" {
					t.Errorf("codex got %s", queued)
				}
			default:
				quoted, _ := json.Marshal(instruction)
				e2etest.WantVerdict(t, result, fmt.Sprintf(point.continues, quoted))
			}

			// The prompt that the reply causes is not the person at the desk, who would make the next card wait.
			wantSilence(t, r.Feed(fmt.Sprintf(point.typed, "session-0001", instruction), "hook", host))
			e2etest.AwaitStatus(r, `"state":"working"`, true)
			e2etest.StartHook(r, e2etest.HookShell("PermissionRequest", "make"), "claude")
			r.Card("Run: make")
		})
	}
}

func TestThreeSessionsEachGetTheirOwnReply(t *testing.T) {
	t.Parallel()
	r := rigtest.Paired(t)
	hooks := map[string]*rig.Process{}
	for _, name := range []string{"one", "two", "three"} {
		hooks[name] = finishTurn(r, "claude", "session-"+name, "Done with "+name)
		e2etest.MessageWith(r, "Done with "+name)
	}
	for _, name := range []string{"two", "three", "one"} {
		r.Fake.Person.Reply(e2etest.MessageWith(r, "Done with "+name), "Go on with "+name)
		if result := r.Wait(hooks[name]); !strings.HasSuffix(result.Stderr, "] Go on with "+name+"\n") || strings.Count(result.Stderr, "Go on") != 1 {
			t.Errorf("%s: %v", name, result)
		}
	}
	// A reply to an older message of a session is its next instruction too.
	next := finishTurn(r, "claude", "session-one", "Done again")
	e2etest.MessageWith(r, "Done again")
	r.Fake.Person.Reply(e2etest.MessageWith(r, "Done with one"), "One more thing")
	if result := r.Wait(next); !strings.HasSuffix(result.Stderr, "] One more thing\n") {
		t.Error(result)
	}
}

func TestAReplyThatCannotReachItsAgentSaysSo(t *testing.T) {
	t.Parallel()
	for name, lose := range map[string]func(r *rigtest.Rig) telegramtest.Message{
		"killed": func(r *rigtest.Rig) telegramtest.Message {
			hook := finishTurn(r, "claude", "session-0001", "All done")
			defer hook.Kill()
			return e2etest.MessageWith(r, "All done")
		},
		"closed": func(r *rigtest.Rig) telegramtest.Message {
			hook := finishTurn(r, "claude", "session-0001", "All done")
			sent := e2etest.MessageWith(r, "All done")
			r.Feed(fmt.Sprintf(sessionPoints()["claude"].ended, "session-0001"), "hook", "claude")
			wantSilence(t, r.Wait(hook))
			e2etest.AwaitStatus(r, `"takes_reply":true`, false)
			return sent
		},
		"killed behind a shell": func(r *rigtest.Rig) telegramtest.Message {
			agent := r.Launch(r.Program("cat"))
			hook := r.Command("hook", "claude", "--follow")
			hook.Env = append(hook.Env, fmt.Sprint("CLAUDE_PID=", agent.Cmd.Process.Pid))
			hook.Stdin = strings.NewReader(fmt.Sprintf(sessionPoints()["claude"].finished, "session-0001", "All done"))
			waiting := r.Launch(hook)
			sent := e2etest.MessageWith(r, "All done")
			agent.Kill()
			wantSilence(t, r.Wait(waiting))
			e2etest.AwaitStatus(r, `"state":"finished"`, false)
			return sent
		},
		"refused by Codex": func(r *rigtest.Rig) telegramtest.Message {
			standInForCodex(r, 1)
			finishTurn(r, "codex", "session-0001", "All done")
			return e2etest.MessageWith(r, "All done")
		},
		"refused by OpenCode": func(r *rigtest.Rig) telegramtest.Message {
			hook := r.Start("hook", "opencode", "--follow")
			r.Check(hook.Type(fmt.Sprintf(sessionPoints()["opencode"].finished, "session-0001", "All done")))
			sent := e2etest.MessageWith(r, "All done")
			_, err := io.WriteString(hook.Stdin, "NotFoundError")
			r.Check(err)
			r.Check(hook.Stdin.Close())
			return sent
		},
		"one too many for Copilot CLI": func(r *rigtest.Rig) telegramtest.Message {
			log := filepath.Join(r.Dir, "events.jsonl")
			turn := `{"type":"user.message","data":{"content":"[Reply from the chat] More"}}` + "\n" + `{"type":"assistant.message","data":{"content":"All done"}}` + "\n"
			r.Check(os.WriteFile(log, []byte(strings.Repeat(turn, 8)), 0o600))
			e2etest.StartHook(r, fmt.Sprintf(sessionPoints()["copilot"].finished, "session-0001", log), "copilot", "--follow")
			return e2etest.MessageWith(r, "All done")
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			r := rigtest.Paired(t)
			r.Fake.Person.Reply(lose(r), "Go on")
			e2etest.MessageWith(r, "did not arrive")
			e2etest.AwaitStatus(r, `"takes_reply":true`, false)
		})
	}
}

func TestHistoryTellsOfALostReply(t *testing.T) {
	t.Parallel()
	r := rigtest.Paired(t)
	standInForCodex(r, 1)
	finishTurn(r, "codex", "session-0001", "All done")
	sent := e2etest.MessageWith(r, "All done")
	r.Fake.Person.Reply(sent, "Go on")
	e2etest.MessageWith(r, "did not arrive")
	e2etest.WantText(t, r.Succeed("history", "show", sent.Text[strings.LastIndex(sent.Text, "req_"):]), "; the reply did not arrive")
}

func TestAHookHoldsTheDeskOnlyWhileThePersonIsAway(t *testing.T) {
	t.Parallel()
	for host, point := range sessionPoints() {
		if !point.holdsDesk {
			continue
		}
		t.Run(host, func(t *testing.T) {
			t.Parallel()
			r := rigtest.Paired(t)
			hook := finishTurn(r, host, "session-0001", "First")
			r.Tap(r.Card("ion-0001"), "Let go")
			e2etest.WantVerdict(t, r.Wait(hook), "")

			hook = finishTurn(r, host, "session-0002", "Second")
			r.Card("ion-0002")
			r.Feed(fmt.Sprintf(sessionPoints()["claude"].typed, "elsewhere", "Hello"), "hook", "claude")
			e2etest.WantVerdict(t, r.Wait(hook), "")
			e2etest.WantVerdict(t, r.Wait(finishTurn(r, host, "session-0003", "Third")), "")
		})
	}
}

func TestGeminisMessageIsItsLastOne(t *testing.T) {
	t.Parallel()
	r, log := rigtest.Paired(t), filepath.Join(t.TempDir(), "chat.jsonl")
	r.Check(os.WriteFile(log, []byte(`{"type":"gemini","content":"Sent before"}`+"\n"+`{"type":"gemini","content":"New"}`+"\n"), 0o600))
	e2etest.StartHook(r, fmt.Sprintf(`{"hook_event_name":"AfterAgent","session_id":"s","transcript_path":%q,"prompt_response":"Sent before\nNew"}`, log), "gemini", "--follow")
	if sent := e2etest.MessageWith(r, "New"); strings.Contains(sent.Text, "Sent before") {
		t.Error(sent.Text)
	}
}

func TestAScriptsRunDoesNotWaitForAReply(t *testing.T) {
	t.Parallel()
	r, points := rigtest.Paired(t), sessionPoints()
	claude := r.Command("hook", "claude", "--follow")
	claude.Env, claude.Stdin = append(claude.Env, "CLAUDE_CODE_ENTRYPOINT=sdk-cli"), strings.NewReader(fmt.Sprintf(points["claude"].finished, "s", "Done"))
	wantSilence(t, r.RunCommand(claude))
	gemini := r.Program("sh", "-c", `"$0" hook gemini --follow; true`, r.Binary, "-p", "task")
	gemini.Stdin = strings.NewReader(fmt.Sprintf(points["gemini"].finished, "s", "Done"))
	wantSilence(t, r.RunCommand(gemini))
}

func TestGuardAsksNoDeskInAScriptsRun(t *testing.T) {
	t.Parallel()
	r := rigtest.New(t)
	gemini := r.Program("sh", "-c", `"$0" hook gemini --guard; true`, r.Binary, "--prompt=task")
	gemini.Stdin = strings.NewReader(e2etest.HookPoints()["gemini"].Running(r, "git push -f"))
	e2etest.WantText(t, r.RunCommand(gemini).Stdout, `"decision":"deny"`)
}

func TestPresenceNeverBlocksOrFailsTheAgent(t *testing.T) {
	t.Parallel()
	r := rigtest.New(t)
	wantAllSilent := func(flags ...string) {
		t.Helper()
		for host, point := range sessionPoints() {
			typed := fmt.Sprintf(point.typed, "s", strings.Repeat("long ", 1000))
			for _, event := range []string{typed, fmt.Sprintf(point.finished, "s", "Done"), fmt.Sprintf(point.ended, "s"), typed + "}"} {
				wantSilence(t, r.Feed(event, append([]string{"hook", host}, flags...)...))
			}
		}
	}
	wantAllSilent()
	r.Init()
	wantAllSilent()
	wantAllSilent("--typo")
	for host := range sessionPoints() {
		if result := r.Wait(finishTurn(r, host, "s", "Done")); result.Code != 0 || e2etest.VerdictOf(result) != "" {
			t.Errorf("%s follows with the broker down: %v", host, result)
		}
	}
	broker := r.Serve().Cmd.Process
	r.Check(broker.Signal(syscall.SIGSTOP))
	defer func() { r.Check(broker.Signal(syscall.SIGCONT)) }()
	wantAllSilent()
}

func TestPromptsAnsweredAtTheDeskSendNothing(t *testing.T) {
	t.Parallel()
	r := rigtest.Paired(t)
	before := len(r.Fake.Messages())
	r.Feed(fmt.Sprintf(sessionPoints()["claude"].typed, "session-0001", "Hello"), "hook", "claude")
	e2etest.AwaitStatus(r, `"state":"working"`, true)
	for _, name := range []string{"claude request", "opencode request"} {
		point := e2etest.HookPoints()[name]
		hook := r.Start("hook", point.Host)
		r.Check(hook.Type(`{"transcript_path":"/no/log",` + point.Event[1:]))
		e2etest.AwaitStatus(r, `"resolution":"pending"`, true)
		if point.Host == "claude" {
			r.Stop(hook)
		} else {
			r.Check(errors.Join(hook.Type("answered"), hook.Stdin.Close()))
		}
		e2etest.WantVerdict(t, r.Wait(hook), "")
		e2etest.AwaitStatus(r, `"resolution":"pending"`, false)
	}
	if status := r.Succeed("status", "--json"); strings.Count(status, `"cause":"answered_at_desk"`) != 2 {
		t.Error(status)
	}
	if sent := r.Fake.Messages()[before:]; len(sent) > 0 {
		t.Errorf("sent %v", sent)
	}

	e2etest.StartHook(r, e2etest.HookShell("PermissionRequest", "make"), "claude")
	e2etest.AwaitStatus(r, `"resolution":"pending"`, true)
	r.Fake.Person.Say("/away")
	r.Card("Run: make")
}
