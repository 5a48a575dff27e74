package main

import (
	"bufio"
	"bytes"
	"fmt"
	"os"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"proceed-mcp/cmd/internal/rig"
)

const largeResultBytes = 10 << 20

type request struct {
	ID     jsontext.Value `json:"id"`
	Method string         `json:"method"`
	Params struct {
		Name string `json:"name"`
	} `json:"params"`
}

func parseRequest(line []byte) (parsed request) {
	check(json.Unmarshal(line, &parsed))
	return parsed
}

// serveUpstream is about the fastest that an MCP server can be, so that the gate's share is at its largest.
func serveUpstream() {
	line := "a line of a file, with \"quotes\" in it\n"
	textResult := func(text string) []byte {
		return fmt.Appendf(nil, `{"content":[{"type":"text","text":%s}]}`, must(json.Marshal(text)))
	}
	results := map[string][]byte{"small": textResult("done")}
	results["initialize"] = []byte(
		`{"protocolVersion":"2025-11-25","capabilities":{"tools":{}},"serverInfo":{"name":"upstream","version":"1"}}`,
	)
	results["tools/list"] = []byte(
		`{"tools":[{"name":"small","inputSchema":{"type":"object"}},{"name":"large","inputSchema":{"type":"object"}}]}`,
	)
	output := bufio.NewWriter(os.Stdout)
	for lines := bufio.NewScanner(os.Stdin); lines.Scan(); {
		request := parseRequest(lines.Bytes())
		if request.ID == nil {
			continue
		}
		if request.Params.Name == "large" && results["large"] == nil {
			results["large"] = textResult(strings.Repeat(line, largeResultBytes/len(line)))
		}
		result := results[request.Method]
		if request.Method == "tools/call" {
			result = results[request.Params.Name]
		}
		if result == nil {
			must(
				fmt.Fprintf(
					output,
					`{"jsonrpc":"2.0","id":%s,"error":{"code":-32601,"message":"no such method"}}`+"\n",
					request.ID,
				),
			)
		} else {
			must(fmt.Fprintf(output, `{"jsonrpc":"2.0","id":%s,"result":`, request.ID))
			must(output.Write(result))
			must(output.WriteString("}\n"))
		}
		check(output.Flush())
	}
}

func (b *bench) gate() {
	r, self := b.paired(), must(os.Executable())
	direct := open(r, r.Program(self, "--upstream"))
	gated := open(r, r.Command("gate", "--require-approval", `{"never":["small","large"]}`, "--", self, "--upstream"))
	call := func(s *session, tool string) {
		s.send("tools/call", `{"name":"`+tool+`","arguments":{"path":"/srv/notes.txt"}}`)
		if !bytes.Contains(s.expect(`"result"`)[:60], []byte(`"content"`)) {
			panic("the call did not reach the upstream")
		}
	}
	for _, size := range []struct {
		tool  string
		calls int
	}{{"small", 10_000}, {"large", 50}} {
		var without, with samples
		for range b.count(size.calls) {
			without.add(timed(func() { call(direct, size.tool) }))
			with.add(timed(func() { call(gated, size.tool) }))
		}
		without.print(size.tool+" result, direct", "ms")
		with.print(size.tool+" result, through the gate", "ms")
		report(
			size.tool+" result, gate against direct",
			"%+.3f ms, %.2f times",
			with.median()-without.median(),
			with.median()/without.median(),
		)
	}

	b.grantedCalls(r, self)

	fresh := open(r, r.Command("gate", "--require-approval", "never", "--", self, "--upstream"))
	var memory []string
	for range 5 {
		for range b.count(20_000) {
			call(fresh, "small")
		}
		memory = append(memory, fmt.Sprintf("%.1f", mebibytes(fresh.Process, "VmRSS")))
	}
	report(fmt.Sprintf("gate RSS after each %d calls", b.count(20_000)), "%s MiB", strings.Join(memory, ", "))
}

// grantedCalls sends calls back to back that a grant covers. The broker judges them at once, and the gate keeps their order.
func (b *bench) grantedCalls(r *rig.Rig, self string) {
	tapAtOnce(r, "Allow for session")
	gate := open(r, r.Command("gate", "--", self, "--upstream"))
	var times samples
	for round := range 16 {
		calls := b.count(1000)
		if round == 0 {
			calls = 1 // it makes the grant
		}
		took := timed(func() {
			for range calls {
				gate.send("tools/call", `{"name":"small","arguments":{"text":"a note"}}`)
			}
			for range calls {
				gate.expect(`"done"`)
			}
		})
		if round > 0 {
			times.add(took)
		}
	}
	times.print(fmt.Sprintf("%d granted calls, back to back", b.count(1000)), "ms")
	report(
		"  the gate's CPU for one",
		"%d µs",
		cpuTime(gate.Cmd.Process.Pid).Microseconds()/int64(len(times)*b.count(1000)),
	)
}
