package judge_test

import (
	"testing"

	"proceed-mcp/wire/workspace/workspacetest"
)

func TestWindowsMovesSeveralFilesOntoOneName(t *testing.T) {
	f := workspacetest.New(t)
	if losses := f.PowerShell(`move src\*.go missing`).Losses; len(losses) != 2 {
		t.Errorf("want both files kept; got %v", losses)
	}
	// A POSIX mv refuses instead.
	if losses := f.Command(`mv src/*.go missing`).Losses; len(losses) != 0 {
		t.Errorf("want nothing kept; got %v", losses)
	}
}
