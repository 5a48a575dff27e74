package process_test

import (
	"bufio"
	"fmt"
	"io"
	"os"
	"os/exec"
	"slices"
	"testing"

	"proceed-mcp/wire/process"
)

func TestMain(m *testing.M) {
	if slices.Contains(os.Args, "as-child") {
		fmt.Println(process.Ancestors()[0])
		_, _ = io.Copy(io.Discard, os.Stdin)
		return
	}
	os.Exit(m.Run())
}

func TestAChildIsSeenUntilItEnds(t *testing.T) {
	child := exec.CommandContext(t.Context(), os.Args[0], "as-child", "-p")
	input, _ := child.StdinPipe()
	output, _ := child.StdoutPipe()
	if err := child.Start(); err != nil {
		t.Fatal(err)
	}
	id := child.Process.Pid
	if line, _ := bufio.NewReader(output).ReadString('\n'); line != fmt.Sprintln(os.Getpid()) {
		t.Errorf("the child's first ancestor is %q", line)
	}
	words, parent := process.Command(id)
	if !process.Running(id) || parent != os.Getpid() || len(words) < 3 || words[1] != "as-child" || words[2] != "-p" {
		t.Errorf("running: %t, with the words %q and the parent %d", process.Running(id), words, parent)
	}
	_ = input.Close()
	if err := child.Wait(); err != nil {
		t.Fatal(err)
	}
	if process.Running(id) || process.Running(0) {
		t.Error("a process that is not there runs")
	}
}
