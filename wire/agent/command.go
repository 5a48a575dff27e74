package agent

import (
	"runtime"
)

// SystemShellIsPowerShell is for hosts whose one shell tool runs whichever shell the system has.
const SystemShellIsPowerShell = runtime.GOOS == "windows"

// Command runs a command line.
type Command struct {
	Line       string
	PowerShell bool
	// Folder is empty if the line runs in the agent's own.
	Folder string
	// Purpose, when set, is what the host asks permission for, beyond running the line.
	Purpose string
	// LeavesSandbox means that the host asks to run the line outside its sandbox.
	LeavesSandbox bool
	// TakesTyping means that the model can type into the running command, and that no hook sees it.
	TakesTyping bool
	Options
}

// ShellTool names the members of a host's tool for commands.
type ShellTool struct {
	PowerShell bool
	Folder     string
	Inert      []string
}

// Read counts a description as inert only here. For another tool it may be the very text that gets published.
func (s ShellTool) Read(input Fields) (c Command, ok bool) {
	c.Line, ok = input.TakeText("command")
	if s.Folder != "" {
		c.Folder, _ = input.TakeText(s.Folder)
	}
	c.PowerShell, c.Options = s.PowerShell, input.Options(append(s.Inert, "description", "timeout")...)
	return c, ok
}

// Act is nil for an input without a command.
func (s ShellTool) Act(input Fields) Act {
	if c, ok := s.Read(input); ok {
		return c
	}
	return nil
}
