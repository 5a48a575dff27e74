package rig

import (
	"context"
	"fmt"
	"io"
	"os/exec"
	"strings"
	"sync"
	"time"

	"proceed-mcp/wire/chat/telegram/telegramtest"
)

var launching sync.RWMutex

// Process is a started command.
type Process struct {
	Cmd    *exec.Cmd
	Stdin  io.WriteCloser // nil if the command came with a Stdin
	Stdout *Output        // stays empty if the command came with a Stdout
	Stderr *Output

	exited chan struct{}
}

// Result is how a process ended.
type Result struct {
	Code           int // -1 if a signal ended it
	Stdout, Stderr string
}

func (r Result) String() string {
	return fmt.Sprintf("exit %d\nstdout: %s\nstderr: %s", r.Code, r.Stdout, r.Stderr)
}

// Launch starts a prepared command, and connects whichever of its three streams are unset.
func (r *Rig) Launch(cmd *exec.Cmd) (*Process, error) {
	p := &Process{Cmd: cmd, Stdout: &Output{}, Stderr: &Output{}, exited: make(chan struct{})}
	if cmd.Stdin == nil {
		stdin, err := cmd.StdinPipe()
		if err != nil {
			return nil, err
		}
		p.Stdin = stdin
	}
	if cmd.Stdout == nil {
		cmd.Stdout = p.Stdout
	}
	if cmd.Stderr == nil {
		cmd.Stderr = p.Stderr
	}
	if cmd.SysProcAttr == nil {
		cmd.SysProcAttr = processAttributes()
	}
	cmd.WaitDelay = 2 * time.Second // an orphaned grandchild may hold the pipes open
	launching.RLock()
	err := cmd.Start()
	launching.RUnlock()
	if err != nil {
		return nil, err
	}
	go func() {
		_ = cmd.Wait() // the exit code says the same
		p.Stdout.end()
		p.Stderr.end()
		close(p.exited)
	}()
	r.mu.Lock()
	defer r.mu.Unlock()
	r.processes = append(r.processes, p)
	return p, nil
}

func (p *Process) String() string { return strings.Join(p.Cmd.Args, " ") }

// Exited is closed when the process has ended and all its output is in.
func (p *Process) Exited() <-chan struct{} { return p.exited }

// Type writes one line to the process's stdin.
func (p *Process) Type(line string) error {
	_, err := io.WriteString(p.Stdin, line+"\n")
	return err
}

// Wait waits for the process to end. A non-zero exit code is not an error.
func (p *Process) Wait(ctx context.Context) (Result, error) {
	ctx, cancel := telegramtest.Bounded(ctx)
	defer cancel()
	select {
	case <-p.exited:
		return Result{Code: p.Cmd.ProcessState.ExitCode(), Stdout: p.Stdout.String(), Stderr: p.Stderr.String()}, nil
	case <-ctx.Done():
		return Result{}, fmt.Errorf(
			"waiting for %v to exit: %w\nstdout: %s\nstderr: %s",
			p,
			ctx.Err(),
			p.Stdout,
			p.Stderr,
		)
	}
}

// Stop asks the process to end, with SIGTERM or on Windows Ctrl+Break, and waits.
func (p *Process) Stop(ctx context.Context) (Result, error) {
	if err := interrupt(p.Cmd.Process); err != nil {
		return Result{}, fmt.Errorf("stopping %v: %w\nstderr: %s", p, err, p.Stderr)
	}
	return p.Wait(ctx)
}

// Kill ends the process with no chance to tidy up, and waits until it is gone. It may have ended already.
func (p *Process) Kill() {
	_ = p.Cmd.Process.Kill()
	<-p.exited
}
