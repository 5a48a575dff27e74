package upstream

import (
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"

	"proceed-mcp/wire/mcp/servers"
)

// process is a local server and everything that it starts.
type process struct {
	*stream
	cmd    *exec.Cmd
	group  processGroup
	exited chan struct{}
}

func startProcess(target *servers.Target, warn Warn, stderr io.Writer) (*process, error) {
	cmd := exec.Command(findProgram(target.Command[0], target.Environ), target.Command[1:]...)
	cmd.Env, cmd.SysProcAttr = target.Environ, groupAttributes()
	// The pipes of package exec will not do: Wait closes stdout with lines unread, and waits for all who hold stderr.
	fromServer, serverStdout, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	defer serverStdout.Close()
	log, serverStderr, err := os.Pipe()
	if err != nil {
		return nil, errors.Join(err, fromServer.Close())
	}
	defer serverStderr.Close()
	logEnded := make(chan struct{})
	go func() {
		defer close(logEnded)
		defer log.Close()
		_, _ = io.Copy(stderr, log) // there is nowhere left to report to
	}()
	cmd.Stdout, cmd.Stderr = serverStdout, serverStderr
	toServer, err := cmd.StdinPipe()
	if err == nil {
		err = cmd.Start()
	}
	if err != nil {
		return nil, errors.Join(err, fromServer.Close())
	}
	p := &process{stream: newStream(target.Label, toServer, fromServer, warn), cmd: cmd, exited: make(chan struct{})}
	if p.group, err = groupOf(cmd.Process); err != nil {
		warn("server %q may outlive this process: %v", target.Label, err)
	}
	go p.reap(logEnded)
	return p, nil
}

// findProgram looks in the PATH that the server is given. What it leaves unfound, package exec looks for in ours.
func findProgram(name string, environ []string) string {
	var path string
	for _, entry := range environ {
		key, value, _ := strings.Cut(entry, "=")
		if key == "PATH" || runtime.GOOS == "windows" && strings.EqualFold(key, "PATH") {
			path = value
		}
	}
	if path == os.Getenv("PATH") || filepath.Base(name) != name {
		return name
	}
	for _, folder := range filepath.SplitList(path) {
		// An empty entry is a slip, as in "${UNSET}:/bin", and no wish to run what the working directory holds.
		if program, err := filepath.Abs(filepath.Join(folder, name)); err == nil && folder != "" {
			if program, err = exec.LookPath(program); err == nil {
				return program
			}
		}
	}
	return name
}

func (p *process) reap(logEnded <-chan struct{}) {
	_ = p.cmd.Wait() // ProcessState says the same
	p.group.kill()
	closesWithin(signalGrace/2, logEnded) // its last words say why it ended
	close(p.exited)
	// A descendant that left the group may hold the pipe open for ever.
	if !closesWithin(answerGrace, p.drained) {
		p.fromServer.Close()
	}
}

func (p *process) read(receive receiver) error {
	err := p.stream.read(receive)
	if closesWithin(signalGrace, p.exited) {
		return fmt.Errorf("ended (%v)", p.cmd.ProcessState)
	}
	return err
}

func (p *process) close(flush flusher) {
	if p.endInput(flush, p.exited) {
		return
	}
	p.group.terminate()
	if !closesWithin(signalGrace, p.exited) {
		_ = p.cmd.Process.Kill() // reap then kills the rest
		closesWithin(signalGrace, p.exited)
	}
}
