package main

import (
	"os"
	"testing"

	"proceed-mcp/cmd/internal/rig/rigtest"
)

func TestMain(m *testing.M) { os.Exit(rigtest.Main(m)) }
