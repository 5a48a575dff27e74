package judge_test

import (
	"testing"

	"proceed-mcp/wire/workspace/workspacetest"
)

func TestAGrantToInstallDoesNotReachTheWholeMachine(t *testing.T) {
	workspacetest.New(t).WantOffer("exact", `
		npm install -g x
		npm install --location=global x
		pip install --user x
		python3 -m pip install --break-system-packages x`)
}
