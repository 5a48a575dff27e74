// Command proceed-mcp lets an AI agent ask a person before it acts.
package main

import (
	"os"

	"proceed-mcp/cmd/internal/cli"
)

// version is set by the release build.
var version string

func main() { os.Exit(cli.Main(os.Args[1:], version)) }
