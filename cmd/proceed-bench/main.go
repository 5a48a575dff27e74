// Command proceed-bench measures the built binary through its real interfaces, against the fake
// Telegram. It reads memory and CPU time from /proc, so it runs on Linux. It is not shipped.
package main

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/alecthomas/kong"
)

type options struct {
	Baseline  string   `help:"A command line that starts the server to compare with. Give its paths in full." placeholder:"COMMAND"`
	GuardPeer []string `sep:"none" help:"A command line that judges git status, to compare the guard with. It gets the hook's event on stdin." placeholder:"COMMAND"`
	Binary    string   `help:"Measure this binary instead of building one." type:"existingfile"`
	Calls     string   `help:"The calls that taps replays: JSON lines with run, cwd, tool, and command, file_path or url." type:"existingfile" placeholder:"FILE"`
	Projects  string   `help:"A folder that holds the files of each project that the calls name." type:"existingdir" placeholder:"DIR"`
	Habit     []string `help:"Replay only for these habits." enum:"session,first,lasting,guard"`
	Show      bool     `help:"Print each card that taps counts."`
	Scale     float64  `help:"Multiply every count by this." default:"1"`
	Upstream  bool     `hidden:"" help:"Be the MCP server behind the gate."`
	Floor     bool     `hidden:"" help:"Be the least that an approval server can be."`
	Only      []string `arg:"" optional:"" help:"The measures to run: ${measures}. All by default."`
}

type measure struct {
	name string
	run  func(*bench)
}

func measures() []measure {
	return []measure{
		{"start", (*bench).start},
		{"round-trip", (*bench).roundTrip},
		{"throughput", (*bench).throughput},
		{
			"gate",
			(*bench).gate,
		},
		{"hook", (*bench).hook},
		{"guard", (*bench).guard},
		{"quiet", (*bench).quiet},
		{"commands", (*bench).commands},
		{"pending", (*bench).pending},
		{"history", (*bench).history},
		{"idle", (*bench).idle},
		{"taps", (*bench).taps},
		{"snapshot", (*bench).snapshot},
		{"large", (*bench).large},
		{"buttons", (*bench).buttons},
	}
}

func main() {
	var names []string
	for _, m := range measures() {
		names = append(names, m.name)
	}
	var given options
	parser := kong.Parse(&given, kong.Vars{"measures": strings.Join(names, ", ")})
	if given.Upstream {
		serveUpstream()
		return
	}
	if given.Floor {
		serveFloor()
		return
	}
	for _, name := range given.Only {
		if !slices.Contains(names, name) {
			parser.Fatalf("there is no measure called %s", name)
		}
	}
	scratch := must(os.MkdirTemp("", "proceed-bench-"))
	defer os.RemoveAll(scratch)
	if given.Binary == "" {
		given.Binary = build(scratch)
	}
	for _, m := range measures() {
		if len(given.Only) == 0 || slices.Contains(given.Only, m.name) {
			fmt.Printf("\n%s\n", m.name)
			b := &bench{options: given, ctx: context.Background()}
			b.with(m.run)
		}
	}
}

// build compiles as a release does, and copies the result as an installer does.
// Linux can cache the linker's own output in larger pieces, which adds up to 3 MiB to each process's RSS.
func build(dir string) string {
	linked, binary := filepath.Join(dir, "linked"), filepath.Join(dir, "proceed-mcp")
	compiler := exec.Command(
		"go",
		"build",
		"-trimpath",
		"-ldflags=-s -w -X main.version=bench",
		"-o",
		linked,
		"proceed-mcp/cmd/proceed-mcp",
	)
	compiler.Env, compiler.Stderr = append(os.Environ(), "CGO_ENABLED=0"), os.Stderr
	check(compiler.Run())
	check(exec.Command("install", linked, binary).Run())
	return binary
}

// check ends the run: a figure from a run with a fault in it would mean nothing.
func check(err error) {
	if err != nil {
		panic(err)
	}
}

func must[T any](value T, err error) T {
	check(err)
	return value
}
