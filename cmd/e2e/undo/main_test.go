package undo_test

import (
	"testing"

	"proceed-mcp/cmd/e2e/e2etest"
)

func TestMain(m *testing.M) { e2etest.Main(m) }
