package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"proceed-mcp/state/home"
	"proceed-mcp/wire/mcp/jsonrpc"
)

// showUndo plays an agent that deletes a folder of a scratch project. The guard and undo are the real ones.
func showUndo(ctx context.Context, project, dir string) error {
	self, err := os.Executable()
	if err != nil {
		return err
	}
	run := func(input string, args ...string) error {
		cmd := exec.CommandContext(ctx, self, append(args, "--state-dir", dir)...)
		cmd.Dir, cmd.Env = project, home.ChildEnviron()
		cmd.Stdin, cmd.Stdout, cmd.Stderr = strings.NewReader(input), os.Stdout, os.Stderr
		return cmd.Run()
	}
	notes := filepath.Join(project, "notes")
	if err := os.MkdirAll(notes, 0o700); err != nil {
		return err
	}
	for name, text := range map[string]string{"ideas.md": "Gift cards\n", "todo.md": "Fix rounding\n"} {
		if err := os.WriteFile(filepath.Join(notes, name), []byte(text), 0o600); err != nil {
			return err
		}
	}

	fmt.Println("1. An agent makes a mistake.")
	fmt.Println("In a scratch project it deletes the only copy of your notes: rm -rf notes")
	event := fmt.Sprintf(`{"hook_event_name":"PreToolUse","session_id":"demo","cwd":%s,"tool_name":"Bash",`+
		`"tool_input":{"command":"rm -rf notes"}}`, jsonrpc.Quote(project))
	err = errors.Join(run(event, "hook", "claude", "--guard", "--expires", "10s"), os.RemoveAll(notes))
	if err != nil {
		return err
	}
	fmt.Println("The guard took a snapshot first, and did not ask you.")
	for _, args := range [][]string{{"undo"}, {"undo", "last"}} {
		fmt.Println("\n$ proceed-mcp", strings.Join(args, " "))
		if err := run("", args...); err != nil {
			return err
		}
	}
	fmt.Println()
	return nil
}
