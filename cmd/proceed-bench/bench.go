package main

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"strconv"
	"strings"
	"time"

	"proceed-mcp/cmd/internal/rig"
	"proceed-mcp/wire/chat/telegram/telegramtest"
)

// bench is one measure's run, and owns the installations that it makes.
type bench struct {
	options
	ctx  context.Context
	rigs []*rig.Rig
}

func (b *bench) with(run func(*bench)) {
	var cancel context.CancelFunc
	b.ctx, cancel = context.WithTimeout(b.ctx, time.Hour)
	defer cancel()
	defer b.closeRigs()
	run(b)
}

func (b *bench) closeRigs() {
	for _, r := range b.rigs {
		check(r.Close())
	}
	b.rigs = nil
}

func (b *bench) count(full int) int { return max(int(float64(full)*b.Scale), 2) }

func (b *bench) paired() *rig.Rig {
	r := must(rig.Paired(b.ctx, b.Binary))
	b.rigs = append(b.rigs, r)
	return r
}

// server is an approval server under measure, with a fake Telegram of its own.
type server struct {
	*rig.Rig
	name    string
	command func() *exec.Cmd
	// api is set in place of command for the broker's own HTTP API.
	api *rig.API
}

// start returns a way to ask the server, and the process that takes the questions.
func (s server) start() (asker, *rig.Process) {
	if s.api != nil {
		return &apiCaller{API: s.api}, s.Broker()
	}
	adapter := open(s.Rig, s.command())
	return adapter, adapter.Process
}

// servers returns ours first, and then the baseline if there is one.
func (b *bench) servers() []server {
	all := []server{ours(b.paired())}
	if words := strings.Fields(b.Baseline); len(words) > 0 {
		all = append(all, b.peer("baseline", words))
	}
	return all
}

// allServers adds the HTTP API and then the floor.
func (b *bench) allServers() []server {
	return append(b.servers(), b.throughAPI(), b.peer("floor", []string{must(os.Executable()), "--floor"}))
}

const chatVariable = "BASELINE_CHAT_ID"

// peer is a server that talks to Telegram itself.
func (b *bench) peer(name string, words []string) server {
	r := must(rig.New(b.Binary, telegramtest.Config{}))
	b.rigs = append(b.rigs, r)
	return server{Rig: r, name: name, command: func() *exec.Cmd {
		cmd := r.Program(words[0], words[1:]...)
		cmd.Env = append(
			cmd.Env,
			rig.TokenVariable+"="+r.Fake.Token,
			chatVariable+"="+strconv.FormatInt(telegramtest.PersonID, 10),
		)
		return cmd
	}}
}

func ours(r *rig.Rig) server {
	return server{Rig: r, name: "proceed-mcp", command: func() *exec.Cmd { return r.Command("mcp") }}
}

// tapAtOnce has the person press a button on each card as it arrives.
func tapAtOnce(r *rig.Rig, label string) {
	r.Fake.OnCard(func(card telegramtest.Message) { must(r.Fake.Person.Tap(card, label)) })
}

// settle waits for what follows an answer, so that it does not run into the next sample.
func (b *bench) settle(r *rig.Rig, answered int) {
	check(r.Fake.WaitCount(b.ctx, "editMessageText", answered))
	check(r.Fake.WaitPoll(b.ctx))
}

// run times a whole process, which must succeed and print want.
func (b *bench) run(r *rig.Rig, stdin, want string, args ...string) time.Duration {
	cmd := r.Command(args...)
	cmd.Stdin = strings.NewReader(stdin)
	var result rig.Result
	took := timed(func() { result = must(r.Run(b.ctx, cmd)) })
	if result.Code != 0 || !strings.Contains(result.Stdout, want) {
		panic(fmt.Sprintf("%v: %.500s", args, result))
	}
	return took
}
